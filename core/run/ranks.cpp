#include "core/run/ranks.hpp"

#include <chrono>
#include <cstdio>
#include <future>
#include <thread>

#include "core/support/environment.hpp"
#include "core/support/files.hpp"
#include "core/support/text.hpp"

#if defined(TOMBOLA_MPI)
#include <dlfcn.h>
#include <mpi.h>
#endif

namespace tombola {
namespace {

int from_environment(const char* name, int otherwise) {
  return static_cast<int>(read_number(environment(name)).value_or(otherwise));
}

/// How many ranks were started in a way that Open MPI can join. Slurm's srun starts them through
/// PMIx, and also sets its own variables for plain jobs.
int launched_ranks() {
  const int by_slurm =
      environment("PMIX_RANK").empty() ? 1 : from_environment("SLURM_STEP_NUM_TASKS", 1);
  return from_environment("OMPI_COMM_WORLD_SIZE", by_slurm);
}

[[noreturn]] void refuse_to_join(std::string_view why) {
  fail_machine(
      "{}; to divide a run give each rank its own --shard, or use --mpi off to run each alone",
      why);
}

/// Whether there are other ranks to join. This fails if there are some that cannot be joined.
bool has_ranks_to_join(bool insists) {
  // MPI_Init leaves this in the environment, so the rank's place is taken by the calling program.
  if (!insists && environment("OMPI_MCA_ess") == "pmi") return false;
  if (launched_ranks() > 1) return true;
  // MPICH, Intel MPI and MVAPICH use PMI. With -pmi-port, MPICH sets only the last of these.
  for (const char* const size : {"PMI_SIZE", "MV2_COMM_WORLD_SIZE", "MPI_LOCALNRANKS"}) {
    if (from_environment(size, 1) > 1 && environment("OMPI_COMM_WORLD_SIZE").empty()) {
      refuse_to_join(
          "MPICH's launcher or one like it started this process, and tombola can share a run only "
          "under Open MPI, so each rank would repeat the whole run");
    }
  }
  return false;
}

}  // namespace

#if defined(TOMBOLA_MPI)

namespace {

void* symbol(const char* name) {
  // Global, since Open MPI's own plugins look for its symbols.
  static void* const library = dlopen("libmpi.so.40", RTLD_NOW | RTLD_GLOBAL);
  void* const found = library != nullptr ? dlsym(library, name) : nullptr;
  if (found == nullptr)
    fail_machine(
        "this process is one of several MPI ranks, but Open MPI (libmpi.so.40) cannot be loaded");
  return found;
}

MPI_Comm world() { return static_cast<MPI_Comm>(symbol("ompi_mpi_comm_world")); }
MPI_Datatype type(const char* name) { return static_cast<MPI_Datatype>(symbol(name)); }

/// A second MPI_Init in one rank crashes, so the first leaves a mark in the job's own folder, which
/// the launcher removes.
void claim_rank() {
  const Path folder = environment("PMIX_SERVER_TMPDIR");
  if (folder.empty()) return;
  const Path mark = folder / fmt::format("tombola-{}-{}", environment("PMIX_NAMESPACE"),
                                         environment("PMIX_RANK"));
  std::error_code error;
  if (std::filesystem::create_directory(mark, error) || error) return;
  refuse_to_join(
      "this rank has already shared a run, and Open MPI allows one for each mpirun; start mpirun "
      "again for this one");
}

/// MPI_Init never returns if some rank does not call it, as when a script runs tombola on one only.
void end_unless_joined(const std::future<void>& joined) {
  const std::chrono::seconds limit(60 + launched_ranks() / 10);
  if (joined.wait_for(limit) == std::future_status::ready) return;
  const std::string cause = fmt::format(
      "the other MPI ranks have not joined after {} s; use --mpi off to run alone, or --mpi on to "
      "wait without a limit",
      limit.count());
  std::fputs((diagnostic({}, "error", cause) + "\n").c_str(), stderr);
  std::_Exit(static_cast<int>(ExitStatus::machine_failed));
}

}  // namespace

// MPI's default is to end all ranks on an error, so results need no checking.
#define TOMBOLA_MPI_CALL(name) reinterpret_cast<decltype(&(name))>(symbol(#name))

bool Ranks::available() { return true; }

Ranks Ranks::join(bool insists) {
  Ranks ranks;
  if (!has_ranks_to_join(insists)) return ranks;
  claim_rank();
  {
    std::jthread watchdog;
    // Its destructor makes the future ready, which releases the watchdog.
    std::promise<void> joined;
    if (!insists) watchdog = std::jthread(end_unless_joined, joined.get_future());
    int provided = 0;
    TOMBOLA_MPI_CALL(MPI_Init_thread)(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  }
  TOMBOLA_MPI_CALL(MPI_Comm_rank)(world(), &ranks.rank_);
  TOMBOLA_MPI_CALL(MPI_Comm_size)(world(), &ranks.size_);
  MPI_Comm machine = nullptr;
  TOMBOLA_MPI_CALL(MPI_Comm_split_type)(world(), MPI_COMM_TYPE_SHARED, 0,
                                        static_cast<MPI_Info>(symbol("ompi_mpi_info_null")),
                                        &machine);
  TOMBOLA_MPI_CALL(MPI_Comm_rank)(machine, &ranks.local_rank_);
  TOMBOLA_MPI_CALL(MPI_Comm_size)(machine, &ranks.local_size_);
  return ranks;
}

void Ranks::agree_on_greatest(std::span<double> values) const {
  if (size_ == 1) return;
  const std::vector<double> own(values.begin(), values.end());
  TOMBOLA_MPI_CALL(MPI_Allreduce)(own.data(), values.data(), static_cast<int>(values.size()),
                                  type("ompi_mpi_double"),
                                  static_cast<MPI_Op>(symbol("ompi_mpi_op_max")), world());
}

std::string Ranks::agree_on_first(std::string text) const {
  if (size_ == 1) return text;
  std::array from_last{text.empty() ? 0.0 : size_ - rank_};
  agree_on_greatest(from_last);
  if (from_last[0] == 0) return "";
  const int first = size_ - static_cast<int>(from_last[0]);
  u64 length = text.size();
  TOMBOLA_MPI_CALL(MPI_Bcast)(&length, 1, type("ompi_mpi_uint64_t"), first, world());
  text.resize(length);
  TOMBOLA_MPI_CALL(MPI_Bcast)(text.data(), static_cast<int>(length), type("ompi_mpi_char"), first,
                              world());
  return text;
}

void Ranks::merge(Words& words, const Layout& layout) const {
  // Up a binary tree. A layout has at most 2^30 words, so one message holds it.
  const auto count = static_cast<int>(words.size());
  for (int gap = 1; gap < size_; gap *= 2) {
    if (rank_ % (2 * gap) != 0) {
      TOMBOLA_MPI_CALL(MPI_Send)(words.data(), count, type("ompi_mpi_uint64_t"), rank_ - gap, 0,
                                 world());
      return;
    }
    if (rank_ + gap >= size_) continue;
    const Words other(words.size());
    TOMBOLA_MPI_CALL(MPI_Recv)(other.data(), count, type("ompi_mpi_uint64_t"), rank_ + gap, 0,
                               world(), MPI_STATUS_IGNORE);
    layout.merge(words.all(), other.all());
  }
}

void Ranks::leave() const {
  if (size_ > 1) TOMBOLA_MPI_CALL(MPI_Finalize)();
}

void Ranks::abort(int status) const {
  if (size_ > 1) TOMBOLA_MPI_CALL(MPI_Abort)(world(), status);
}

#else

// NOLINTBEGIN(readability-convert-member-functions-to-static): as in the build with MPI.
bool Ranks::available() { return false; }
Ranks Ranks::join(bool insists) {
  if (has_ranks_to_join(insists))
    refuse_to_join("this tombola was built without MPI, so each rank would repeat the whole run");
  return {};
}
void Ranks::agree_on_greatest(std::span<double> /*values*/) const {}
std::string Ranks::agree_on_first(std::string text) const { return text; }
void Ranks::merge(Words& /*words*/, const Layout& /*layout*/) const {}
void Ranks::leave() const {}
void Ranks::abort(int /*status*/) const {}
// NOLINTEND(readability-convert-member-functions-to-static)

#endif

}  // namespace tombola
