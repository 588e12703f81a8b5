// A batch is its heading, its rows of doubles, and the hash of both.
#include "core/outside/journal.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/support/hash.hpp"

namespace tombola {
namespace {

constexpr std::size_t hash_length = 32;

struct BatchHeading {
  std::array<char, 8> format{'t', 'o', 'm', 'b', 'o', 'l', 'a', '1'};
  std::array<char, hash_length> model{};
  u32 argument_width = 0;
  u32 width = 0;
  u64 bytes = 0;
};

std::string batch_bytes(const std::string& model, const KnownPoints& points,
                        std::span<const double> rows) {
  BatchHeading heading{.argument_width = static_cast<u32>(points.argument_width()),
                       .width = static_cast<u32>(points.width()),
                       .bytes = rows.size_bytes()};
  std::ranges::copy(model, heading.model.begin());
  std::string bytes(reinterpret_cast<const char*>(&heading), sizeof(heading));
  bytes.reserve(sizeof(heading) + heading.bytes + hash_length);
  bytes.append(reinterpret_cast<const char*>(rows.data()), heading.bytes);
  bytes += hash_of(bytes);
  return bytes;
}

/// Returns the length of the batch that `bytes` start with, or 0 if it is not whole.
std::size_t read_batch(std::string_view bytes, PointsByModel& points) {
  BatchHeading heading;
  if (bytes.size() < sizeof(heading)) return 0;
  std::memcpy(&heading, bytes.data(), sizeof(heading));
  const std::size_t end = sizeof(heading) + std::min<u64>(heading.bytes, bytes.size());
  if (end > bytes.size() || bytes.substr(end, hash_length) != hash_of(bytes.substr(0, end)))
    return 0;
  KnownPoints& own =
      points.try_emplace({heading.model.data(), hash_length}, heading.argument_width, heading.width)
          .first->second;
  std::vector<double> rows(heading.bytes / sizeof(double));
  std::ranges::copy(bytes.substr(sizeof(heading), heading.bytes),
                    reinterpret_cast<char*>(rows.data()));
  own.restore(rows);
  return end + hash_length;
}

}  // namespace

Journal::Journal(Path path, PointsByModel& points) : path_(std::move(path)) {
  open();
  const std::string bytes = read_file(path_, SIZE_MAX / 2);
  std::size_t whole = 0;
  while (const std::size_t length = read_batch(std::string_view(bytes).substr(whole), points))
    whole += length;
  std::filesystem::resize_file(path_, whole);
}

Journal::~Journal() {
  std::error_code unknown;
  if (is_empty()) std::filesystem::remove(path_, unknown);
}

bool Journal::is_empty() const {
  std::error_code unknown;
  return std::filesystem::is_empty(path_, unknown);
}

void Journal::open() {
  file_ = std::ofstream(path_, std::ios::binary | std::ios::app);
  if (!file_)
    fail_machine("cannot write {}: {}", path_.string(), std::generic_category().message(errno));
}

void Journal::append(const std::string& model, const KnownPoints& points,
                     std::span<const double> rows) {
  if (!(file_ << batch_bytes(model, points, rows) << std::flush))
    fail_machine("cannot write {}: {}", path_.string(), std::generic_category().message(errno));
}

void Journal::move_to(const Path& path) {
  std::filesystem::rename(path_, path);
  path_ = path;
}

void Journal::rewrite(PointsByModel& points) {
  std::string bytes;
  for (auto& [model, own] : points) bytes += batch_bytes(model, own, own.rows_from(0));
  replace_file(path_, bytes);
  open();
}

}  // namespace tombola
