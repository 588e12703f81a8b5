// list and help.
#include "core/support/columns.hpp"
#include "core/support/text.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/reference.hpp"

namespace tombola::cli {
namespace {

std::string entry_text(const ManualEntry& entry) {
  std::string text = fmt::format("{}: {}\n\n{}\n", entry.kind, entry.usage, entry.summary);
  if (!entry.details.empty()) text += "\n" + entry.details + "\n";
  std::vector<TextRow> rows;
  rows.reserve(entry.parameters.size());
  for (const auto& [name, about] : entry.parameters) rows.push_back({name, about});
  if (!rows.empty()) text += "\n" + aligned(rows, 2);
  return entry.examples.empty()
             ? text
             : text + "\nFor example:\n  " + joined(entry.examples, "\n  ") + "\n";
}

}  // namespace

int list_command(const Options& options) {
  Registry registry;
  if (options.kind == "markdown" || options.kind == "schema") {
    print((options.kind == "schema" ? experiment_schema : reference_page)(manual(registry)));
    return 0;
  }
  std::string kind;
  std::vector<TextRow> rows;
  for (const ManualEntry& entry : manual(registry)) {
    if (entry.kind != kind)
      rows.push_back({fmt::format("{}{}s", kind.empty() ? "" : "\n", entry.kind)});
    kind = entry.kind;
    rows.push_back({"  " + entry.name, entry.summary});
  }
  print(aligned(rows, 0) + "\ntombola help NAME shows the manual of each.\n");
  return 0;
}

int help_command(const Options& options) {
  Registry registry;
  if (options.name.find('.') != std::string::npos) {
    print(entry_text(manual_entry(registry.load(options.name, {}))));
    return 0;
  }
  std::vector<std::string> names;
  std::vector<std::string> texts;
  for (const ManualEntry& entry : manual(registry)) {
    names.push_back(entry.name);
    if (entry.name == options.name) texts.push_back(entry_text(entry));
  }
  if (texts.empty()) {
    const std::string advice = suggestion(options.name, names);
    fail({}, "nothing is named '{}'{}", printable(options.name),
         advice.empty() ? "; see tombola list" : advice);
  }
  print(joined(texts, "\n"));
  return 0;
}

}  // namespace tombola::cli
