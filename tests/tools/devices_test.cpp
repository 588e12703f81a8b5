// Choosing a device on machines whose GPU cannot be used, with mocks for the driver and NVRTC.
#include "tests/tools/command.hpp"
#include "tests/tools/mock_gpu.hpp"

namespace tombola::test {
namespace {

class MockGpu : public Command {
 protected:
  void SetUp() override {
    if (!build_mock_gpu(shell_)) GTEST_SKIP() << "this tombola was built without CUDA";
  }
  int with(const std::string& settings, const std::string& arguments) {
    return shell_(fmt::format("{} {} tombola {}", mock_gpu_variables, settings, arguments));
  }
};

TEST_F(MockGpu, AutoGoesOnWithTheCpuAndSaysWhyWhileGpuFails) {
  ASSERT_EQ(shell_("tombola run a.yaml --device cpu --json"), 0);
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
    ASSERT_EQ(with(settings, "run a.yaml --json"), 0) << shell_.err;
    EXPECT_THAT(shell_.err, warns);
    EXPECT_EQ(json()["device"], "cpu");
    EXPECT_EQ(json()["outputs"], on_cpu);
    EXPECT_EQ(with(settings, "sample a.yaml"), 0);
    EXPECT_THAT(shell_.err, warns);
    EXPECT_EQ(with(settings, "run a.yaml --device gpu"), 1);
    EXPECT_THAT(shell_.err, HasSubstr(why));
    with(settings, "doctor");
    EXPECT_THAT(shell_.out, HasSubstr(why));
  }
}

TEST_F(MockGpu, AMachineWithoutOneGetsNoWarning) {
  EXPECT_EQ(with("MOCK_INIT=100", "run a.yaml"), 0);
  EXPECT_THAT(shell_.err, testing::Not(HasSubstr("CPU")));
}

TEST_F(MockGpu, AutoPassesOverABusyGpuToAFreeOne) {
  ASSERT_EQ(with("MOCK_GPUS=2 MOCK_BUSY=1", "run a.yaml --json"), 0) << shell_.err;
  EXPECT_EQ(json()["device"], "gpu:1");
  EXPECT_EQ(with("MOCK_GPUS=2 MOCK_BUSY=1", "run a.yaml --device gpu:0"), 1);
}

TEST_F(MockGpu, ARunThatFellBackResumesOnTheCpu) {
  ASSERT_EQ(with("MOCK_BUSY=1", "run a.yaml -o r.h5"), 0);
  ASSERT_EQ(with("", "run a.yaml -o r.h5 --resume --set samples=2048 --json"), 0) << shell_.err;
  EXPECT_EQ(json()["device"], "cpu");
}

TEST_F(MockGpu, CudaHomeWinsOverANewerNvrtcOfTheSystem) {
  ASSERT_EQ(shell_("cp driver/libcuda.so.1 driver/libnvrtc.so.13"), 0);
  with("MOCK_INIT=100", "doctor");
  EXPECT_THAT(shell_.out, HasSubstr("toolkit/lib64/libnvrtc.so.12"));
}

}  // namespace
}  // namespace tombola::test
