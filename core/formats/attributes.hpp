// A run's attributes in a results file.
#pragma once

#include "core/support/hdf5.hpp"

namespace tombola {

/// Calls `use(name, member)` for each attribute of a run.
template <class O, class F> void for_each_attribute(O& outcome, F use) {
  use("version", outcome.version);
  use("title", outcome.title);
  use("seed", outcome.seed);
  use("sampler", outcome.sampler);
  use("samples", outcome.samples);
  use("replicates", outcome.replicates);
  use("cases", outcome.cases);
  use("device", outcome.device);
  use("machine", outcome.machine);
  use("stopped_by", outcome.stopped_by);
  use("compile_seconds", outcome.compile_seconds);
  use("run_seconds", outcome.run_seconds);
}

inline auto writer_to(hid_t object) {
  return
      [object](const char* name, const auto& value) { hdf5::set_attribute(object, name, value); };
}
inline auto reader_from(hid_t object) {
  return
      [object]<class T>(const char* name, T& value) { value = hdf5::attribute<T>(object, name); };
}

}  // namespace tombola
