// A folder with two experiments, in which to run the command: a small one, and one of every output.
#pragma once

#include <nlohmann/json.hpp>

#include "tests/support.hpp"

namespace tombola::test {

class Command : public testing::Test {
 protected:
  Command() {
    shell_.write("a.yaml",
                 "samples: 1024\nsampler: halton\ndata:\n  k: 1\ninputs:\n  x: uniform()\nmodel:\n "
                 " y: k*x\noutputs:\n  m: mean(y)\n");
    std::filesystem::copy_file(source("tests/every-output.yaml"), shell_.path("all.yaml"));
  }

  int run(const std::string& arguments) {
    return shell_("tombola run --device " + device() + " " + arguments);
  }
  nlohmann::json json() const { return nlohmann::json::parse(shell_.out); }
  /// A file's outputs, with the values that it keeps.
  std::string contents(const std::string& file) {
    EXPECT_EQ(shell_("tombola show --json " + file), 0) << shell_.err;
    const std::string outputs = json()["outputs"].dump();
    EXPECT_EQ(shell_("tombola export " + file + " kept"), 0) << shell_.err;
    return outputs + shell_.out;
  }

  Shell shell_;
};

}  // namespace tombola::test
