// On a terminal, one line that is redrawn. In a log, a line now and then, ever more seldom.
#pragma once

#include "core/run/run.hpp"
#include "core/support/stopwatch.hpp"

namespace tombola::cli {

class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  void start(bool counts_cases);
  void show(const Progress& progress);
  void clear();

 private:
  bool on_terminal_;
  bool counts_cases_ = false;
  bool drawn_ = false;
  Stopwatch clock_;
  double next_time_ = 0;
};

}  // namespace tombola::cli
