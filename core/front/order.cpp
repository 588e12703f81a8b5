#include "core/front/order.hpp"

#include <algorithm>
#include <map>

#include "core/support/text.hpp"

namespace tombola {
namespace {

constexpr std::size_t most_names = 10'000;

/// Tarjan's strongly connected components, which come out with dependencies first.
class Components {
 public:
  explicit Components(const std::vector<std::vector<std::size_t>>& reads)
      : reads_(&reads), number_(reads.size()), done_(reads.size()) {
    for (std::size_t k = 0; k < reads.size(); ++k) {
      if (number_[k] == 0) visit(k);
    }
  }

  std::vector<std::vector<std::size_t>> groups;

 private:
  std::size_t visit(std::size_t k) {
    std::size_t lowest = number_[k] = ++count_;
    stack_.push_back(k);
    for (const std::size_t other : (*reads_)[k]) {
      if (!done_[other])
        lowest = std::min(lowest, number_[other] == 0 ? visit(other) : number_[other]);
    }
    if (lowest == number_[k]) {
      std::vector<std::size_t>& group = groups.emplace_back();
      while (!done_[k]) {
        group.push_back(stack_.back());
        done_[stack_.back()] = true;
        stack_.pop_back();
      }
      std::ranges::sort(group);
    }
    return lowest;
  }

  const std::vector<std::vector<std::size_t>>* reads_;
  std::vector<std::size_t> number_;
  std::vector<bool> done_;
  std::vector<std::size_t> stack_;
  std::size_t count_ = 0;
};

}  // namespace

std::vector<std::vector<std::size_t>> evaluation_order(
    const std::vector<const Entry*>& entries,
    const std::vector<std::set<std::string>>& names_read) {
  if (entries.size() > most_names) {
    fail(entries[most_names]->position, "an experiment may have {} names; use vectors",
         with_commas(most_names));
  }
  std::map<std::string, std::size_t> places;
  for (const Entry* const entry : entries)
    places.emplace(entry->is_function() ? called(entry->name) : entry->name, places.size());
  std::vector<std::vector<std::size_t>> reads;
  for (const std::set<std::string>& names : names_read) {
    reads.emplace_back();
    for (const std::string& name : names) {
      if (const auto found = places.find(name); found != places.end())
        reads.back().push_back(found->second);
    }
  }

  std::vector<std::vector<std::size_t>> groups = Components(reads).groups;
  for (const std::vector<std::size_t>& group : groups) {
    const auto is_loop = [&](std::size_t k) {
      return entries[k]->formula.is_call("each") && !entries[k]->is_function();
    };
    const bool cyclic = group.size() > 1 || std::ranges::count(reads[group[0]], group[0]) > 0;
    if (!cyclic || std::ranges::all_of(group, is_loop)) continue;
    const Entry& first = *entries[*std::ranges::find_if_not(group, is_loop)];
    if (std::ranges::all_of(group, [&](std::size_t k) { return entries[k]->is_function(); })) {
      fail(first.position,
           "'{}' calls itself{}, and recursion is not allowed; use a loop with start and repeat",
           first.name,
           group.size() == 1 ? "" : fmt::format(" through '{}'", entries[group[1]]->name));
    }
    if (group.size() == 1)
      fail(first.position, "'{}' is defined by itself, which is a cycle", first.name);
    std::vector<std::string> names;
    names.reserve(group.size());
    for (const std::size_t k : group) names.push_back("'" + entries[k]->name + "'");
    fail(first.position,
         "{} are defined by each other, which is a cycle; only entries that are "
         "calls of each may do that",
         joined(names));
  }
  return groups;
}

}  // namespace tombola
