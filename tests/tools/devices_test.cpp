// Choosing a device, with mocks for the driver and NVRTC.
#include "core/app/device_choice.hpp"
#include "tests/tools/command.hpp"
#include "tests/tools/mock_gpu.hpp"

namespace tombola::test {
namespace {

class MockGpu : public Command {
 protected:
  void SetUp() override {
    if (!build_mock_gpu(shell_)) GTEST_SKIP() << "this tombola was built without CUDA";
    shell_.write("long.yaml", long_looking_experiment);
  }
  int with(const std::string& settings, const std::string& arguments) {
    return shell_(fmt::format("{} {} tombola {}", mock_gpu_variables, settings, arguments));
  }
  /// The kind of device that a run took.
  std::string kind_for(const std::string& settings, const std::string& arguments) {
    EXPECT_EQ(with(settings, "run --json " + arguments), 0) << shell_.err;
    return json()["device"].get<std::string>().substr(0, 3);
  }
};

TEST_F(MockGpu, AutoGoesOnWithTheCpuAndSaysWhyWhileGpuFails) {
  ASSERT_EQ(shell_("tombola run long.yaml --device cpu --json"), 0);
  const nlohmann::json on_cpu = json()["outputs"];
  for (const auto& [settings, why] :
       {std::pair("MOCK_BUSY=1", "busy"),
        {"MOCK_ALLOCATE=2", "out of memory"},
        {"MOCK_LAUNCH=2", "out of memory"},
        {"MOCK_ARCHITECTURE=61", "too old: its compute capability is 6.1"},
        {"MOCK_ARCHITECTURE=70", "too old for NVRTC 12.99"},
        {"MOCK_ARCHITECTURE=120", "too new for NVRTC 12.99"},
        {"MOCK_DRIVER=11080", "driver is too old: it supports CUDA 11.8"},
        {"MOCK_NVRTC=13", "driver is too old for NVRTC 13.99: it supports CUDA 12.4"},
        {"MOCK_NVRTC=11", "NVRTC 11.99 is too old"},
        {"MOCK_INIT=803", "driver mismatch"},
        {"MOCK_INIT=999", "driver does not start"}}) {
    SCOPED_TRACE(settings);
    const auto warns = testing::AllOf(HasSubstr("warning: running on the CPU"), HasSubstr(why));
    ASSERT_EQ(with(settings, "run long.yaml --threads 1 --json"), 0) << shell_.err;
    EXPECT_THAT(shell_.err, warns);
    EXPECT_EQ(json()["device"], "cpu");
    EXPECT_EQ(json()["outputs"], on_cpu);
    EXPECT_EQ(with(settings, "run a.yaml --device gpu"), 1);
    EXPECT_THAT(shell_.err, HasSubstr(why));
    with(settings, "doctor");
    EXPECT_THAT(shell_.out, HasSubstr(why));
  }
}

TEST_F(MockGpu, AMachineWithoutOneGetsNoWarning) {
  EXPECT_EQ(with("MOCK_INIT=100", "run long.yaml --threads 1"), 0);
  EXPECT_THAT(shell_.err, testing::Not(HasSubstr("CPU")));
}

TEST_F(MockGpu, AutoPassesOverABusyGpuToAFreeOne) {
  ASSERT_EQ(with("MOCK_GPUS=2 MOCK_BUSY=1", "run long.yaml --threads 1 --json"), 0) << shell_.err;
  EXPECT_EQ(json()["device"], "gpu:1");
  EXPECT_EQ(with("MOCK_GPUS=2 MOCK_BUSY=1", "run a.yaml --device gpu:0"), 1);
}

TEST_F(MockGpu, ARunThatFellBackResumesOnTheCpu) {
  ASSERT_EQ(with("MOCK_BUSY=1", "run long.yaml --threads 1 -o r.h5"), 0);
  ASSERT_EQ(with("", "run long.yaml --threads 1 -o r.h5 --resume --json"), 0) << shell_.err;
  EXPECT_EQ(json()["device"], "cpu");
}

TEST_F(MockGpu, ASmallRunNeverStartsTheDriver) {
  for (const std::string arguments :
       {"run a.yaml", "run a.yaml --sweep k=1,2", "sample long.yaml"}) {
    EXPECT_EQ(with("MOCK_INIT=999", arguments), 0);
    EXPECT_THAT(shell_.err, testing::Not(HasSubstr("CPU")));
  }
}

TEST_F(MockGpu, AllThePointsOfASweepCount) {
  ASSERT_EQ(with("", "run a.yaml --threads 1 --sweep samples=1024,2^36 -o r.h5"), 0) << shell_.err;
  ASSERT_EQ(shell_("tombola show --json r.h5"), 0);
  EXPECT_THAT(shell_.out, HasSubstr("gpu:0"));
}

TEST_F(MockGpu, AnErrorTargetMovesToTheGpuOnlyIfItIsFar) {
  const std::string rest = "\nsamples: 2^36\ninputs:\n  x: uniform()\noutputs:\n  m: mean(x)\n";
  shell_.write("near.yaml", "stop:\n  error: 1e-3" + rest);
  shell_.write("far.yaml", "stop:\n  error: 1e-9" + rest);
  EXPECT_EQ(kind_for("", "near.yaml --threads 1"), "cpu");
  EXPECT_EQ(kind_for("", "far.yaml --threads 1"), "gpu");
}

TEST_F(MockGpu, ShardsAndResumesAgreeWhateverTheirThreads) {
  EXPECT_EQ(kind_for("", "a.yaml --set samples=2^36 --shard 0/2 --threads 1"), "gpu");
  EXPECT_EQ(kind_for("", "a.yaml --set samples=2^36 --shard 1/2 --threads 1000"), "gpu");
  ASSERT_EQ(kind_for("", "a.yaml --device gpu -o r.h5"), "gpu");
  EXPECT_EQ(kind_for("", "a.yaml --resume -o r.h5 --set samples=2048"), "gpu");
}

TEST(DeviceChoice, WeighsThreadsParallelismAndTimeLimits) {
  const auto takes_gpu = [](Workload work, int threads) {
    return gpu_is_sooner({&work, 1}, threads);
  };
  EXPECT_TRUE(takes_gpu({1e9, 100, 8192}, 1));
  EXPECT_FALSE(takes_gpu({1e9, 100, 8192}, 64));
  EXPECT_FALSE(takes_gpu({64, 1e10, 32}, 4)) << "two warps leave a GPU idle";
  EXPECT_FALSE(takes_gpu({1e19, 100, 8192, 1}, 4));
  EXPECT_TRUE(takes_gpu({1e19, 100, 8192, 60}, 4));
}

TEST_F(MockGpu, CudaHomeWinsOverANewerNvrtcOfTheSystem) {
  ASSERT_EQ(shell_("cp driver/libcuda.so.1 driver/libnvrtc.so.13"), 0);
  with("MOCK_INIT=100", "doctor");
  EXPECT_THAT(shell_.out, HasSubstr("toolkit/lib64/libnvrtc.so.12"));
}

TEST_F(MockGpu, AnNvrtcFromPipOrCondaWinsOverOneThatTheDriverCannotUse) {
  ASSERT_EQ(shell_("cp driver/libcuda.so.1 driver/libnvrtc.so.13"), 0);
  const std::string doctor = "doctor | grep ^nvrtc";
  const std::string bare = "MOCK_INIT=100 CUDA_HOME= CUDA_PATH= VIRTUAL_ENV= CONDA_PREFIX= ";
  with(bare, doctor);
  if (shell_.out.find("libnvrtc.so.12") != std::string::npos)
    GTEST_SKIP() << "this machine has an NVRTC of CUDA 12, which comes first";
  for (const auto& [variable, folder] :
       {std::pair("VIRTUAL_ENV", "lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib"),
        {"CONDA_PREFIX", "targets/x86_64-linux/lib"}}) {
    ASSERT_EQ(shell_(fmt::format("mkdir -p env/{0} && cp toolkit/lib64/* env/{0}", folder)), 0);
    with(bare + variable + "=$PWD/env", doctor);
    EXPECT_THAT(shell_.out, HasSubstr(fmt::format("env/{}/libnvrtc.so.12", folder)));
    shell_("rm -r env");
  }
}

}  // namespace
}  // namespace tombola::test
