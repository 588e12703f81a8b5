#include <algorithm>

#include "core/backend/cuda/cuda.hpp"
#include "core/backend/cuda/libraries.hpp"
#include "core/kernel/launch.hpp"

namespace tombola {
namespace {

using cuda::attribute;
using cuda::check;
using cuda::enter;

constexpr int warp = 32;

class Memory {
 public:
  Memory() = default;
  explicit Memory(std::size_t bytes) {
    check(TOMBOLA_DRIVER(cuMemAlloc)(&address_, std::max<std::size_t>(bytes, 8)),
          fmt::format("allocating {} MB", bytes >> 20));
  }
  Memory(Memory&& other) noexcept : address_(std::exchange(other.address_, 0)) {}
  Memory& operator=(Memory&& other) noexcept {
    std::swap(address_, other.address_);
    return *this;
  }
  // NOLINTNEXTLINE(bugprone-exception-escape): whoever has an address has the driver.
  ~Memory() {
    if (address_ != 0) TOMBOLA_DRIVER(cuMemFree)(address_);
  }

  CUdeviceptr address() const { return address_; }
  template <class T> T* as() const {
    return reinterpret_cast<T*>(address_);  // NOLINT(performance-no-int-to-ptr)
  }

 private:
  CUdeviceptr address_ = 0;
};

struct UnloadModule {
  void operator()(CUmodule module) const { TOMBOLA_DRIVER(cuModuleUnload)(module); }
};

struct DestroyStream {
  void operator()(CUstream stream) const { TOMBOLA_DRIVER(cuStreamDestroy)(stream); }
};

class GpuEngine : public Engine {
 public:
  GpuEngine(int gpu, const Kernel& kernel) : Engine(kernel), gpu_(gpu), kernel_(&kernel) {
    const GpuTarget target{
        cuda::architecture(gpu),
        static_cast<u64>(attribute(gpu, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)) /
            4};
    std::string cubin;
    std::tie(cubin, effort) = compile_for_gpu(kernel.unit, target);
    enter(gpu);
    CUmodule module = nullptr;
    check(TOMBOLA_DRIVER(cuModuleLoadData)(&module, cubin.data()), "loading the kernel");
    module_.reset(module);
    check(TOMBOLA_DRIVER(cuModuleGetFunction)(&fold_, module, "tombola_fold"),
          "loading the kernel");
    for (const u64 end : kernel.shared_ends) {
      if (end <= target.shared_words) shared_words_ = static_cast<u32>(end);
    }
    block_points = kernel.gpu_block;
    choose_grid();
    words_ = Memory((kernel.layout.size() + 1) * sizeof(u64));
    if (kernel.can_halt) {
      CUstream stream = nullptr;
      check(TOMBOLA_DRIVER(cuStreamCreate)(&stream, CU_STREAM_NON_BLOCKING), "starting the kernel");
      side_stream_.reset(stream);
    }
    // The driver reserves the threads' local memory at the first launch. An empty launch shows a
    // shortage of memory now, while the run can still move to the CPU.
    reserve_scratch(warp * kernel.scratch_bytes);
    start_kernel({.replicates = 1, .words = words_.as<u64>()}, 1, 1);
    check(TOMBOLA_DRIVER(cuCtxSynchronize)(), "starting the kernel");
  }

  void take_arguments() override {
    enter(gpu_);
    // Tables that have not changed stay where they are.
    std::map<std::shared_ptr<const void>, Memory> earlier = std::exchange(tables_, {});
    const std::vector<char> arguments = kernel_->arguments.bytes([&](const KernelTable& table) {
      if (auto kept = earlier.extract(table.data)) tables_.insert(std::move(kept));
      if (!tables_.contains(table.data)) {
        const Memory& memory = tables_[table.data] = Memory(table.bytes);
        check(TOMBOLA_DRIVER(cuMemcpyHtoD)(memory.address(), table.data.get(), table.bytes),
              "taking the data");
      }
      return tables_[table.data].as<const void>();
    });
    CUdeviceptr address = 0;
    std::size_t size = 0;
    check(TOMBOLA_DRIVER(cuModuleGetGlobal)(&address, &size, module_.get(), "tombola_arguments"),
          "taking the arguments");
    check(TOMBOLA_DRIVER(cuMemcpyHtoD)(address, arguments.data(), std::min(size, arguments.size())),
          "taking the arguments");
  }

  void start(u64 seed) override {
    seed_ = seed;
    take_arguments();
    check(
        TOMBOLA_DRIVER(cuMemsetD8)(words_.address(), 0, (kernel_->layout.size() + 1) * sizeof(u64)),
        "clearing the accumulators");
  }

