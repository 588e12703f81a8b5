// The one list of reducers.
#pragma once

#include "core/config/experiment.hpp"
#include "core/outputs/reducer.hpp"

namespace tombola {

/// Without a request, a blank one for an archive to fill.
using MakeReducer = std::unique_ptr<Reducer>(const Request*);

template <class Kind> std::unique_ptr<Reducer> make(const Request* request) {
  return request != nullptr ? std::make_unique<Kind>(*request) : std::make_unique<Kind>();
}

MakeReducer make_mean, make_spread, make_correlation, make_probability, make_pvalue, make_quantile,
    make_extreme, make_top, make_histogram, make_sensitivity, make_keep;

std::unique_ptr<Reducer> probability_of(const Request& request, const Term& condition);

struct ReducerKind {
  std::string_view name;
  /// Without where=, which all take.
  std::string_view parameters;
  std::string_view summary;
  MakeReducer* make;

  std::string signature() const;
};

std::span<const ReducerKind> reducer_kinds();
const ReducerKind* find_reducer_kind(std::string_view name);
std::unique_ptr<Reducer> make_reducer(Plan& plan, Lowering& lowering, const Entry& output);

}  // namespace tombola
