#include "tools/cli/progress_bar.hpp"

#include <unistd.h>

#include <cstdio>

#include "core/formats/numbers.hpp"
#include "core/support/environment.hpp"
#include "core/support/text.hpp"
#include "tools/cli/commands.hpp"

namespace tombola::cli {

ProgressBar::ProgressBar()
    : on_terminal_(isatty(STDERR_FILENO) == 1 && environment("TERM") != "dumb") {
  start(false);
}

void ProgressBar::start(bool counts_cases) {
  counts_cases_ = counts_cases;
  clock_ = {};
  next_time_ = on_terminal_ ? 0.5 : 5;
}

void ProgressBar::show(const Progress& progress) {
  const double now = clock_.seconds();
  if (now < next_time_) return;
  next_time_ = on_terminal_ ? now + 0.15 : std::min(2 * now, now + 600);

  std::string line;
  if (progress.share) {
    constexpr int length = 16;
    for (int k = 0; on_terminal_ && k < length; ++k)
      line += k < *progress.share * length - 0.5 ? "█" : "░";
    line += fmt::format("{:3.0f}%  ", std::floor(100 * *progress.share));
  }
  line += fmt::format("{} {}",
                      progress.samples < 1'000'000
                          ? with_commas(progress.samples)
                          : fmt::format("{:.3g}", static_cast<double>(progress.samples)),
                      counts_cases_ ? "cases" : "samples");
  line += progress.seconds_left ? fmt::format(", {} left", duration_text(*progress.seconds_left))
                                : ", " + duration_text(now);
  if (!progress.results->empty()) {
    const Result& first = progress.results->front();
    line += fmt::format("  {}{} = {}", first.name, first.estimates.size() > 1 ? "[0]" : "",
                        with_error_text(first.estimates[0].value, first.estimates[0].std_error));
  }
  if (!on_terminal_) return tell(line);
  // With wrapping off, a line too long for the terminal is cut and not repeated.
  std::fputs(fmt::format("\r\x1b[?7l{}\x1b[K\x1b[?7h", line).c_str(), stderr);
  drawn_ = true;
}

void ProgressBar::clear() {
  if (std::exchange(drawn_, false)) std::fputs("\r\x1b[K", stderr);
}

}  // namespace tombola::cli
