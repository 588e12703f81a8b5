// The ranks go in step: the leader broadcasts its orders, each watches its own processes for a
// moment, and then those with endings to report broadcast them in turn.
#include "core/run/rank_processes.hpp"

#include <nlohmann/json.hpp>

#include "core/support/signals.hpp"
#include "core/support/stopwatch.hpp"

namespace tombola {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Invocation, worker, command, folder, input, timeout, most_output)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Ending, worker, problem, output, errors, seconds)

namespace {

enum class Order { go_on, kill, leave };

class RankProcesses : public Processes {
 public:
  explicit RankProcesses(const Ranks& ranks) : ranks_(ranks) {}
  RankProcesses(const RankProcesses&) = delete;
  RankProcesses& operator=(const RankProcesses&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): the order to leave starts nothing, so it cannot fail.
  ~RankProcesses() override {
    if (ranks_.leads()) take_step(Order::leave);
  }

  void start(Invocation invocation) override { waiting_.push_back(std::move(invocation)); }
  std::vector<Ending> collect() override {
    take_step(Order::go_on);
    return std::exchange(ended_, {});
  }
  void kill_all() override { take_step(Order::kill); }

  /// Every rank follows the leader's order, and returns it.
  Order take_step(Order order) {
    const nlohmann::json orders = from_first({order, std::exchange(waiting_, {})});
    order = orders[0];
    ended_.clear();
    if (order != Order::go_on) {
      Processes::kill_all();
      return order;
    }
    std::vector<Ending> own = watch(orders[1]);
    for (;;) {
      const nlohmann::json report =
          from_first(own.empty() ? nlohmann::json() : nlohmann::json{ranks_.rank(), own});
      if (report.is_null()) return order;
      if (report[0] == ranks_.rank()) own.clear();
      ended_.insert(ended_.end(), report[1].begin(), report[1].end());
    }
  }

 private:
  /// The message of the lowest rank that has one. CBOR leaves bytes that are not UTF-8 as they are.
  nlohmann::json from_first(const nlohmann::json& message) const {
    std::string bytes;
    if (!message.is_null()) nlohmann::json::to_cbor(message, bytes);
    bytes = ranks_.agree_on_first(std::move(bytes));
    return bytes.empty() ? nlohmann::json() : nlohmann::json::from_cbor(bytes);
  }

  /// Starts this rank's share. All ranks then take equally long, since one that waits in MPI spins.
  std::vector<Ending> watch(const std::vector<Invocation>& invocations) {
    constexpr double seconds = 0.01;
    const Stopwatch clock;
    for (const Invocation& invocation : invocations) {
      if (std::cmp_equal(invocation.worker % ranks_.size(), ranks_.rank()))
        Processes::start(invocation);
    }
    std::vector<Ending> endings;
    while (clock.seconds() < seconds)
      std::ranges::move(Processes::collect(), std::back_inserter(endings));
    return endings;
  }

  Ranks ranks_;
  std::vector<Invocation> waiting_;
  std::vector<Ending> ended_;
};

}  // namespace

std::unique_ptr<Processes> processes_on_ranks(const Ranks& ranks) {
  if (ranks.size() == 1) return std::make_unique<Processes>();
  return std::make_unique<RankProcesses>(ranks);
}

void run_processes_for_leader(const Ranks& ranks) {
  // mpirun passes a signal to every rank, and the leader answers it for all.
  const SignalTrap trap;
  RankProcesses processes(ranks);
  while (processes.take_step(Order::go_on) != Order::leave) take_signal();
  take_signal();
}

}  // namespace tombola
