// An experiment from its file to its results file, for each point of a sweep. The command line and
// the C++ interface both come here.
#pragma once

#include "core/run/run.hpp"

namespace tombola {

struct Job {
  Path file;
  /// Each NAME=FORMULA, and each NAME=A,B,C.
  std::vector<std::string> overrides;
  std::vector<std::string> sweeps;
  std::string device = "auto";
  int threads = 0;
  /// The functions that the calling program computes, and the socket that it answers on.
  std::vector<std::string> functions;
  int caller = -1;

  bool save = true;
  /// Empty for the next free name in results/.
  Path output;
  bool force = false;
  bool resume = false;
  /// Its `resume` and `checkpoint` are set here.
  RunOptions options;

  /// Called with each warning or error about the results, ready to print, and once samples are about
  /// to be taken.
  std::function<void(const std::string&)> tell;
  std::function<void(const Plan&)> starting;
  /// Whether `tell` also gets the warnings that the outputs hold.
  bool tells_output_warnings = true;
};

struct JobResult {
  std::vector<Outcome> outcomes;
  /// Empty if the results were not saved.
  Path file;
  /// Why they could not be, to throw once they have been shown.
  std::optional<Error> unsaved;
  /// Whether there were invalid samples that the experiment does not allow.
  bool invalid = false;
};

JobResult run_job(const Job& job);

}  // namespace tombola
