#include "core/backend/cpu/cpu_engine.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <sleef.h>

#include <atomic>
#include <deque>

#include "core/backend/cpu/library.hpp"
#include "core/kernel/launch.hpp"
#include "core/support/resources.hpp"

namespace tombola {
namespace {

constexpr u64 lanes = cpu_lanes;
/// Up to this many words, each thread has accumulators of its own; beyond, they share one set.
constexpr u64 most_private_words = 1 << 22;
/// The stack that a thread has beyond its kernel's own frames, for libraries and for recursion.
constexpr u64 spare_stack_bytes = 2 << 20;

using Fold = void (*)(const void* arguments, const Launch* launch, u64 task);

/// Kernels find SLEEF in this process, even if that loaded tombola privately, as a module.
void offer_sleef() {
  Dl_info found{};
  if (dladdr(reinterpret_cast<void*>(&Sleef_exp_u10), &found) != 0)
    dlopen(found.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
}

/// A thread with a stack of a chosen size, which std::thread cannot give.
class Worker {
 public:
  Worker(u64 stack_bytes, std::function<void()> work) : work_(std::move(work)) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    const auto enter = [](void* self) -> void* {
      const ExitTrap trap;
      static_cast<Worker*>(self)->work_();
      return nullptr;
    };
    const int error = pthread_create(&thread_, &attributes, enter, this);
    pthread_attr_destroy(&attributes);
    if (error != 0)
      fail_machine("cannot start a thread: {}; try fewer --threads",
                   std::generic_category().message(error));
  }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { pthread_join(thread_, nullptr); }

 private:
  std::function<void()> work_;
  pthread_t thread_{};
};

class CpuEngine : public Engine {
 public:
  CpuEngine(const Device& device, const Kernel& kernel) : Engine(kernel), kernel_(&kernel) {
    offer_sleef();
    const Library library = load_library(kernel.unit, Purpose::kernel, "tombola_fold");
    fold_ = reinterpret_cast<Fold>(library.entry);
    effort = library.effort;
    block_points = kernel.cpu_block;
    frame_bytes_ = library.frame_bytes;
    width = threads_that_fit(device);
  }

  void take_arguments() override {
    arguments_ =
        kernel_->arguments.bytes([](const KernelTable& table) { return table.data.get(); });
  }

  void start(u64 seed) override {
    seed_ = seed;
    take_arguments();
    words_.clear();
  }

  void halt() override { std::atomic_ref(halt_).store(1); }

  void run_blocks(u64 first_point, u64 blocks, u64 last_sample) override {
    const Layout& layout = kernel_->layout;
    const u64 tasks = blocks * layout.replicates;
    const u64 threads = std::min(width, tasks);
    const bool shared = shares_words();
    reserve_words(shared ? 1 : threads);
    while (scratch_.size() < threads)
      scratch_.emplace_back(kernel_->scratch_bytes * lanes / sizeof(u64) + lanes,
                            Words::Pages::huge);

    std::atomic<u64> next = 0;
    std::deque<Worker> workers;
    for (u64 k = 0; k < threads; ++k) {
      constexpr std::uintptr_t alignment = lanes * sizeof(double);
      char* const scratch = reinterpret_cast<char*>(scratch_[k].data());
      const Launch launch{
          .seed = seed_,
          .first_point = first_point,
          .blocks = blocks,
          .last_sample = last_sample,
          .replicates = layout.replicates,
          .contended = shared && threads > 1 ? 1U : 0U,
          .words = words_[shared ? 0 : k]->data(),
          .pooled_words = layout.pooled_words,
          .replicate_words = layout.replicate_words,
          .scratch = scratch + (0 - reinterpret_cast<std::uintptr_t>(scratch)) % alignment,
          .halt = &halt_};
      workers.emplace_back(frame_bytes_ + spare_stack_bytes, [this, launch, tasks, &next] {
        for (u64 task = next++; task < tasks; task = next++)
          fold_(arguments_.data(), &launch, task);
      });
    }
  }

  void merge_into(Words& words) override {
    for (const auto& own : words_) kernel_->layout.merge(words.all(), own->all());
  }

  std::shared_ptr<Words> host_words() override {
    if (!shares_words()) return nullptr;
    reserve_words(1);
    return words_[0];
  }

 private:
  void reserve_words(u64 sets) {
    while (words_.size() < sets) words_.push_back(std::make_shared<Words>(kernel_->layout.zeros()));
  }

  bool shares_words() const {
    return kernel_->only_records || kernel_->layout.size() > most_private_words;
  }

  /// The threads may fill half of the memory, and leave the rest for data and results.
  u64 threads_that_fit(const Device& device) const {
    const u64 memory = usable_memory();
    const u64 words = kernel_->layout.size() * sizeof(u64);
    const u64 arrays = kernel_->scratch_bytes * lanes + frame_bytes_;
    if (words + arrays > memory / 2) {
      fail_machine(
          "this experiment's arrays and accumulators need {} MB, which is over half of the {} MB "
          "of memory that this process may use",
          (words + arrays) >> 20, memory >> 20);
    }
    const u64 budget = (memory / 2 - (shares_words() ? words : 0)) / device.processes;
    const u64 each = std::max<u64>(arrays + (shares_words() ? 0 : words), 1);
    return std::clamp<u64>(budget / each, 1, device.threads);
  }

  const Kernel* kernel_;
  Fold fold_;
  u64 frame_bytes_ = 0;
  u64 seed_ = 0;
  u64 halt_ = 0;
  std::vector<char> arguments_;
  std::vector<std::shared_ptr<Words>> words_;
  std::vector<Words> scratch_;
};

}  // namespace

std::unique_ptr<Engine> make_cpu_engine(const Device& device, const Kernel& kernel) {
  return std::make_unique<CpuEngine>(device, kernel);
}

}  // namespace tombola
