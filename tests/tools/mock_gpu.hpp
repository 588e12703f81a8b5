// Builds the mock driver and NVRTC in a test's folder.
#pragma once

#include "core/support/text.hpp"
#include "tests/support.hpp"

namespace tombola::test {

/// Before a command, these variables make it find the mocks.
inline constexpr std::string_view mock_gpu_variables =
    "LD_LIBRARY_PATH=$PWD/driver${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} CUDA_HOME=$PWD/toolkit";

/// Its many samples make `--device auto` look for a GPU. They take a moment all the same, since the
/// first item settles `any`.
inline constexpr std::string_view long_looking_experiment =
    "samples: 2^23\ninputs:\n  x: uniform(size=20000)\noutputs:\n  m: mean(any(exp(x) > 1.0001))\n";

/// Returns false if this tombola was built without CUDA.
inline bool build_mock_gpu(Shell& shell) {
  EXPECT_EQ(shell(fmt::format("mkdir -p driver toolkit/lib64 && "
                              "cc -shared -fPIC {} -o driver/libcuda.so.1 && "
                              "cp driver/libcuda.so.1 toolkit/lib64/libnvrtc.so.12",
                              shell_word(source("tests/tools/mocks/cuda.c").string()))),
            0)
      << shell.err;
  shell(fmt::format("{} MOCK_INIT=100 tombola check a.yaml --device gpu", mock_gpu_variables));
  return shell.err.find("built without CUDA") == std::string::npos;
}

}  // namespace tombola::test