  void halt() override {
    static constexpr u64 set = 1;
    enter(gpu_);
    check(TOMBOLA_DRIVER(cuMemcpyHtoDAsync)(words_.address() + kernel_->layout.size() * sizeof(u64),
                                            &set, sizeof(set), side_stream_.get()),
          "stopping the kernel");
  }

  void run_blocks(u64 first_point, u64 blocks, u64 last_sample) override {
    enter(gpu_);
    const Layout& layout = kernel_->layout;
    // A thread block's counters in shared memory have 32 bits, so bound what one launch gives it.
    const u64 most = std::max<u64>((u64{1} << 26) / block_points * width / layout.replicates, 1);
    for (u64 done = 0; done < blocks; done += most) {
      Launch launch{.seed = seed_,
                    .first_point = first_point + done * block_points,
                    .blocks = std::min(most, blocks - done),
                    .last_sample = last_sample,
                    .replicates = layout.replicates,
                    .contended = 1,
                    .words = words_.as<u64>(),
                    .pooled_words = layout.pooled_words,
                    .replicate_words = layout.replicate_words,
                    .halt = words_.as<u64>() + layout.size()};
      // Few tasks go to as many multiprocessors as they can.
      const u64 warps = std::min(launch.blocks * layout.replicates, width);
      const u64 warps_each = std::min(warps_each_, (warps + groups_ - 1) / groups_);
      const u64 groups = std::min(groups_, (warps + warps_each - 1) / warps_each);
      reserve_scratch(groups * warps_each * warp * kernel_->scratch_bytes);
      launch.scratch = scratch_.as<char>();
      start_kernel(launch, groups, warps_each);
    }
    check(TOMBOLA_DRIVER(cuCtxSynchronize)(), "running the kernel");
  }

  void merge_into(Words& words) override {
    enter(gpu_);
    const Words own(words.size());
    check(TOMBOLA_DRIVER(cuMemcpyDtoH)(own.data(), words_.address(), own.size() * sizeof(u64)),
          "returning the accumulators");
    kernel_->layout.merge(words.all(), own.all());
  }

 private:
  void start_kernel(Launch launch, u64 groups, u64 warps_each) {
    std::array<void*, 2> parameters{&launch, &shared_words_};
    check(TOMBOLA_DRIVER(cuLaunchKernel)(fold_, groups, 1, 1, warps_each * warp, 1, 1,
                                         shared_words_ * 4, nullptr, parameters.data(), nullptr),
          "starting the kernel");
  }

  /// As many warps as can be resident, and as scratch memory allows.
  void choose_grid() {
    const int shared_bytes = static_cast<int>(shared_words_) * 4;
    check(TOMBOLA_DRIVER(cuFuncSetAttribute)(fold_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                             shared_bytes),
          "reserving shared memory");
    int groups = 0;
    int threads = 0;
    check(TOMBOLA_DRIVER(cuOccupancyMaxPotentialBlockSize)(&groups, &threads, fold_, nullptr,
                                                           shared_bytes, 0),
          "sizing the launch");
    groups_ = groups;
    warps_each_ = threads / warp;
    if (kernel_->scratch_bytes > 0) {
      std::size_t free = 0;
      std::size_t total = 0;
      check(TOMBOLA_DRIVER(cuMemGetInfo)(&free, &total), "describing itself");
      const u64 warps = std::max<u64>(free / 4 / (kernel_->scratch_bytes * warp), 1);
      groups_ = std::min(groups_, warps);
      warps_each_ = std::min(warps_each_, warps / groups_);
    }
    width = groups_ * warps_each_;
  }

  void reserve_scratch(u64 bytes) {
    if (bytes <= scratch_bytes_) return;
    scratch_ = Memory();
    scratch_ = Memory(bytes);
    scratch_bytes_ = bytes;
  }

  int gpu_;
  const Kernel* kernel_;
  std::unique_ptr<std::remove_pointer_t<CUmodule>, UnloadModule> module_;
  CUfunction fold_ = nullptr;
  u32 shared_words_ = 0;
  /// Thread blocks, and the warps of each.
  u64 groups_ = 1;
  u64 warps_each_ = 1;
  u64 seed_ = 0;
  /// It can write to the GPU's memory while a kernel runs.
  std::unique_ptr<std::remove_pointer_t<CUstream>, DestroyStream> side_stream_;
  /// The accumulators, and then the word that halts the kernel.
  Memory words_;
  Memory scratch_;
  u64 scratch_bytes_ = 0;
  std::map<std::shared_ptr<const void>, Memory> tables_;
};

}  // namespace

std::unique_ptr<Engine> make_gpu_engine(int gpu, const Kernel& kernel) {
  return std::make_unique<GpuEngine>(gpu, kernel);
}

}  // namespace tombola
