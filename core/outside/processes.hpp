// Runs several programs at once, each with its own input, and leaves none of them running.
#pragma once

#include <cmath>
#include <list>
#include <vector>

#include "core/support/files.hpp"

namespace tombola {

struct Invocation {
  /// Which of the places for a process it takes, counting from 0.
  std::size_t worker = 0;
  std::vector<std::string> command;
  std::string folder;
  std::string input;
  /// It is killed once it has taken so many seconds, or written so many bytes.
  double timeout = HUGE_VAL;
  std::size_t most_output = 0;
};

struct Ending {
  std::size_t worker = 0;
  /// Such as "ended with status 1"; empty if it succeeded.
  std::string problem;
  std::string output;
  /// The last few thousand bytes of its standard error.
  std::string errors;
  double seconds = 0;
};

class Processes {
 public:
  Processes();
  Processes(const Processes&) = delete;
  Processes& operator=(const Processes&) = delete;
  virtual ~Processes();

  /// Each runs in a process group of its own, which is killed when the program ends.
  virtual void start(Invocation invocation);
  /// Waits for a moment, and returns those that have ended.
  virtual std::vector<Ending> collect();
  virtual void kill_all();

 private:
  class Child;

  std::list<Child> children_;
  std::vector<Ending> unstarted_;
};

}  // namespace tombola
