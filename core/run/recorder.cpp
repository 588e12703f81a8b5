#include "core/run/recorder.hpp"

#include <algorithm>
#include <cstring>

namespace tombola {

Recorder::Recorder(Plan& plan, const std::vector<NodeId>& nodes, Role role, u64 rows)
    : plan_(&plan), enumerates_(plan.enumerates() && role != Role::pilot) {
  constexpr u64 most_words = 1 << 22;
  u64 total = 1;
  for (const NodeId id : nodes) total += widths_.emplace_back(plan.graph[id].shape.size());
  rows_ = std::clamp<u64>(most_words / total, 1, rows);
  const Program program = recording_program(plan, nodes, role, rows_);
  feed_ = std::make_unique<Feed>(plan, program);
  kernel_ = make_kernel(plan, program);
}

Effort Recorder::compile(const Device& device) {
  engine_ = make_engine(device, kernel_);
  return feed_->compile(device) += engine_->effort;
}

Recording Recorder::record(u64 seed, u64 first, u64 count, const Value& given) {
  feed_->fill(kernel_, seed, first, count, given, [&](u64 done) {
    if (plan_->calls->show_progress) plan_->calls->show_progress(recorded_ + done);
  });
  recorded_ += count;
  Recording recording;
  for (const i64 width : widths_)
    recording.push_back({Shape::matrix(static_cast<i64>(count), width), {}});
  for (u64 done = 0; done < count; done += rows_)
    record_batch(seed, first + done, std::min(rows_, count - done), recording);
  return recording;
}

void Recorder::record_batch(u64 seed, u64 first, u64 count, Recording& recording) {
  const Layout& layout = kernel_.layout;
  const u64 last = first + (count - 1);
  for (const std::size_t table : kernel_.settings_tables) {
    kernel_.arguments.fill(table, {from_bits(first), from_bits(count)});
  }
  engine_->start(seed);
  // Samplers may rely on a block starting at a multiple of the lanes.
  const u64 alignment = enumerates_ ? 1 : std::min<u64>(engine_->block_points, 32);
  const u64 first_point = first / layout.replicates / alignment * alignment;
  engine_->run(first_point, (last / layout.replicates - first_point) / engine_->block_points + 1,
               last);
  std::shared_ptr<Words> words = engine_->host_words();
  if (!words) engine_->merge_into(*(words = std::make_shared<Words>(layout.size())));
  for (std::size_t k = 0; k < widths_.size(); ++k) {
    std::vector<double>& items = recording[k].items;
    const u64 added = count * widths_[k];
    items.resize(items.size() + added);
    std::memcpy(items.data() + (items.size() - added), words->data() + layout.regions[k].pooled + 1,
                added * sizeof(double));
  }
}

}  // namespace tombola
