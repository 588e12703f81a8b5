#include "core/syntax/command.hpp"

#include <algorithm>

#include "core/support/text.hpp"
#include "core/syntax/experiment.hpp"

namespace tombola {
namespace {

constexpr std::uint64_t most_workers = 1 << 16;
constexpr std::uint64_t longest_result = 1 << 20;

void read_results(const Tree& tree, Command& command) {
  const bool has_lengths = tree.kind == Tree::Kind::mapping;
  for (const Tree& name : has_lengths ? tree.keys : tree.list("results")) {
    const std::string& text = name.scalar("a result's name");
    if (text.empty() || std::ranges::any_of(command.results,
                                            [&](const auto& other) { return other.first == text; }))
      fail(name.position, "each result needs a name of its own");
    const Tree* const length = has_lengths ? tree.find(text) : nullptr;
    command.results.emplace_back(text, length == nullptr || length->text == "number"
                                           ? 0
                                           : whole_key(*length, "a length", 1, longest_result));
  }
}

}  // namespace

Command command_of(const Tree& tree) {
  tree.allow_keys("an outside model", {"command", "results", "batch", "workers", "timeout"});
  const Tree& words = *tree.find("command");
  if (words.kind != Tree::Kind::list || words.items.empty())
    fail(words.position,
         "command is a list of a program and its arguments, such as [python3, beam.py]; no shell "
         "splits it");
  Command command;
  for (const Tree& word : words.items) command.words.push_back(word.scalar("a word of command"));
  if (const Tree* const results = tree.find("results")) read_results(*results, command);
  if (const Tree* const batch = tree.find("batch")) command.batch = whole_key(*batch, "batch", 1);
  if (const Tree* const workers = tree.find("workers"))
    command.workers = whole_key(*workers, "workers", 1, most_workers);
  if (const Tree* const timeout = tree.find("timeout"))
    command.timeout = read_duration(timeout->scalar("timeout"), "timeout", timeout->position);
  return command;
}

}  // namespace tombola
