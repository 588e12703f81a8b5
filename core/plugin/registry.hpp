// The plugins that an experiment can name: the built-in ones, and its own, which shadow them.
#pragma once

#include "core/backend/unit.hpp"
#include "core/ir/call_shape.hpp"
#include "core/kernel/setup.hpp"
#include "core/plugin/manifest.hpp"
#include "core/support/files.hpp"

namespace tombola {

class Registry {
 public:
  /// Reads a user's header, which was named at `position`.
  const Plugin& load(const Path& header, const Position& position);

  /// Null if there is none.
  const Plugin* find(const std::string& name);
  /// In order of name.
  std::vector<const Plugin*> all();
  std::vector<std::string> names(Plugin::Kind kind);
  /// The user's headers, and those that they include by a quoted path.
  const std::vector<std::shared_ptr<const Source>>& user_sources() const { return user_sources_; }
  /// The paths of the shared libraries that the user's plugins link with.
  const std::vector<std::string>& libraries() const { return libraries_; }

  /// Has the unit include the user's plugin that has this header.
  void include(const std::string& header, Unit& unit) const;

  void prepare(const Plugin& plugin, Setup& setup);
  HostFunction function(const Plugin& plugin, const std::string& name, const CallShape& shape);

  /// Whether any host part had to be compiled, and how long that took.
  bool compiled = false;
  double compile_seconds = 0;

 private:
  void read_includes(const std::shared_ptr<const Source>& source);
  void* compile_host_part(const Plugin& plugin, const std::string& definition);

  std::map<std::string, Plugin> plugins_;
  std::vector<std::shared_ptr<const Source>> user_sources_;
  std::vector<std::string> libraries_;
  std::map<std::string, void*> host_parts_;
};

}  // namespace tombola
