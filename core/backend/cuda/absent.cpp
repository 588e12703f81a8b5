// What a build without CUDA has in place of the CUDA backend.
#include "core/backend/cuda/cuda.hpp"

namespace tombola {
namespace {

constexpr std::string_view absence = "this tombola was built without CUDA";

}  // namespace

GpuSurvey survey_gpus() { return {{}, std::string(absence), true}; }
void open_gpu(int /*gpu*/) { fail_machine("{}", absence); }
std::optional<std::string> nvrtc_version() { return std::nullopt; }
std::string_view how_to_get_nvrtc() { return "build tombola again, with a CUDA toolkit"; }
std::string nvrtc_file() { return ""; }
std::optional<std::string> driver_version() { return std::nullopt; }
std::unique_ptr<Engine> make_gpu_engine(int /*gpu*/, const Kernel& /*kernel*/) {
  fail_machine("{}", absence);
}
std::pair<std::string, Effort> compile_for_gpu(const Unit& /*unit*/, const GpuTarget& /*target*/) {
  fail_machine("{}", absence);
}

}  // namespace tombola
