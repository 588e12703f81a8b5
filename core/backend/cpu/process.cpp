#include "core/backend/cpu/process.hpp"

// Boost does not detect glibc's vfork. A fork would copy the page tables of a large process, and is
// not safe with some of MPI's network drivers.
#define BOOST_POSIX_HAS_VFORK 1

#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/env.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/group.hpp>
#include <boost/process/io.hpp>
#include <boost/process/posix.hpp>
#include <thread>

#include "core/support/signals.hpp"

namespace tombola {

ProcessResult run_process(const std::vector<std::string>& command, const Path& folder) {
  namespace process = boost::process;
  const Path log = folder / "log";
  write_file(log, "");
  try {
    // In a process group of its own, it gets no Ctrl-C from the terminal. Destroying the group
    // kills it together with its children.
    process::group group;
    process::child child(
        process::exe = command[0], process::args = std::vector(command.begin() + 1, command.end()),
        process::env["TMPDIR"] = folder.string(),
        process::std_in<process::null, (process::std_out & process::std_err)> log.string(),
        process::posix::use_vfork, group);
    for (bool running = true; running; running = child.running()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      throw_if_interrupted();
    }
    // What it leaves running on purpose, such as a compiler cache's server, may stay.
    group.detach();
    return {child.native_exit_code() == 0, read_file(log, 1 << 30)};
  } catch (const process::process_error& error) {
    fail_machine("cannot run {}: {}", command[0], error.code().message());
  }
}

}  // namespace tombola
