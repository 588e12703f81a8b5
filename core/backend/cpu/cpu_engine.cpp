#include "core/backend/cpu/cpu_engine.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <sleef.h>
#include <unistd.h>

#include <atomic>
#include <deque>

#include "core/backend/cpu/library.hpp"
#include "core/kernel/launch.hpp"

namespace tombola {
namespace {

constexpr u64 lanes = cpu_lanes;
/// Up to this many words, each thread has accumulators of its own; beyond, they share one set.
constexpr u64 most_private_words = 1 << 22;
/// Kernels keep arrays and partial sums on the stack. Only what is touched costs memory.
constexpr std::size_t stack_bytes = 256 << 20;

using Fold = void (*)(const void* arguments, const Launch* launch, u64 task);

/// Kernels find SLEEF in this process, even if that loaded tombola privately, as a module.
void offer_sleef() {
  Dl_info found{};
  if (dladdr(reinterpret_cast<void*>(&Sleef_exp_u10), &found) != 0)
    dlopen(found.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
}

/// A thread with a large stack, which std::thread cannot give.
class Worker {
 public:
  explicit Worker(std::function<void()> work) : work_(std::move(work)) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    const auto enter = [](void* self) -> void* {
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
  CpuEngine(int threads, const Program& program) : program_(&program) {
    offer_sleef();
    const Library library = load_library(program.unit, Purpose::kernel, "tombola_fold");
    fold_ = reinterpret_cast<Fold>(library.entry);
    effort = library.effort;
    block_points = program.cpu_block;
    const u64 memory = static_cast<u64>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
    const u64 scratch = program.scratch_bytes * lanes;
    if (scratch > memory / 2)
      fail_machine("a thread needs {} MB for this model's arrays, which is over half the memory",
                   scratch >> 20);
    width = std::min<u64>(threads, memory / 2 / std::max<u64>(scratch, 1));
  }

  void start(u64 seed) override {
    seed_ = seed;
    arguments_ =
        program_->arguments.bytes([](const KernelTable& table) { return table.data.get(); });
    words_.clear();
  }

  void run(u64 first_point, u64 blocks, u64 last_sample) override {
    const Layout& layout = program_->layout;
    const u64 tasks = blocks * layout.replicates;
    const u64 threads = std::min(width, tasks);
    const bool shared = layout.size() > most_private_words;
    while (words_.size() < (shared ? 1 : threads)) words_.emplace_back(layout.size());
    while (scratch_.size() < threads)
      scratch_.emplace_back(program_->scratch_bytes * lanes / sizeof(u64) + lanes);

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
          .words = words_[shared ? 0 : k].data(),
          .pooled_words = layout.pooled_words,
          .replicate_words = layout.replicate_words,
          .scratch = scratch + (0 - reinterpret_cast<std::uintptr_t>(scratch)) % alignment};
      workers.emplace_back([this, launch, tasks, &next] {
        for (u64 task = next++; task < tasks; task = next++)
          fold_(arguments_.data(), &launch, task);
      });
    }
  }

  void merge_into(Words& words) override {
    for (const Words& own : words_) program_->layout.merge(words.all(), own.all());
  }

 private:
  const Program* program_;
  Fold fold_;
  u64 seed_ = 0;
  std::vector<char> arguments_;
  std::vector<Words> words_;
  std::vector<Words> scratch_;
};

}  // namespace

std::unique_ptr<Engine> make_cpu_engine(int threads, const Program& program) {
  return std::make_unique<CpuEngine>(threads, program);
}

}  // namespace tombola
