// A run's words in the compact form that checkpoints and results files hold.
#pragma once

#include <optional>

#include "core/accumulate/layout.hpp"

namespace tombola {

/// Most words are zero or small, so they are coded as a stream of variable-length tokens.
class PackedWords {
 public:
  explicit PackedWords(std::span<const u64> words);
  /// Nothing if the code is damaged.
  static std::optional<PackedWords> from_code(std::vector<u64> code);

  /// How many words there are when unpacked.
  u64 size() const { return code_[0]; }
  /// The size, and then the tokens, eight bytes to a word from the lowest.
  const std::vector<u64>& code() const { return code_; }
  /// `words` must be zeros, and as many as were packed.
  void unpack(std::span<u64> words) const;

 private:
  PackedWords() = default;

  std::vector<u64> code_;
};

}  // namespace tombola
