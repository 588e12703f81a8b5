#include "core/accumulate/packed_words.hpp"

#include <algorithm>

namespace tombola {
namespace {

/// A token is a number in LEB128. Its low two bits are its kind, and the rest its value.
enum class Token : u64 {
  /// The value is the word.
  small_word,
  /// So many words have no bit set, or every bit.
  zeros,
  ones,
  /// A word follows in eight bytes. If the value is 1, the next word is its complement, as in a
  /// quantile's bin that holds one value.
  large_word,
};

constexpr u64 all_ones = ~u64{0};
constexpr u64 least_large_word = u64{1} << 54;

class TokenWriter {
 public:
  explicit TokenWriter(std::vector<u64>& code) : code_(&code) {}

  void token(Token kind, u64 value) {
    u64 rest = value << 2 | static_cast<u64>(kind);
    for (; rest >= 128; rest >>= 7) byte(rest | 128);
    byte(rest);
  }
  void word(u64 x) {
    for (int shift = 0; shift < 64; shift += 8) byte(x >> shift);
  }

 private:
  void byte(u64 x) {
    if (bytes_ % 8 == 0) code_->push_back(0);
    code_->back() |= (x & 255) << (8 * (bytes_++ % 8));
  }

  std::vector<u64>* code_;
  u64 bytes_ = 0;
};

class TokenReader {
 public:
  explicit TokenReader(std::span<const u64> code) : code_(code) {}

  std::pair<Token, u64> token() {
    u64 number = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const u64 next = byte();
      number |= (next & 127) << shift;
      if (next < 128) break;
    }
    return {static_cast<Token>(number & 3), number >> 2};
  }
  u64 word() {
    u64 x = 0;
    for (int shift = 0; shift < 64; shift += 8) x |= byte() << shift;
    return x;
  }
  bool overran() const { return bytes_ > 8 * code_.size(); }

 private:
  u64 byte() {
    const u64 at = bytes_++;
    return overran() ? 0 : (code_[at / 8] >> (8 * (at % 8))) & 255;
  }

  std::span<const u64> code_;
  u64 bytes_ = 0;
};

/// Calls `fill(first, count, word)` for each run of equal words that are not zero. Returns whether
/// the code is sound.
template <class F> bool decode(std::span<const u64> code, F fill) {
  const u64 size = code[0];
  TokenReader reader(code.subspan(1));
  u64 at = 0;
  const auto take = [&](u64 count, u64 word) {
    if (reader.overran() || count > size - at) return false;
    if (word != 0) fill(at, count, word);
    at += count;
    return true;
  };
  bool sound = true;
  while (sound && at < size) {
    const auto [kind, value] = reader.token();
    if (kind == Token::small_word) {
      sound = take(1, value);
    } else if (kind == Token::large_word) {
      const u64 word = reader.word();
      sound = take(1, word) && (value == 0 || take(1, ~word));
    } else {
      sound = take(value, kind == Token::ones ? all_ones : 0);
    }
  }
  return sound;
}

}  // namespace

PackedWords::PackedWords(std::span<const u64> words) : code_{words.size()} {
  TokenWriter writer(code_);
  const u64* const end = words.data() + words.size();
  for (const u64* at = words.data(); at < end;) {
    const u64* const first = at;
    const u64 word = *at++;
    if (word == 0 || word == all_ones) {
      while (at < end && *at == word) ++at;
      writer.token(word == 0 ? Token::zeros : Token::ones, at - first);
    } else if (word < least_large_word) {
      writer.token(Token::small_word, word);
    } else {
      const bool is_paired = at < end && *at == ~word;
      writer.token(Token::large_word, is_paired ? 1 : 0);
      writer.word(word);
      if (is_paired) ++at;
    }
  }
}

std::optional<PackedWords> PackedWords::from_code(std::vector<u64> code) {
  if (code.empty() || !decode(code, [](u64 /*first*/, u64 /*count*/, u64 /*word*/) {}))
    return std::nullopt;
  PackedWords packed;
  packed.code_ = std::move(code);
  return packed;
}

void PackedWords::unpack(std::span<u64> words) const {
  decode(code_, [&](u64 first, u64 count, u64 word) { std::fill_n(&words[first], count, word); });
}

}  // namespace tombola
