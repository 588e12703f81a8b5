// The commands that start from results files.
#include "core/app/merge.hpp"
#include "core/formats/csv_export.hpp"
#include "core/formats/destination.hpp"
#include "core/formats/file.hpp"
#include "core/formats/json.hpp"
#include "core/formats/printout.hpp"
#include "core/formats/report/page.hpp"
#include "core/run/invalid.hpp"
#include "core/support/text.hpp"
#include "tools/cli/commands.hpp"

namespace tombola::cli {
namespace {

void print_results(const Options& options, std::span<const Outcome> outcomes,
                   const std::string& file) {
  print(options.json ? results_json(outcomes, file) + "\n" : printout(outcomes, file));
}

/// What is made from results may be made again, but results themselves must not be lost to a slip.
void write_derived(const Path& path, std::string_view text) {
  std::error_code unknown;
  if (std::filesystem::exists(path, unknown) && !std::filesystem::is_regular_file(path, unknown))
    return write_file(path, text);
  if (stopped_by_of(path)) fail({}, "{} is a results file; give -o another name", path.string());
  replace_file(path, text);
}

}  // namespace

int show_command(const Options& options) {
  print_results(options, read_results_file(options.file), options.file);
  return 0;
}

int merge_command(const Options& options) {
  std::vector<std::pair<std::string, Outcome>> shards;
  for (const std::string& file : options.files) {
    std::vector<Outcome> outcomes = read_results_file(file, Reading::results_and_state);
    if (!outcomes[0].set.empty()) fail({}, "{} holds a sweep, not a shard", file);
    std::error_code unknown;
    if (std::filesystem::equivalent(file, options.output, unknown))
      fail({}, "{} is one of the shards; give -o another name", file);
    shards.emplace_back(file, std::move(outcomes[0]));
  }
  const std::array merged{merge_shards(std::move(shards))};
  Destination destination(options.output, "", options.force);
  destination.save(merged);
  print_results(options, merged, options.output);
  for (const Result& result : merged[0].outputs) {
    if (!options.json && prints_to_terminal()) break;
    for (const std::string& warning : result.named_warnings())
      tell(diagnostic({}, "warning", warning));
  }
  const std::optional<std::string> invalid = invalid_counts(merged[0]);
  if (!invalid) return 0;
  const bool allowed = merged[0].state.skips_invalid != 0;
  tell(diagnostic({}, allowed ? "warning" : "error", *invalid));
  return allowed ? 0 : static_cast<int>(ExitStatus::invalid_samples);
}

int report_command(const Options& options) {
  const std::string page = report_page(read_results_file(options.file), options.log);
  const Path path =
      options.output.empty() ? Path(options.file).replace_extension(".html") : Path(options.output);
  write_derived(path, page);
  if (options.output.empty()) print(fmt::format("The report is in {}\n", printable(path.string())));
  return 0;
}

int export_command(const Options& options) {
  const std::string table = output_csv(read_results_file(options.file), options.name);
  if (options.output.empty()) print(table);
  if (!options.output.empty()) write_derived(options.output, table);
  return 0;
}

}  // namespace tombola::cli
