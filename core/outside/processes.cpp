#include "core/outside/processes.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "core/support/stopwatch.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

constexpr std::size_t kept_errors = 4096;

void check_system(bool succeeded) {
  if (!succeeded)
    fail_machine("could not be started: {}; try fewer workers",
                 std::generic_category().message(errno));
}

using OpenFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// A file and not a pipe, so that a program may read its input late, or not at all.
OpenFile file_holding(std::string_view text) {
  OpenFile file(std::tmpfile(), std::fclose);
  check_system(file && fcntl(fileno(file.get()), F_SETFD, FD_CLOEXEC) == 0 &&
               std::fwrite(text.data(), 1, text.size(), file.get()) == text.size() &&
               std::fseek(file.get(), 0, SEEK_SET) == 0);
  return file;
}

/// Returns the process, and sets `error` if the program could not be run. A fork would copy the
/// page tables of a large process, and posix_spawn cannot make a child die with its parent.
// NOLINTBEGIN(*vfork, *Vfork, *unsafe-functions): on Linux, the child of vfork may make any system call.
pid_t spawn(char* const* words, const char* folder, std::array<int, 3> streams,
            volatile int& error) {
  const pid_t child = vfork();
  if (child != 0) return child;
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (int k = 0; k < 3; ++k) dup2(streams[k], k);
  if (chdir(folder) == 0) execvp(words[0], words);
  error = errno;
  _exit(127);
}
// NOLINTEND(*vfork, *Vfork, *unsafe-functions)

}  // namespace

class Processes::Child {
 public:
  explicit Child(Invocation invocation)
      : ending{.worker = invocation.worker},
        timeout_(invocation.timeout),
        most_output_(invocation.most_output) {
    std::vector<char*> words;
    for (std::string& word : invocation.command) words.push_back(word.data());
    words.push_back(nullptr);
    const OpenFile input = file_holding(invocation.input);
    volatile int error = 0;
    id_ = spawn(words.data(), invocation.folder.c_str(),
                {fileno(input.get()), fileno(output_.writing.get()), fileno(errors_.writing.get())},
                error);
    check_system(id_ > 0);
    output_.writing.reset();
    errors_.writing.reset();
    if (error == 0) return;
    ending.problem = "could not be started: " + std::generic_category().message(error);
    if (error == ENOENT && !std::strchr(words[0], '/') &&
        exists(Path(invocation.folder) / words[0]))
      ending.problem +=
          "; for a program in the experiment's folder, write ./" + printable(words[0]);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    kill(-id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }

  void add_pipes(std::vector<pollfd>& pipes) const {
    for (const Pipe* const pipe : {&output_, &errors_}) {
      if (pipe->reading) pipes.push_back({fileno(pipe->reading.get()), POLLIN, 0});
    }
  }

  bool has_ended() {
    siginfo_t how{};
    // It stays a zombie, so that no other process can take its group's number before the kill.
    if (waitid(P_PID, id_, &how, WEXITED | WNOHANG | WNOWAIT) != 0)
      ending.problem = "could not be waited for: " + std::generic_category().message(errno);
    output_.drain(ending.output);
    errors_.drain(ending.errors);
    ending.errors.erase(0, ending.errors.size() - std::min(ending.errors.size(), kept_errors));
    ending.seconds = clock_.seconds();
    if (ending.problem.empty()) ending.problem = problem(how);
    return how.si_pid != 0 || !ending.problem.empty();
  }

  Ending ending;

 private:
  struct Pipe {
    Pipe() {
      std::array<int, 2> ends{};
      check_system(pipe2(ends.data(), O_CLOEXEC) == 0);
      fcntl(ends[0], F_SETFL, O_NONBLOCK);
      reading.reset(fdopen(ends[0], "r"));
      writing.reset(fdopen(ends[1], "w"));
    }

    /// Takes what has arrived, or about a megabyte of it.
    void drain(std::string& text) {
      std::array<char, 1 << 16> buffer;
      for (int k = 0; k < 16 && reading; ++k) {
        const ssize_t count = read(fileno(reading.get()), buffer.data(), buffer.size());
        if (count == 0) reading.reset();
        if (count <= 0) return;
        text.append(buffer.data(), count);
      }
    }

    OpenFile reading{nullptr, std::fclose};
    OpenFile writing{nullptr, std::fclose};
  };

  std::string problem(const siginfo_t& how) const {
    if (ending.output.size() > most_output_)
      return fmt::format("wrote over {} MB, far more than its results can take",
                         most_output_ >> 20);
    if (how.si_pid == 0)
      return ending.seconds > timeout_ ? fmt::format("ran past its timeout of {:g} s", timeout_)
                                       : "";
    if (how.si_code != CLD_EXITED) {
      // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc's is for each thread.
      return fmt::format("was killed by signal {} ({})", how.si_status, strsignal(how.si_status));
    }
    return how.si_status == 0 ? "" : fmt::format("ended with status {}", how.si_status);
  }

  double timeout_;
  std::size_t most_output_;
  Pipe output_;
  Pipe errors_;
  pid_t id_ = 0;
  Stopwatch clock_;
};

Processes::Processes() = default;
Processes::~Processes() = default;

void Processes::start(Invocation invocation) {
  const std::size_t worker = invocation.worker;
  try {
    children_.emplace_back(std::move(invocation));
  } catch (const Error& error) {
    unstarted_.push_back({worker, error.cause()});
  }
}

std::vector<Ending> Processes::collect() {
  constexpr int milliseconds = 2;
  std::vector<pollfd> pipes;
  for (const Child& child : children_) child.add_pipes(pipes);
  poll(pipes.data(), pipes.size(), milliseconds);
  std::vector<Ending> endings = std::exchange(unstarted_, {});
  for (auto child = children_.begin(); child != children_.end();) {
    const bool has_ended = child->has_ended();
    if (has_ended) endings.push_back(std::move(child->ending));
    child = has_ended ? children_.erase(child) : std::next(child);
  }
  return endings;
}

void Processes::kill_all() {
  children_.clear();
  unstarted_.clear();
}

}  // namespace tombola
