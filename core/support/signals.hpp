// Ctrl-C and SIGTERM, for work that has something to clean up or to save before it ends.
#pragma once

namespace tombola {

/// Thrown to unwind after a signal. It is no std::exception, so that nothing takes it for an error.
struct Interrupted {
  int signal;
};

/// While any trap exists, SIGINT and SIGTERM are only noted, unless the process ignores them. The
/// last trap to go restores the earlier handlers, and raises a signal that nothing has acted on.
class SignalTrap {
 public:
  SignalTrap();
  SignalTrap(const SignalTrap&) = delete;
  SignalTrap& operator=(const SignalTrap&) = delete;
  ~SignalTrap();
};

/// While one exists, `throw_if_interrupted` does nothing. Saving an interrupted run may need a
/// compiler, which must then be left to finish.
class SignalShield {
 public:
  SignalShield();
  SignalShield(const SignalShield&) = delete;
  SignalShield& operator=(const SignalShield&) = delete;
  ~SignalShield();
};

/// While one exists, a call of `exit` on its thread ends the process with an error. Fortran's STOP in
/// a user's library is exit(0), which must not pass for success.
class ExitTrap {
 public:
  ExitTrap();
  ExitTrap(const ExitTrap&) = delete;
  ExitTrap& operator=(const ExitTrap&) = delete;
  ~ExitTrap();
};

/// The signal that a trap noted, or 0.
int noted_signal();
/// The same, and forgets it, for a caller that acts on it.
int take_signal();
/// Whether there is one, and no shield.
bool is_interrupted();
void throw_if_interrupted();

}  // namespace tombola
