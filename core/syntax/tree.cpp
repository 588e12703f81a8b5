#include "core/syntax/tree.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "core/support/text.hpp"

namespace tombola {
namespace {

constexpr std::size_t most_depth = 32;
constexpr std::size_t most_nodes = 2'000'000;
/// What aliases may expand to, in bytes.
constexpr std::size_t most_copied = 64 << 20;

std::string_view line_at(const Position& position) {
  const std::string_view text = position.source->text;
  const std::size_t start = text.substr(0, position.offset).rfind('\n') + 1;
  return text.substr(start, text.find('\n', start) - start);
}

/// Advice to quote the value on the position's line, showing how.
std::string quoting_advice(const Position& position) {
  const std::string_view line = trimmed(line_at(position));
  const std::size_t colon = line.find(": ");
  if (colon == std::string_view::npos || line.find('{') != std::string_view::npos ||
      line.size() > 200) {
    return "quote the whole value, as in x: \"uniform(0, 1)\"";
  }
  const std::string_view value = trimmed(line.substr(colon + 1, line.find(" #") - colon - 1));
  const char quote = value.find('"') == std::string_view::npos ? '"' : '\'';
  return printable(
      fmt::format("quote the whole value: {}: {}{}{}", line.substr(0, colon), quote, value, quote));
}

std::size_t weight_of(const Tree& tree) {
  std::size_t bytes = sizeof(Tree) + tree.text.size();
  for (const Tree& item : tree.items) bytes += weight_of(item);
  for (const Tree& key : tree.keys) bytes += weight_of(key);
  return bytes;
}

std::size_t depth_of(const Tree& tree) {
  std::size_t below = 0;
  for (const Tree& item : tree.items) below = std::max(below, depth_of(item));
  return below + 1;
}

class Builder : public YAML::EventHandler {
 public:
  Builder(std::shared_ptr<const Source> source, std::size_t begin)
      : source_(std::move(source)), begin_(begin) {}

