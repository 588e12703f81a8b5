#include "core/support/files.hpp"

#include <fcntl.h>
#include <iconv.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <random>

#include "core/support/text.hpp"

namespace tombola {
namespace {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

std::string last_error() { return std::generic_category().message(errno); }

bool put(const File& file, std::string_view bytes) {
  return file && std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size() &&
         std::fflush(file.get()) == 0;
}

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    const std::size_t length = first_character(text).second;
    if (length == 0) return false;
    text.remove_prefix(length);
  }
  return true;
}

std::string converted(std::string bytes, const char* encoding, const Path& path) {
  iconv_t const converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    fail_machine("cannot read {}: this system cannot convert {}", path.string(), encoding);
  }
  std::string text(3 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left != 0) {
    fail({}, "{} is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8", path.string());
  }
  text.resize(text.size() - out_left);
  return text;
}

}  // namespace

std::string read_file(const Path& path, std::size_t limit, const Position& position) {
  const auto refuse_size = [&] {
    fail(position, "{} is larger than the limit of {} MB", path.string(), limit >> 20);
  };
  std::error_code unknown;
  if (const auto size = std::filesystem::file_size(path, unknown); !unknown && size > limit) {
    refuse_size();
  }
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) fail(position, "cannot read {}: {}", path.string(), last_error());
  std::string bytes;
  std::string piece(1 << 16, '\0');
  for (std::size_t got = piece.size(); got == piece.size();) {
    got = std::fread(piece.data(), 1, piece.size(), file.get());
    bytes.append(piece, 0, got);
    if (bytes.size() > limit) refuse_size();
  }
  if (std::ferror(file.get()) != 0) {
    fail(position, "cannot read {}: {}", path.string(), last_error());
  }
  return bytes;
}

std::string decoded_text(std::string bytes, const Path& path) {
  if (bytes.starts_with("PK\3\4") || bytes.starts_with("\xd0\xcf\x11\xe0")) {
    fail({}, "{} is a spreadsheet or an archive, not text; save it as CSV", path.string());
  }
  if (bytes.starts_with("\xff\xfe") || (bytes.size() > 1 && bytes[0] != 0 && bytes[1] == 0)) {
    bytes = converted(std::move(bytes), "UTF-16LE", path);
  } else if (bytes.starts_with("\xfe\xff") || (bytes.size() > 1 && bytes[0] == 0)) {
    bytes = converted(std::move(bytes), "UTF-16BE", path);
  } else if (!is_utf8(bytes)) {
    bytes = converted(std::move(bytes), "WINDOWS-1252", path);
  }
  std::string_view rest = bytes;
  while (rest.starts_with("\ufeff")) rest.remove_prefix(3);
  if (rest.ends_with('\x1a')) rest.remove_suffix(1);  // The end-of-file mark of DOS.
  if (rest.find('\0') != std::string_view::npos) fail({}, "{} is not a text file", path.string());

  std::string text;
  text.reserve(rest.size());
  for (std::size_t i = 0; i < rest.size(); ++i) {
    if (rest[i] != '\r') {
      text += rest[i];
    } else if (!rest.substr(i).starts_with("\r\n") && !rest.substr(i).starts_with("\r\r\n")) {
      text += '\n';
    }
  }
  return text;
}

void write_file(const Path& path, std::string_view bytes) {
  const File file(std::fopen(path.c_str(), "wb"));
  if (!put(file, bytes)) fail_machine("cannot write {}: {}", path.string(), last_error());
}

std::string hash_of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string environment(const char* name) {
  const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): never set here.
  return value == nullptr ? "" : value;
}

PendingFile::PendingFile(Path target)
    : target_(std::move(target)),
      path_((target_.has_parent_path() ? target_.parent_path() : ".") /
            fmt::format(".tombola-{:08x}.part", std::random_device()())) {
  constexpr mode_t anyone = 0666;
  if (access("/proc/self/fd", X_OK) == 0)
    descriptor_ = open(path_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, anyone);
  is_named_ = descriptor_ < 0;
  if (is_named_) descriptor_ = open(path_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, anyone);
  check(descriptor_ >= 0);
}

PendingFile::~PendingFile() {
  close(descriptor_);
  if (is_named_) unlink(path_.c_str());
}

void PendingFile::check(bool succeeded) const {
  if (!succeeded) fail_machine("cannot write {}: {}", target_.string(), last_error());
}

void PendingFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    check(written >= 0 || errno == EINTR);
    bytes.remove_prefix(std::max<ssize_t>(written, 0));
  }
  check(fsync(descriptor_) == 0);
}

void PendingFile::publish() {
  if (!is_named_) {
    const std::string self = fmt::format("/proc/self/fd/{}", descriptor_);
    check(linkat(AT_FDCWD, self.c_str(), AT_FDCWD, path_.c_str(), AT_SYMLINK_FOLLOW) == 0);
    is_named_ = true;
  }
  check(std::rename(path_.c_str(), target_.c_str()) == 0);
}

bool PendingFile::publish_as_new(const Path& target) {
  // Creating the name claims it, on file systems without hard links too.
  if (const File claim(std::fopen(target.c_str(), "wbx")); !claim) {
    if (errno == EEXIST) return false;
    fail_machine("cannot write {}: {}", target.string(), last_error());
  }
  target_ = target;
  publish();
  return true;
}

void replace_file(const Path& path, std::string_view bytes) {
  PendingFile file(path);
  file.write(bytes);
  file.publish();
}

TemporaryFolder::TemporaryFolder(const Path& parent) {
  std::string pattern = parent / "tombola-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) {
    fail_machine("cannot make a folder in {}: {}", parent.string(), last_error());
  }
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace tombola
