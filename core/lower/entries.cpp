#include "core/lower/entries.hpp"

#include "core/lower/fields.hpp"
#include "core/lower/solvers.hpp"
#include "core/syntax/arguments.hpp"

namespace tombola {
namespace {

constexpr std::size_t most_nested_calls = 50;

Term lower_body(Lowering& lowering, const Compound& body) {
  return lowering.within(lowering.scope, [&] {
    for (const Entry& line : body.lines) {
      const bool is_recurrence = line.formula.is_call("each") && !lowering.is_bound(line.name);
      Term term = is_recurrence ? lowering.lower_loop({{line.name, &line.formula}}).front()
                                : lower_entry(lowering, line);
      lowering.scope.bindings[line.name] = std::move(term);
    }
    return lowering.scope.bindings.at("return");
  });
}

Term lower_parts(Lowering& lowering, const Compound& block) {
  const auto record = std::make_shared<Fields>("a function's several results");
  for (const Entry& part : block.lines) record->add(part.name, lowering.array(part.formula));
  return {.record = record};
}

const std::string& name_of(const Formula& parameter) {
  return parameter.keyword.empty() ? parameter.text : parameter.keyword;
}

}  // namespace

Term lower_entry(Lowering& lowering, const Entry& entry) {
  if (!entry.block) return lowering.lower(entry.formula);
  try {
    switch (entry.block->kind) {
      case Compound::Kind::loop:
        return lower_repeat(lowering, entry);
      case Compound::Kind::equation:
        return lower_equation(lowering, entry);
      case Compound::Kind::body:
        return lower_body(lowering, *entry.block);
      case Compound::Kind::parts:
        break;
    }
    return lower_parts(lowering, *entry.block);
  } catch (const BadSize& error) {
    fail(entry.position, "{}", error.cause);
  }
}

Term within_function(Lowering& lowering, const Entry& function, const Formula& call,
                     const std::function<Term()>& make) {
  std::vector<std::string> parameters;
  for (const Formula& parameter : function.key.parts)
    parameters.push_back(name_of(parameter) + (parameter.keyword.empty() ? "" : "="));
  const Arguments arguments(call, joined(parameters));
  Scope inside{.counters = lowering.scope.counters,
               .calls = lowering.scope.calls,
               .may_draw = lowering.scope.may_draw};
  inside.calls.push_back(call.serial);
  if (inside.calls.size() > most_nested_calls)
    fail(call.position, "calls of functions may be nested {} deep at most", most_nested_calls);
  for (const Formula& parameter : function.key.parts) {
    if (const Formula* const given = arguments.find(name_of(parameter)))
      inside.bindings[name_of(parameter)] = lowering.lower(*given);
  }
  try {
    return lowering.within(std::move(inside), [&] {
      for (const Formula& parameter : function.key.parts) {
        if (lowering.is_bound(name_of(parameter))) continue;
        Term fallback = lowering.lower(parameter);
        lowering.scope.bindings[name_of(parameter)] = std::move(fallback);
      }
      return make();
    });
  } catch (const Error& error) {
    throw Error(error, call.position, fmt::format("in this call of {}", function.name));
  }
}

Term call_function(Lowering& lowering, const Entry& function, const Formula& call) {
  return within_function(lowering, function, call, [&] { return lower_entry(lowering, function); });
}

std::vector<Term> lower_start(Lowering& lowering, const Compound& block) {
  return lowering.within(lowering.scope, [&] {
    std::vector<Term> terms;
    for (const Entry& state : block.start) {
      terms.push_back(lowering.whole_array(state.formula, "a state"));
      if (terms.back().is_text())
        fail(state.formula.position, "a state must be numbers or truth values, not text");
      if (!lowering.knows(state.name)) lowering.scope.bindings[state.name] = terms.back();
    }
    return terms;
  });
}

}  // namespace tombola
