#include <algorithm>

#include "core/backend/cuda/cuda.hpp"
#include "core/support/columns.hpp"
#include "core/support/text.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/verify/trial.hpp"

namespace tombola::cli {
namespace {

const Plugin& plugin_named(Registry& registry, const std::string& name) {
  if (name.find_first_of("./") != std::string::npos) return registry.load(name, {});
  if (const Plugin* const plugin = registry.find(name)) return *plugin;
  std::vector<std::string> names;
  for (const Plugin* const plugin : registry.all()) names.push_back(plugin->name);
  const std::string advice = suggestion(name, names);
  fail({}, "no built-in plugin is named '{}'{}", printable(name),
       advice.empty() ? "; for your own, give its header, as in mine.hpp" : advice);
}

std::vector<std::string> calls_of(const Plugin& plugin, const Options& options) {
  std::vector<std::string> calls = options.calls.empty() ? plugin.examples : options.calls;
  const auto is_required = [](const Parameter& one) { return !one.fallback && !one.optional; };
  if (calls.empty() && std::ranges::any_of(plugin.parameters, is_required)) {
    fail({},
         "{0} needs arguments: list calls under examples: in its manifest, or give --call "
         "'{0}(...)'",
         plugin.name);
  }
  if (calls.empty()) calls.push_back(plugin.name);
  for (std::string& call : calls) {
    call = trimmed(printable(call));
    if (call == plugin.name) call += "()";
    if (!parse_formula_at(call, {}).is_call(plugin.name) || !call.ends_with(')'))
      fail({}, "'{}' is not a call of {}", call, plugin.name);
  }
  return calls;
}

void verify(Subject& subject) {
  const Plugin& plugin = *subject.plugin;
  if (plugin.points == Points::cases)
    return subject.skip("all rules", "they are those of each input");
  if (plugin.has_trait("gpu_only") && survey_gpus().names.empty())
    return subject.skip("all rules", "it runs only on a GPU, and there is none");
  if (plugin.kind == Plugin::Kind::sampler) return verify_sampler(subject);
  if (plugin.kind == Plugin::Kind::function) return verify_function(subject);
  plugin.is_scalar_input() ? verify_distribution(subject) : verify_array_input(subject);
}

}  // namespace

int verify_command(const Options& options) {
  Registry registry;
  const Plugin& plugin = plugin_named(registry, options.name);
  std::set<std::string> broken;
  for (const std::string& call : calls_of(plugin, options)) {
    Subject subject{&plugin, call};
    verify(subject);
    std::vector<TextRow> rows;
    for (const auto& [rule, kind, detail] : subject.verdicts) {
      constexpr std::array words{"ok", "BROKEN: ", "skipped: "};
      rows.push_back({rule, words[static_cast<int>(kind)] + detail});
      if (kind == Verdict::Kind::broken) broken.insert(rule);
    }
    print(call + "\n" + aligned(rows, 2));
  }
  if (broken.empty()) return 0;
  fail({}, "{} breaks {}: {}", plugin.name, broken.size() == 1 ? "a rule" : "rules",
       joined({broken.begin(), broken.end()}));
}

}  // namespace tombola::cli
