// The manual in two more forms, which docs/ keeps copies of.
#pragma once

#include "core/app/manual.hpp"

namespace tombola::cli {

/// In Markdown.
std::string reference_page(const std::vector<ManualEntry>& manual);
/// A JSON Schema of experiment files, for editors.
std::string experiment_schema(const std::vector<ManualEntry>& manual);

}  // namespace tombola::cli
