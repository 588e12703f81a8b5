#include "core/syntax/arguments.hpp"

#include <algorithm>

#include "core/support/text.hpp"

namespace tombola {

Arguments::Arguments(const Formula& call, std::string_view parameters) : call_(&call) {
  std::vector<std::string> names;
  std::vector<std::string> required;
  std::vector<std::string> shown;
  std::size_t by_position = SIZE_MAX;
  for (std::string_view parameter : split(parameters, ',')) {
    parameter = trimmed(parameter);
    if (parameter == "*") by_position = names.size();
    if (parameter == "*" || parameter.empty()) continue;
    names.emplace_back(parameter.substr(0, parameter.find('=')));
    shown.emplace_back(parameter);
    if (names.back() == parameter) required.push_back(names.back());
  }
  const std::string usage = fmt::format("{}({})", call.text, joined(shown));

  bool named_before = false;
  for (const Formula& argument : call.parts) {
    std::string name = argument.keyword;
    if (name.empty()) {
      if (named_before) fail(argument.position, "arguments after a named one must be named too");
      if (given_.size() >= names.size())
        fail(argument.position, "too many arguments for {}", usage);
      if (given_.size() >= by_position) {
        fail(argument.position, "this argument must be given by name: {}", usage);
      }
      name = names[given_.size()];
    } else if (std::ranges::count(names, name) == 0) {
      fail(argument.position, "{} has no argument '{}'{}", usage, name, suggestion(name, names));
    }
    named_before = !argument.keyword.empty();
    if (!given_.emplace(name, &argument).second) {
      fail(argument.position, "'{}' is given twice in {}", name, usage);
    }
  }
  for (const std::string& name : required) {
    if (!given_.contains(name)) fail(call.position, "'{}' is missing from {}", name, usage);
  }
}

const Formula* Arguments::find(const std::string& parameter) const {
  const auto found = given_.find(parameter);
  return found == given_.end() ? nullptr : found->second;
}

const Position& Arguments::position(const std::string& parameter) const {
  const Formula* const argument = find(parameter);
  return (argument != nullptr ? argument : call_)->position;
}

std::string Arguments::word(const std::string& parameter,
                            const std::vector<std::string>& choices) const {
  const Formula* const argument = find(parameter);
  if (argument == nullptr) return choices.front();
  const bool is_word =
      argument->kind == Formula::Kind::name || argument->kind == Formula::Kind::text;
  if (is_word && std::ranges::count(choices, argument->text) > 0) return argument->text;
  fail(argument->position, "{} must be one of {}{}", parameter, joined(choices),
       is_word ? suggestion(argument->text, choices) : "");
}

}  // namespace tombola
