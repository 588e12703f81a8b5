#include "core/outputs/archive.hpp"

#include "core/outputs/catalogue.hpp"

namespace tombola {
namespace {

/// Raise this whenever the meaning of any reducer's words or members changes.
constexpr u64 state_version = 2;

}  // namespace

void Archive::operator()(const std::string& name, Shape& shape) {
  (*this)(name + "_rank", shape.rank);
  (*this)(name + "_rows", shape.rows);
  (*this)(name + "_columns", shape.columns);
}

void Archive::operator()(const std::string& name, Labels& labels) {
  std::vector<std::string> texts = labels ? *labels : std::vector<std::string>();
  (*this)(name, texts);
  labels =
      texts.empty() ? nullptr : std::make_shared<const std::vector<std::string>>(std::move(texts));
}

void Archive::operator()(const std::string& name, std::vector<Segment>& segments) {
  std::vector<u64> numbers;
  for (const Segment& segment : segments)
    numbers.insert(numbers.end(), {static_cast<u64>(segment.kind), segment.count, segment.width});
  (*this)(name, numbers);
  segments.clear();
  for (std::size_t k = 0; k + 2 < numbers.size(); k += 3) {
    segments.push_back({static_cast<Segment::Kind>(numbers[k]), numbers[k + 1], numbers[k + 2]});
  }
}

void Reducer::exchange(Archive& archive) {
  archive("shape", shape);
  archive("row_names", labels[0]);
  archive("column_names", labels[1]);
  archive("weighted", weighted);
  archive("has_error_bar", has_error_bar);
  archive("settings", settings);
  archive("constant_items", constant_items);
  archive("tally_items", wiring.tally_items);
  archive("counts", wiring.counts);
  archive("sums", wiring.sums);
  archive("pooled", wiring.pooled);
  archive("own", wiring.own);
}

Result archived(Reducer& reducer) {
  Result result{.name = reducer.name, .kind = reducer.kind};
  Archive archive(result);
  reducer.exchange(archive);
  result.add("state_version", {}, std::vector{state_version});
  return result;
}

std::unique_ptr<Reducer> restored(const Result& archive) {
  const ReducerKind* const kind = find_reducer_kind(archive.kind);
  if (kind == nullptr) fail({}, "the state of output '{}' is damaged", archive.name);
  const Field* const version = archive.find("state_version");
  if (version == nullptr || version->count() != state_version) {
    fail(
        {},
        "these shards were written by another release of tombola, whose accumulators differ; merge "
        "them with that release, or run them again");
  }
  // The mean of a condition is counted as a probability is.
  const bool is_count = archive.kind == "mean" && archive.find("variables") == nullptr;
  std::unique_ptr<Reducer> reducer = (is_count ? make_probability : kind->make)(nullptr);
  reducer->name = archive.name;
  reducer->kind = archive.kind;
  Archive reader(archive);
  reducer->exchange(reader);
  return reducer;
}

}  // namespace tombola
