// A record whose fields are listed, and each made when it is read.
#pragma once

#include <algorithm>
#include <functional>

#include "core/lower/term.hpp"
#include "core/support/text.hpp"

namespace tombola {

class Fields : public Record {
 public:
  using Maker = std::function<Term(const Position&)>;

  explicit Fields(std::string described) : described_(std::move(described)) {}

  void add(const std::string& name, Term term) {
    names_.push_back(name);
    add_unlisted(name, [term = std::move(term)](const Position& /*position*/) { return term; });
  }
  /// One that is left out where all fields are shown, since it may be large or may fail.
  void add_unlisted(const std::string& name, Maker make) { makers_[name] = std::move(make); }

  Term field(const std::string& name, const Position& position) override {
    if (makers_.contains(name)) return makers_.at(name)(position);
    std::vector<std::string> known;
    for (const auto& entry : makers_) known.push_back(entry.first);
    fail(position, "there is no '{}' in {}{}", name, described_, suggestion(name, known, "fields"));
  }
  std::vector<std::string> names() const override { return names_; }
  std::string described() const override { return described_; }

 private:
  std::string described_;
  std::vector<std::string> names_;
  std::map<std::string, Maker> makers_;
};

}  // namespace tombola
