#include "core/run/ranks.hpp"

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

/// Slurm's srun starts ranks through PMIx, and also sets its own variables for plain jobs.
bool is_one_of_several() {
  return from_environment("OMPI_COMM_WORLD_SIZE", 1) > 1 ||
         (!environment("PMIX_RANK").empty() && from_environment("SLURM_STEP_NUM_TASKS", 1) > 1);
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

}  // namespace

// MPI's default is to end all ranks on an error, so results need no checking.
#define TOMBOLA_MPI_CALL(name) reinterpret_cast<decltype(&(name))>(symbol(#name))

bool Ranks::available() { return true; }

Ranks Ranks::join() {
  Ranks ranks;
  if (!is_one_of_several()) return ranks;
  int provided = 0;
  TOMBOLA_MPI_CALL(MPI_Init_thread)(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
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
Ranks Ranks::join() {
  if (is_one_of_several())
    fail_machine(
        "this tombola was built without MPI, so each rank would repeat the whole run; use --shard");
  return {};
}
void Ranks::agree_on_greatest(std::span<double> /*values*/) const {}
void Ranks::merge(Words& /*words*/, const Layout& /*layout*/) const {}
void Ranks::leave() const {}
void Ranks::abort(int /*status*/) const {}
// NOLINTEND(readability-convert-member-functions-to-static)

#endif

}  // namespace tombola
