#include "core/support/signals.hpp"

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <mutex>

#include "core/support/error.hpp"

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

/// `exit` destroys its own thread's variables before it does anything that others could race with.
struct ExitWatch {
  ExitWatch() = default;
  ExitWatch(const ExitWatch&) = delete;
  ExitWatch& operator=(const ExitWatch&) = delete;
  ~ExitWatch() {
    if (!is_armed) return;
    flockfile(stderr);  // So that only one thread says it.
    std::fputs(
        "tombola: error: a plugin or its library ended the process, as exit and Fortran's STOP do; "
        "make it return NaN for a sample that it cannot compute\n",
        stderr);
    std::_Exit(static_cast<int>(ExitStatus::machine_failed));
  }

  bool is_armed = false;
};

thread_local ExitWatch exit_watch;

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

ExitTrap::ExitTrap() { exit_watch.is_armed = true; }
ExitTrap::~ExitTrap() { exit_watch.is_armed = false; }

int noted_signal() { return signal_state.noted; }
int take_signal() { return signal_state.noted.exchange(0); }

bool is_interrupted() { return noted_signal() != 0 && signal_state.shields == 0; }

void throw_if_interrupted() {
  if (is_interrupted()) throw Interrupted{noted_signal()};
}

}  // namespace tombola
