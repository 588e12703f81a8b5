// Other compilers, limits on memory, Ctrl-C while compiling, and folders that cannot be written.
#include "core/formats/file.hpp"
#include "tests/tools/command.hpp"

namespace tombola::test {
namespace {

class Machine : public Command {
 protected:
  void write_script(const std::string& name, const std::string& body) {
    shell_.write(name, "#!/bin/sh\n" + body + "\n");
    std::filesystem::permissions(shell_.path(name), std::filesystem::perms::owner_all);
  }

  /// Runs tombola with `./slow` as its compiler, and signals it once that has written `child`.
  int signal_while_compiling(const std::string& signal, const std::string& arguments) {
    return shell_(
        fmt::format("TOMBOLA_CACHE=$PWD/cache TOMBOLA_CXX=./slow tombola {} --device cpu & "
                    "until [ -s child ] || ! kill -0 $!; do sleep 0.01; done; kill -{} $!; wait $!",
                    arguments, signal));
  }

  void expect_compiler_gone() {
    // A process that has ended may stay as a zombie, whose command line is empty.
    EXPECT_EQ(shell_("timeout 10 sh -c 'while grep -q sleep /proc/$(cat child)/cmdline; do "
                     "sleep 0.01; done' && rm child"),
              0);
    EXPECT_EQ(shell_("find cache -mindepth 1 -type d"), 0);
    EXPECT_EQ(shell_.out, "");
  }
};

TEST_F(Machine, TheCompilerMayHaveArgumentsAndSpaces) {
  write_script("my compiler", "echo \"$1\" >> first; exec g++ \"$@\"");
  EXPECT_EQ(
      shell_("TOMBOLA_CXX='\"./my compiler\" \"-DUNUSED=b c\"' tombola check a.yaml --device cpu"),
      0)
      << shell_.err;
  EXPECT_THAT(read_file(shell_.path("first"), 1000), testing::StartsWith("-DUNUSED=b c\n"));
  EXPECT_EQ(shell_("TOMBOLA_CXX='./my compiler' tombola check a.yaml --device cpu"), 0);
}

TEST_F(Machine, TheCompilerIsKnownByItsAnswerAndNotByItsName) {
  // Each records its flags, and then fails rather than compile.
  const std::string record = "case \"$*\" in *-shared*) echo \"$@\" > flags; exit 1;; esac; ";
  write_script("clang++", record + "exec g++ \"$@\"");
  write_script("g++", record + "exec g++ -D__clang__=1 \"$@\"");
  shell_("TOMBOLA_CXX=./clang++ tombola check a.yaml --device cpu; cat flags");
  EXPECT_THAT(shell_.out, HasSubstr("-fsched-pressure"));
  shell_("TOMBOLA_CXX=./g++ tombola check a.yaml --device cpu; cat flags");
  EXPECT_THAT(shell_.out, testing::Not(HasSubstr("-fsched-pressure")));
}

TEST_F(Machine, WhatIsNoCompilerOrUsesFastMathIsRefused) {
  EXPECT_EQ(shell_("TOMBOLA_CXX=true tombola run a.yaml --device cpu"), 1);
  EXPECT_THAT(shell_.err, HasSubstr("does not work as a C++ compiler"));
  EXPECT_EQ(shell_("TOMBOLA_CXX='g++ -Ofast' tombola run a.yaml --device cpu"), 1);
  EXPECT_THAT(shell_.err, HasSubstr("fast math"));
}

TEST_F(Machine, ASignalEndsTheCompilerAndItsChildrenAndCleansUp) {
  write_script("slow",
               "case \"$*\" in *-shared*) sleep 100 & echo $! > child; wait;; esac; g++ \"$@\"");
  EXPECT_EQ(signal_while_compiling("INT", "run a.yaml"), 130);
  expect_compiler_gone();
  EXPECT_EQ(signal_while_compiling("TERM", "sample a.yaml"), 143);
  expect_compiler_gone();
}

TEST_F(Machine, ASignalWhileASweepCompilesKeepsItsEarlierPoints) {
  write_script("slow",
               "if grep -qs tanh $TMPDIR/kernel.cpp; then sleep 100 & echo $! > child; wait; fi; "
               "g++ \"$@\"");
  EXPECT_EQ(signal_while_compiling("INT", "run a.yaml --sweep 'y=x,tanh(x)' -o r.h5"), 130);
  expect_compiler_gone();
  EXPECT_THAT(read_results_file(shell_.path("r.h5")),
              ElementsAre(testing::Field(&Outcome::samples, 1024)));
}

TEST_F(Machine, ManyThreadsFitInLittleAddressSpace) {
#if defined(__SANITIZE_ADDRESS__)
  GTEST_SKIP() << "AddressSanitizer reserves terabytes";
#endif
  EXPECT_EQ(shell_("ulimit -v 2000000; tombola run a.yaml --device cpu --set samples=2^26 "
                   "--threads 64"),
            0)
      << shell_.err;
}

TEST_F(Machine, AThreadHasTheStackThatItsKernelNeeds) {
  shell_.write("deep.hpp", R"(/*
tombola: 1
function: deep
summary: Keeps 32 MB on the stack.
parameters:
  x: a number
results:
  y: number
*/
namespace tombola::plugins::deep {
inline void call(double x, double& y) {
  volatile double room[1 << 22];
  for (int k = 0; k < 1 << 22; k += 256) room[k] = x;
  y = room[0];
}
}
)");
  shell_.write("deep.yaml",
               "plugins: [deep.hpp]\nsamples: 16\ninputs:\n  x: uniform()\nmodel:\n  d: deep(x)\n"
               "outputs:\n  p: probability(d == x)\n");
  ASSERT_EQ(shell_("tombola run deep.yaml --device cpu --json"), 0) << shell_.err;
  EXPECT_EQ(json()["outputs"]["p"]["value"], 1);
}

TEST_F(Machine, AReadOnlyFolderIsCalledThat) {
  // Permissions do not bind root, but nobody can write in /proc or /sys.
  for (const std::string command :
       {"tombola run a.yaml -o /proc/r.h5", "tombola run a.yaml -o /sys/new/deeper/r.h5",
        "cd /proc && tombola run $OLDPWD/a.yaml", "tombola new experiment /proc/b"}) {
    EXPECT_EQ(shell_(command), 1);
    EXPECT_THAT(shell_.err, testing::ContainsRegex("the folder /(proc|sys) is read-only"));
  }
  EXPECT_EQ(shell_("tombola new experiment absent/b"), 1);
  EXPECT_THAT(shell_.err, HasSubstr("No such file or directory"));
}

}  // namespace
}  // namespace tombola::test
