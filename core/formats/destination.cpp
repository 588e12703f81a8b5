#include "core/formats/destination.hpp"

#include "core/formats/file.hpp"

namespace tombola {
namespace {

Path journal_of(const Path& results) { return results.string() + ".calls"; }

}  // namespace

Destination::Destination(Path path, std::string stem, bool may_replace_anything)
    : path_(std::move(path)), stem_(std::move(stem)) {
  namespace fs = std::filesystem;
  std::error_code error;
  // Renaming over a link would replace the link, and not the file that it stands for.
  if (fs::is_symlink(path_, error))
    path_ = fs::weakly_canonical(path_.parent_path() / fs::read_symlink(path_));
  const Path target = path_.empty() ? numbered(1) : path_;
  if (!target.has_filename() || (fs::exists(path_, error) && !fs::is_regular_file(path_, error))) {
    fail({}, "{} is not a file; -o takes a name such as results.h5", target.string());
  }
  if (!path_.empty() && fs::exists(path_, error) && !may_replace_anything) {
    const std::optional<std::string> reason = stopped_by_of(path_);
    if (!reason)
      fail({}, "{} exists and is not a tombola results file; use --force to replace it",
           path_.string());
    if (!Outcome{.stopped_by = *reason}.finished()) {
      fail({}, "{} holds an unfinished run; use --resume to continue it, or --force to replace it",
           path_.string());
    }
  }
  if (!path_.empty() && !fs::exists(path_, error) && fs::exists(journal_of(path_), error) &&
      !may_replace_anything)
    fail({},
         "{} holds the calls of an unfinished run; use --resume to continue it, or --force to "
         "start again",
         journal_of(path_).string());
  make_folders_for(target);
  const PendingFile trial(target);
}

Path Destination::numbered(int number) const {
  return Path("results") / fmt::format("{}-{:03}.h5", stem_, number);
}

Path Destination::reserve_journal() {
  for (int number = 1; path_.empty(); ++number) {
    const Path name = numbered(number);
    if (!exists(name) && PendingFile(journal_of(name)).publish_as_new(journal_of(name)))
      path_ = name;
  }
  return journal_of(path_);
}

void Destination::save(std::span<const Outcome> outcomes, bool more_to_come) {
  PendingFile file(path_.empty() ? numbered(1) : path_);
  file.write(results_image(outcomes, more_to_come));
  if (!path_.empty()) return file.publish();
  int number = 1;
  while (exists(journal_of(numbered(number))) || !file.publish_as_new(numbered(number))) ++number;
  path_ = numbered(number);
}

}  // namespace tombola
