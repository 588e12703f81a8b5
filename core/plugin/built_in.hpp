// Links the built-in plugins' host parts into the program, which saves compiling them on first use.
#pragma once

#include <utility>

#include "core/kernel/setup.hpp"

namespace tombola {

/// By name. The build generates these from the headers in samplers/.
const std::map<std::string, HostParts>& built_in_host_parts();
std::string default_sampler();

/// The fewest doubles that F can be called with; 0 if the function it wraps does not exist.
template <class F, class... Numbers> constexpr std::size_t number_arity() {
  if constexpr (std::is_invocable_v<F, double, Numbers...>) {
    return sizeof...(Numbers) + 1;
  } else if constexpr (sizeof...(Numbers) < 8) {
    return number_arity<F, double, Numbers...>();
  } else {
    return 0;
  }
}

template <class F> void add_host_function(HostParts& parts, const char* name, F /*function*/) {
  if constexpr (number_arity<F>() > 0) {
    parts.functions[name] = [](const Vector* arguments, double* results) {
      [&]<std::size_t... K>(std::index_sequence<K...>) {
        *results = F()(arguments[K][0]...);
      }(std::make_index_sequence<number_arity<F>()>());
    };
  }
}

template <class F> void add_prepare(HostParts& parts, F /*prepare*/) {
  if constexpr (std::is_invocable_v<F, Setup&>) {
    parts.prepare = [](Setup& setup) { setup.keep_state(F()(setup)); };
  }
}

}  // namespace tombola

// A generic lambda is callable only if the name it wraps exists in the plugin's namespace.
#define TOMBOLA_IF_PRESENT(name) [](auto&&... x) -> decltype(name(x...)) { return name(x...); }
#define TOMBOLA_HOST_PARTS(plugin)                                                  \
  namespace tombola::plugins::plugin {                                              \
  inline HostParts host_parts() {                                                   \
    HostParts parts;                                                                \
    add_prepare(parts, TOMBOLA_IF_PRESENT(prepare));                                \
    add_host_function(parts, "quantile", TOMBOLA_IF_PRESENT(quantile));             \
    add_host_function(parts, "upper_quantile", TOMBOLA_IF_PRESENT(upper_quantile)); \
    add_host_function(parts, "draw", TOMBOLA_IF_PRESENT(draw));                     \
    add_host_function(parts, "cdf", TOMBOLA_IF_PRESENT(cdf));                       \
    add_host_function(parts, "survival", TOMBOLA_IF_PRESENT(survival));             \
    add_host_function(parts, "log_tail", TOMBOLA_IF_PRESENT(log_tail));             \
    add_host_function(parts, "from_log_tail", TOMBOLA_IF_PRESENT(from_log_tail));   \
    add_host_function(parts, "logprob", TOMBOLA_IF_PRESENT(logprob));               \
    add_host_function(parts, "logpdf", TOMBOLA_IF_PRESENT(logpdf));                 \
    add_host_function(parts, "shape_of_cv", TOMBOLA_IF_PRESENT(shape_of_cv));       \
    return parts;                                                                   \
  }                                                                                 \
  }
