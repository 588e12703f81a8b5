#include "core/support/signals.hpp"

#include <array>
#include <atomic>
#include <csignal>
#include <exception>
#include <mutex>

namespace tombola {
namespace {

constexpr std::array trapped_signals{SIGINT, SIGTERM};

struct SignalState {
  std::atomic<int> noted = 0;
  std::atomic<int> shields = 0;
  /// It guards the members below.
  std::mutex mutex;
  int traps = 0;
  std::array<struct sigaction, trapped_signals.size()> earlier{};
};

constinit SignalState signal_state;

}  // namespace

SignalTrap::SignalTrap() {
  const std::scoped_lock lock(signal_state.mutex);
  if (signal_state.traps++ > 0) return;
  struct sigaction action{};
  action.sa_handler = [](int signal) { signal_state.noted = signal; };
  action.sa_flags = SA_RESTART;
  for (std::size_t k = 0; k < trapped_signals.size(); ++k) {
    sigaction(trapped_signals[k], nullptr, &signal_state.earlier[k]);
    if (signal_state.earlier[k].sa_handler != SIG_IGN)
      sigaction(trapped_signals[k], &action, nullptr);
  }
}

SignalTrap::~SignalTrap() {
  const std::scoped_lock lock(signal_state.mutex);
  if (--signal_state.traps > 0) return;
  for (std::size_t k = 0; k < trapped_signals.size(); ++k)
    sigaction(trapped_signals[k], &signal_state.earlier[k], nullptr);
  if (std::uncaught_exceptions() == 0 && noted_signal() != 0) std::raise(take_signal());
}

SignalShield::SignalShield() { ++signal_state.shields; }
SignalShield::~SignalShield() { --signal_state.shields; }

int noted_signal() { return signal_state.noted; }
int take_signal() { return signal_state.noted.exchange(0); }

bool is_interrupted() { return noted_signal() != 0 && signal_state.shields == 0; }

void throw_if_interrupted() {
  if (is_interrupted()) throw Interrupted{noted_signal()};
}

}  // namespace tombola
