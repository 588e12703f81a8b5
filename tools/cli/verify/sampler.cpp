// The rules for samplers.

#include "tools/cli/verify/comparisons.hpp"
#include "tools/cli/verify/trial.hpp"

namespace tombola::cli {
namespace {

constexpr i64 dimensions = 8;
constexpr u64 samples = 1 << 15;

/// It watches the coordinates themselves, which `uniform` would hold in range.
std::unique_ptr<Trial> trial_of(const Subject& subject, const std::string& more) {
  auto trial = std::make_unique<Trial>(
      subject, fmt::format("sampler: CALL\nsamples: {}\ninputs:\n  u: uniform(size={})\n{}",
                           samples, dimensions, more));
  trial->watch(trial->variable("u").source);
  return trial;
}

/// Of each dimension alone, and of each with the next or, if `lag` is 1, with itself in the next row.
std::string uneven_rows(const Value& rows, i64 lag, std::string_view of, double slack) {
  const auto cell = [&](i64 row, i64 d, double cells) {
    const double u = rows.items[row * dimensions + d];
    return static_cast<std::size_t>(u >= 0 && u < 1 ? u * cells : 0);
  };
  for (i64 d = 0; d < dimensions; ++d) {
    const i64 other = lag == 0 ? (d + 1) % dimensions : d;
    std::vector<double> alone(64);
    std::vector<double> paired(64);
    for (i64 row = 0; row + lag < rows.shape.rows; row += 1 + lag) {
      ++alone[cell(row, d, 64)];
      ++paired[8 * cell(row, d, 8) + cell(row + lag, other, 8)];
    }
    std::string trouble =
        unevenness(alone, fmt::format("{}, the values of dimension {}", of, d), slack);
    if (trouble.empty())
      trouble =
          unevenness(paired, fmt::format("{}, pairs of dimensions {} and {}", of, d, other), slack);
    if (!trouble.empty()) return trouble;
  }
  return "";
}

std::string trouble_in_range(Trial& trial) {
  const bool fixed = trial.plan().points == Points::fixed;
  for (const u64 first : {u64{0}, (u64{1} << 36) - samples / 2}) {
    const std::string trouble = first_outside(trial.rows(first, samples), first, [&](double u) {
      return (fixed ? u >= 0 : u > 0) && u < 1;
    });
    if (!trouble.empty())
      return trouble + (fixed ? ", outside [0, 1)" : ", not strictly inside (0, 1)");
  }
  return "";
}

/// What the error bars rest on.
std::string trouble_in_independence(const Subject& subject, Trial& trial) {
  if (trial.rows(0, 64).items == trial_of(subject, "replicates: 1\nseed: 1\n")->rows(0, 64).items)
    return "the points do not depend on the seed; use point.seed, or say points: fixed";
  if (trial.plan().points == Points::random) {
    const std::string trouble =
        uneven_rows(trial.rows(0, samples), 1, "in neighbouring samples", 1);
    return trouble.empty() ? ""
                           : trouble + "; if the points are not independent, say points: scrambled";
  }
  const auto many = trial_of(subject, "replicates: 2048\n");
  for (const u64 point : {0, 5}) {
    for (const i64 lag : {0, 1}) {
      std::string trouble = uneven_rows(many->rows(point * 2048, 2048), lag,
                                        fmt::format("over the replicates of point {}", point), 1);
      if (!trouble.empty()) return trouble;
    }
  }
  return "";
}

}  // namespace

void verify_sampler(Subject& subject) {
  const auto trial = trial_of(subject, "replicates: 1\n");
  subject.judge("range", trouble_in_range(*trial));
  trial->check_replay_and_devices(subject);
  if (!trial->plan().sampler.setup.fast.type.empty() && !subject.plugin->has_trait("gpu_only")) {
    const auto plain = trial_of(subject, "replicates: 1\n");
    plain->plan().sampler.setup.fast.type.clear();
    subject.judge("fast path against coordinate",
                  difference(plain->rows(0, samples), trial->rows(0, samples), 0, "by coordinate",
                             "by the fast path"));
  }
  // Points that depend on each other may be somewhat less even than independent ones.
  const double slack = trial->plan().points == Points::random ? 1 : 2;
  subject.judge("uniformity", uneven_rows(trial->rows(0, samples), 0, "in one replicate", slack));
  if (trial->plan().points != Points::fixed)
    subject.judge("independence", trouble_in_independence(subject, *trial));
}

}  // namespace tombola::cli