  Tree take() { return std::move(root_); }
  Position at(const YAML::Mark& mark) const {
    return {source_, std::min(begin_ + std::max(mark.pos, 0), source_->text.size())};
  }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override { ++documents_; }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (documents_ > 1 && open_.empty()) return;  // A closing "---" with nothing after it.
    Tree tree = start(Tree::Kind::empty, mark, "");
    // `null` is a name like any other. The mark of a missing value is on whatever follows it.
    const std::string_view rest = std::string_view(source_->text).substr(tree.position.offset);
    for (const std::string_view word : {"null", "Null", "NULL"}) {
      if (!rest.starts_with(word)) continue;
      const std::string_view after = rest.substr(4, 1);
      const bool ends = after.empty() || after.find_first_of(" \n,]}") == 0;
      if (expects_key() ? after == ":" : ends) {
        tree.kind = Tree::Kind::scalar;
        tree.text = word;
      }
    }
    finish(std::move(tree), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) fail(at(mark), "this alias refers to something that contains it");
    charge(found->second, at(mark));
    if (open_.size() + depth_of(found->second) > most_depth) refuse_depth(at(mark));
    finish(found->second, YAML::NullAnchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    Tree tree = start(Tree::Kind::scalar, mark, tag);
    tree.text = value;
    tree.quoted = tag == "!";
    if (tree.quoted) check_quotes(tree.position);
    const bool in_flow = !open_.empty() && open_.back().flow;
    if (in_flow && !tree.quoted &&
        std::ranges::count(value, '(') > std::ranges::count(value, ')')) {
      fail(tree.position, "inside {{ }} or [ ], YAML cuts this formula at its comma; {}",
           quoting_advice(tree.position));
    }
    finish(std::move(tree), anchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override {
    open(start(Tree::Kind::list, mark, tag), anchor, style);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    open(start(Tree::Kind::mapping, mark, tag), anchor, style);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Open {
    Tree tree;
    YAML::anchor_t anchor;
    bool flow;
    std::set<std::string> keys;
  };

  [[noreturn]] static void refuse_depth(const Position& position) {
    fail(position, "lists and mappings are nested more than {} deep", most_depth);
  }

  void charge(const Tree& copy, const Position& position) {
    copied_ += weight_of(copy);
    if (copied_ > most_copied) fail(position, "aliases expand to over {} MB", most_copied >> 20);
  }

  bool expects_key() const {
    if (open_.empty()) return false;
    const Tree& parent = open_.back().tree;
    return parent.kind == Tree::Kind::mapping && parent.keys.size() == parent.items.size();
  }

  /// yaml-cpp lets a quote that is never closed swallow the keys after it.
  void check_quotes(const Position& position) const {
    const std::string_view text = std::string_view(source_->text).substr(position.offset);
    const char quote = text.empty() ? ' ' : text.front();
    if (quote == '!') fail(position, "YAML reads ! as a tag; write 'not' for negation");
    if (quote != '"' && quote != '\'') return;
    const std::size_t indent = line_at(position).find_first_not_of(' ');
    for (std::size_t i = 1; i < text.size(); ++i) {
      if (quote == '"' ? text[i] == '\\' : text.substr(i).starts_with("''")) {
        ++i;
      } else if (text[i] == quote) {
        return;
      } else if (text[i] == '\n') {
        const std::size_t next = text.find_first_not_of(' ', i + 1);
        if (next < text.size() && text[next] != '\n' && next - i - 1 <= indent) break;
      }
    }
    fail(position, "this quote is never closed");
  }

  Tree start(Tree::Kind kind, const YAML::Mark& mark, const std::string& tag) {
    Tree tree;
    tree.kind = kind;
    tree.position = at(mark);
    if (documents_ > 1) fail(tree.position, "a second YAML document starts here; a file holds one");
    if (++nodes_ > most_nodes) {
      fail(tree.position, "the file holds over {} values; keep large data in a CSV file",
           with_commas(most_nodes));
    }
    if (tag.size() > 1) {
      fail(tree.position, "YAML reads ! as a tag; write 'not' for negation, or quote the value");
    }
    return tree;
  }

  void open(Tree tree, YAML::anchor_t anchor, YAML::EmitterStyle::value style) {
    if (open_.size() >= most_depth) refuse_depth(tree.position);
    open_.push_back({std::move(tree), anchor, style == YAML::EmitterStyle::Flow, {}});
  }

  void close() {
    Open last = std::move(open_.back());
    open_.pop_back();
    finish(std::move(last.tree), last.anchor);
  }

  void finish(Tree tree, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      charge(tree, tree.position);
      anchors_[anchor] = tree;
    }
    if (open_.empty()) {
      root_ = std::move(tree);
      return;
    }
    Tree& parent = open_.back().tree;
    if (!expects_key()) {
      if (tree.kind == Tree::Kind::empty && !parent.keys.empty()) {
        tree.position = parent.keys.back().position;
      }
      parent.items.push_back(std::move(tree));
      return;
    }
    if (tree.kind != Tree::Kind::scalar) {
      fail(tree.position, "YAML misreads this line; {}", quoting_advice(tree.position));
    }
    if (tree.text == "<<") fail(tree.position, "merge keys (<<) are not supported");
    // The lines of a loop's repeat run in order, so a name may be set more than once.
    const std::vector<Tree>* const around =
        open_.size() > 2 ? &open_[open_.size() - 2].tree.keys : nullptr;
    const bool is_repeat = around != nullptr && !around->empty() && around->back().text == "repeat";
    if (!open_.back().keys.insert(tree.text).second && !is_repeat) {
      fail(tree.position, "duplicate key '{}'", printable(tree.text));
    }
    parent.keys.push_back(std::move(tree));
  }

  std::shared_ptr<const Source> source_;
  std::size_t begin_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Tree> anchors_;
  Tree root_;
  std::size_t nodes_ = 0;
  std::size_t copied_ = 0;
  int documents_ = 0;
};

[[noreturn]] void explain(const YAML::Exception& error, const Position& position) {
  const std::string_view line = line_at(position);
  if (line.substr(0, line.find_first_not_of(" \t")).find('\t') != std::string_view::npos) {
    fail(position, "YAML does not allow tabs for indentation; use spaces");
  }
  const std::size_t colon = line.find(": ");
  const std::string_view value =
      colon == std::string_view::npos ? "" : trimmed(line.substr(colon + 1));
  if (value.find_first_of("[{\"'*&!|>%@-") == 0 || value.find(": ") != std::string_view::npos) {
    fail(position, "YAML misreads this line ({}); {}", printable(error.msg),
         quoting_advice(position));
  }
  fail(position, "this is not valid YAML ({}); check the indentation and the brackets",
       printable(error.msg));
}

}  // namespace

const Tree* Tree::find(std::string_view key) const {
  const auto found = std::ranges::find(keys, key, &Tree::text);
  return found == keys.end() ? nullptr : &items[found - keys.begin()];
}

Tree* Tree::find(std::string_view key) { return const_cast<Tree*>(std::as_const(*this).find(key)); }

Tree& Tree::entry(const std::string& key, const Position& where) {
  if (Tree* const found = find(key)) return *found;
  kind = Kind::mapping;
  keys.push_back({.kind = Kind::scalar, .position = where, .text = key});
  return items.emplace_back(Tree{.position = where});
}

const std::string& Tree::scalar(std::string_view what) const {
  if (kind == Kind::empty) fail(position, "{} has no value", what);
  if (kind != Kind::scalar) fail(position, "{} must be a single value", what);
  return text;
}

std::vector<Tree> Tree::list(std::string_view what) const {
  if (kind == Kind::mapping) fail(position, "{} must be a list", what);
  return kind == Kind::scalar ? std::vector{*this} : items;
}

void Tree::require_mapping(std::string_view what) const {
  if (kind == Kind::mapping || kind == Kind::empty) return;
  fail(position, "{} must be lines of the form 'name: value', with a space after the colon", what);
}

void Tree::allow_keys(std::string_view what, const std::vector<std::string>& known) const {
  require_mapping(what);
  for (const Tree& key : keys) {
    if (std::ranges::find(known, key.text) != known.end()) continue;
    fail(key.position, "unknown key '{}' in {}{}", printable(key.text), what,
         suggestion(key.text, known, "keys"));
  }
}

Tree read_yaml(const std::shared_ptr<const Source>& source, std::size_t begin, std::size_t end) {
  std::istringstream stream(source->text.substr(begin, end - begin));
  Builder builder(source, begin);
  try {
    YAML::Parser parser(stream);
    parser.HandleNextDocument(builder);
    // Some broken files yield empty documents for ever.
    for (int more = 0; parser.HandleNextDocument(builder); ++more) {
      if (more == 8) fail({source, begin}, "this is not valid YAML: it has a stray comma");
    }
  } catch (const YAML::Exception& error) {
    explain(error, builder.at(error.mark));
  }
  Tree tree = builder.take();
  if (!tree.position.source) tree.position = {source, begin};
  return tree;
}

}  // namespace tombola
