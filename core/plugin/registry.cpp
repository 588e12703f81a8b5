#include "core/plugin/registry.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>

#include "core/backend/cpu/library.hpp"
#include "core/plugin/built_in.hpp"
#include "core/support/embedded.hpp"
#include "core/support/encoding.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

constexpr std::size_t largest_header = 64 << 20;

std::shared_ptr<const Source> read_source(const Path& path, const Position& position) {
  return std::make_shared<const Source>(
      Source{path, decoded_text(read_file(path, largest_header, position), path)});
}

Path absolute_path(const Path& path) {
  return std::filesystem::weakly_canonical(std::filesystem::absolute(path));
}

/// Loads a library from the header's folder, or else from the system's, and returns its path. A kernel
/// that is linked with it then finds it, whatever name the library gives itself.
Path load_linked_library(const Path& header, const std::string& name, const Position& position) {
  const Path beside = header.parent_path() / name;
  std::error_code unknown;
  const bool is_beside = name.find('/') != std::string::npos || exists(beside, unknown);
  void* const handle = dlopen(is_beside ? beside.c_str() : name.c_str(), RTLD_NOW | RTLD_LOCAL);
  const link_map* loaded = nullptr;
  if (name.empty() || handle == nullptr ||
      dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) != 0) {
    const char* const why =
        dlerror();  // NOLINT(concurrency-mt-unsafe): glibc's is for each thread.
    fail(position, "cannot load the shared library '{}'{}: {}", printable(name),
         is_beside ? "" : ", which is not beside this header",
         printable(why != nullptr ? why : "it has no name"));
  }
  return std::filesystem::absolute(loaded->l_name);
}

}  // namespace

const Plugin& Registry::load(const Path& header, const Position& position) {
  const auto source = read_source(header.lexically_normal(), position);
  Plugin plugin = read_manifest(source);
  plugin.header = absolute_path(header);
  const auto earlier = plugins_.find(plugin.name);
  if (earlier != plugins_.end() && !earlier->second.built_in) {
    fail(position, "{} and {} both define '{}'", earlier->second.source->name, source->name,
         plugin.name);
  }
  for (const auto& [name, written] : plugin.links)
    libraries_.push_back(load_linked_library(plugin.header, name, written));
  user_sources_.push_back(source);
  read_includes(source);
  const std::string name = plugin.name;
  return plugins_.insert_or_assign(name, std::move(plugin)).first->second;
}

void Registry::read_includes(const std::shared_ptr<const Source>& source) {
  for (std::string_view line : split(source->text, '\n')) {
    line = trimmed(line);
    if (!line.starts_with('#') || !trimmed(line.substr(1)).starts_with("include")) continue;
    const std::vector<std::string_view> parts = split(line, '"');
    if (parts.size() < 3) continue;
    const Path path = (Path(source->name).parent_path() / parts[1]).lexically_normal();
    const auto is_read = [&](const auto& other) {
      return absolute_path(other->name) == absolute_path(path);
    };
    std::error_code unknown;
    if (!std::filesystem::is_regular_file(path, unknown) ||
        std::ranges::any_of(user_sources_, is_read))
      continue;
    const auto included =
        read_source(path, {source, static_cast<std::size_t>(line.data() - source->text.data())});
    user_sources_.push_back(included);
    read_includes(included);
  }
}

const Plugin* Registry::find(const std::string& name) {
  if (const auto found = plugins_.find(name); found != plugins_.end()) return &found->second;
  if (!built_in_host_parts().contains(name)) return nullptr;
  const auto file = std::ranges::find_if(embedded_files(), [&](const EmbeddedFile& one) {
    return one.name.starts_with("samplers/") && one.name.ends_with("/" + name + ".hpp");
  });
  Plugin plugin = read_manifest(
      std::make_shared<const Source>(Source{std::string(file->name), std::string(file->text)}));
  plugin.header = file->name;
  plugin.built_in = true;
  return &plugins_.emplace(name, std::move(plugin)).first->second;
}

std::vector<const Plugin*> Registry::all() {
  for (const auto& entry : built_in_host_parts()) find(entry.first);
  std::vector<const Plugin*> plugins;
  plugins.reserve(plugins_.size());
  for (const auto& entry : plugins_) plugins.push_back(&entry.second);
  return plugins;
}

std::vector<std::string> Registry::names(Plugin::Kind kind) {
  std::vector<std::string> names;
  for (const Plugin* const plugin : all()) {
    if (plugin->kind == kind) names.push_back(plugin->name);
  }
  return names;
}

void Registry::include(const std::string& header, Unit& unit) const {
  for (const auto& [name, plugin] : plugins_) {
    if (plugin.header != header) continue;
    unit.plugin_headers.push_back(
        {header,
         {plugin.source, plugin.source->text.find("\ntombola:") + 1},
         fmt::format("the code of {} does not match its manifest, which promises, in namespace "
                     "tombola::{},\n      {}",
                     name, plugin.scope(), joined(plugin.declarations(), "\n      ")),
         name + "::"});
  }
  unit.plugin_sources = user_sources_;
  unit.libraries = libraries_;
}

void* Registry::compile_host_part(const Plugin& plugin, const std::string& definition) {
  void*& entry = host_parts_[definition];
  if (entry != nullptr) return entry;
  Unit unit{
      .source =
          "using namespace tombola;\nextern \"C\" __attribute__((visibility(\"default\")))\n" +
          definition};
  include(plugin.header, unit);
  const Library library = load_library(unit, Purpose::host_part, "tombola_host_part");
  compiled = compiled || library.effort.compiled;
  compile_seconds += library.effort.seconds;
  entry = library.entry;
  return entry;
}

void Registry::prepare(const Plugin& plugin, Setup& setup) {
  if (plugin.built_in) return built_in_host_parts().at(plugin.name).prepare(setup);
  const std::string definition = fmt::format(
      "void tombola_host_part(Setup& setup) {{ setup.keep_state({}::prepare(setup)); }}\n",
      plugin.scope());
  reinterpret_cast<void (*)(Setup&)>(compile_host_part(plugin, definition))(setup);
}

HostFunction Registry::function(const Plugin& plugin, const std::string& name,
                                const CallShape& shape) {
  if (plugin.built_in) return built_in_host_parts().at(plugin.name).functions.at(name);
  std::vector<std::string> arguments;
  for (std::size_t k = 0; k < shape.takes.size(); ++k) {
    arguments.push_back(fmt::format("x[{}]{}", k, shape.takes[k] == 'n' ? "[0]" : ""));
  }
  // Items are a lane apart, so results are written so and then closed up.
  const std::size_t place = shape.results_place(arguments.size());
  for (std::size_t k = 0; k < shape.result_sizes.size(); ++k) {
    arguments.insert(
        arguments.begin() + static_cast<i64>(place + k),
        fmt::format("{}(&lanes[{} * lane_count])",
                    shape.result_sizes[k] == 0 ? "NumberResult" : "Items<double>", shape.start(k)));
  }
  const std::string call = fmt::format("{}::{}({})", plugin.scope(), name, joined(arguments));
  const std::string body =
      shape.result_sizes.empty()
          ? fmt::format("*results = {};", call)
          : fmt::format(
                "std::vector<double> lanes({0} * lane_count);\n  {1};\n  for (i64 i = 0; "
                "i < {0}; ++i) results[i] = lanes[i * lane_count];",
                shape.total(), call);
  return reinterpret_cast<HostFunction>(compile_host_part(
      plugin, fmt::format("void tombola_host_part(const Vector* x, double* results) {{\n  {}\n}}\n",
                          body)));
}

}  // namespace tombola
