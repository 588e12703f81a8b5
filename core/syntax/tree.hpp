// A YAML document as a plain tree that remembers where everything was written.
#pragma once

#include <string>
#include <vector>

#include "core/support/error.hpp"

namespace tombola {

struct Tree {
  enum class Kind { empty, scalar, list, mapping };

  Kind kind = Kind::empty;
  Position position;
  std::string text;
  bool quoted = false;
  /// A list's items, or a mapping's values.
  std::vector<Tree> items;
  /// A mapping's keys, each a scalar.
  std::vector<Tree> keys;

  const Tree* find(std::string_view key) const;
  Tree* find(std::string_view key);
  /// The value under `key`, which is added to the mapping if it is not there.
  Tree& entry(const std::string& key, const Position& where);

  /// These fail, naming `what`, if the tree is of another kind. An empty tree is an empty
  /// mapping or list, and a scalar is a list of one.
  const std::string& scalar(std::string_view what) const;
  std::vector<Tree> list(std::string_view what) const;
  void require_mapping(std::string_view what) const;
  /// Fails unless this is a mapping with only these keys.
  void allow_keys(std::string_view what, const std::vector<std::string>& known) const;
};

/// Reads the one document in bytes `begin` to `end` of the source. Refuses what YAML would let
/// pass quietly: duplicate keys, a second document, tags, open quotes and formulas cut at a comma.
Tree read_yaml(const std::shared_ptr<const Source>& source, std::size_t begin = 0,
               std::size_t end = std::string::npos);

}  // namespace tombola
