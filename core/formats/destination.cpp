#include "core/formats/destination.hpp"

#include "core/formats/file.hpp"

namespace tombola {
namespace {

Path unsaved_journal_of(const Path& results) { return results.string() + ".calls.new"; }

/// Renaming over a link would replace the link, and not the file that it stands for.
Path behind_link(const Path& path) {
  namespace fs = std::filesystem;
  std::error_code unknown;
  return fs::is_symlink(path, unknown)
             ? fs::weakly_canonical(path.parent_path() / fs::read_symlink(path))
             : path;
}

}  // namespace

Path journal_of(const Path& results) { return results.string() + ".calls"; }

bool has_unsaved_journal(const Path& results) {
  std::error_code unknown;
  return exists(unsaved_journal_of(behind_link(results)), unknown);
}

Destination::Destination(const Path& path, std::string stem, bool may_replace_anything)
    : path_(behind_link(path)), stem_(std::move(stem)) {
  namespace fs = std::filesystem;
  std::error_code error;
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
  if (!path_.empty() && has_unsaved_journal(path_) && !may_replace_anything)
    fail({},
         "{} holds the calls of an unfinished run; use --resume to continue it, or --force to "
         "start again",
         unsaved_journal_of(path_).string());
  make_folders_for(target);
  const PendingFile trial(target);
}

Path Destination::numbered(int number) const {
  return Path("results") / fmt::format("{}-{:03}.h5", stem_, number);
}

Path Destination::open_journal(bool resumes) {
  for (int number = 1; path_.empty(); ++number) {
    const Path journal = unsaved_journal_of(numbered(number));
    if (!exists(numbered(number)) && PendingFile(journal).publish_as_new(journal))
      path_ = numbered(number);
  }
  if (resumes && has_unsaved_journal(path_)) return unsaved_journal_of(path_);
  if (resumes && exists(path_)) return journal_of(path_);
  replace_file(unsaved_journal_of(path_), "");
  return unsaved_journal_of(path_);
}

void Destination::save(std::span<const Outcome> outcomes, bool more_to_come) {
  PendingFile file(path_.empty() ? numbered(1) : path_);
  file.write(results_image(outcomes, more_to_come));
  if (!path_.empty()) return file.publish();
  int number = 1;
  while (has_unsaved_journal(numbered(number)) || !file.publish_as_new(numbered(number))) ++number;
  path_ = numbered(number);
}

}  // namespace tombola
