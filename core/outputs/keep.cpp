// keep. The kernel only counts; since a sample is a function of its number, the values themselves
// are computed again afterwards, in order.
#include <algorithm>
#include <cmath>

#include "core/outputs/archive.hpp"
#include "core/outputs/catalogue.hpp"
#include "core/outputs/kernel.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

constexpr double most_kept_bytes = 1e9;

class Keep : public Reducer {
 public:
  Keep() = default;
  explicit Keep(const Request& request) {
    Graph& graph = request.graph();
    x_ = gather_items(request, {request.values("x")})[0];
    if (graph[wiring.condition].shape.rank != 0) {
      fail(request.arguments["where"].position,
           "keep stores whole samples, so where= must be a single condition");
    }
    const double most = std::floor(most_kept_bytes / 8 / static_cast<double>(item_count()));
    const Formula* const limit = request.arguments.find("limit");
    limit_ = limit != nullptr ? request.lowering.whole_number(*limit, "limit", 1, 0x1p53)
                              : std::lround(std::min(1e6, most));
    if (static_cast<double>(limit_) > most) {
      fail(request.arguments.position("limit"), "keep stores 1 GB at most, which here is {}",
           counted(std::lround(most), "sample"));
    }
    const NodeId greatest = shape.rank == 0 ? x_ : graph.reduce("maximum", graph.flatten(x_));
    wiring.arguments = {graph.map("==", {greatest, greatest})};
    wiring.items = {};
    wiring.tally_items = 1;
    wire_hits(1);
  }

 private:
  u64 used(const Evidence& evidence, i64 /*item*/) const override {
    return std::min(limit_, evidence.count(0, outputs::used_count));
  }

  void exchange(Archive& archive) override {
    Reducer::exchange(archive);
    archive("limit", limit_);
  }

  void estimate(const Evidence& evidence, Result& result) const override {
    if (!evidence.shards.empty()) {
      Field& all = result.fields.emplace_back((*evidence.shards[0])["values"]);
      for (const Result* const shard : std::span(evidence.shards).subspan(1)) {
        const Field& more = (*shard)["values"];
        all.append_rows(more, 0,
                        std::min(more.dimensions.at(0).size, limit_ - all.dimensions.at(0).size));
      }
    }
    if (!evidence.replay) return;
    const auto width = static_cast<u64>(item_count());
    const u64 wanted = used(evidence, 0) * width;
    std::vector<double> values;
    const u64 batch = std::clamp<u64>((1 << 20) / width, 1, std::max<u64>(limit_, 1 << 16));
    for (u64 done = 0; done < evidence.samples && values.size() < wanted; done += batch) {
      const u64 count = std::min(batch, evidence.samples - done);
      const Recording rows =
          evidence.replay({x_, wiring.condition}, evidence.first_sample + done, count);
      for (u64 i = 0; i < count && values.size() < wanted; ++i) {
        const std::span row(&rows[0].items[i * width], width);
        if (rows[1].items[i] != 1 ||
            std::ranges::any_of(row, [](double v) { return std::isnan(v); }))
          continue;
        values.insert(values.end(), row.begin(), row.end());
      }
    }
    Dimensions dimensions = item_dimensions();
    dimensions.insert(dimensions.begin(), {"kept", values.size() / width});
    result.add("values", dimensions, std::move(values));
  }

  NodeId x_ = -1;
  u64 limit_ = 0;
};

}  // namespace

std::unique_ptr<Reducer> make_keep(const Request* request) { return make<Keep>(request); }

}  // namespace tombola
