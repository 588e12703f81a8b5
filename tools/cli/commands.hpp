// The commands. Each returns the exit status, or throws an Error.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tombola {
class Ranks;
}

namespace tombola::cli {

/// All that the command line can say; each command reads its own part.
struct Options {
  std::string file;
  std::vector<std::string> files;
  std::string name;
  std::string kind;
  std::string stage;
  std::string output;
  std::vector<std::string> overrides;
  std::vector<std::string> sweeps;
  std::vector<std::string> calls;
  std::vector<std::string> functions;
  int caller = -1;
  std::string device = "auto";
  int threads = 0;
  std::string checkpoint = "60s";
  std::string shard;
  std::string mpi = "auto";
  std::string start = "0";
  std::string count = "10";
  bool json = false;
  bool quiet = false;
  bool resume = false;
  bool force = false;
  bool log = false;
};

/// It sets `ranks` if it joins other MPI ranks, which the caller must then leave or abort.
int run_command(const Options& options, Ranks& ranks);
int sample_command(const Options& options);
int check_command(const Options& options);
int merge_command(const Options& options);
int show_command(const Options& options);
int export_command(const Options& options);
int report_command(const Options& options);
int list_command(const Options& options);
int help_command(const Options& options);
int doctor_command(const Options& options);
int new_command(const Options& options);
int verify_command(const Options& options);

/// To standard output, and to standard error with a line end.
void print(std::string_view text);
void tell(std::string_view message);
/// Whether both go to a terminal, where a warning that the printout holds need not be told too.
bool prints_to_terminal();
/// An option that is a whole number such as 1e6 or 2^32.
std::uint64_t whole_option(const std::string& option, const std::string& text);

}  // namespace tombola::cli
