// Other compilers, limits on memory, Ctrl-C while compiling, and folders that cannot be written.
#include "core/formats/file.hpp"
#include "core/support/text.hpp"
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

/// A PATH with a GCC 8 and nothing else.
class OldCompiler : public Machine {
 protected:
  OldCompiler() {
    shell_("mkdir old");
    write_script("old/g++",
                 "printf '#define %s\\n' '__cplusplus 201402L' '__GNUC__ 8' "
                 "'__GNUC_MINOR__ 5' '__GNUC_PATCHLEVEL__ 0'");
  }
  int alone(const std::string& settings, const std::string& arguments,
            const std::string& program = "$(command -v tombola)") {
    return shell_(
        fmt::format("env -u TOMBOLA_CXX -u VIRTUAL_ENV -u CONDA_PREFIX -u PYTHONPATH HOME=$PWD "
                    "TOMBOLA_CACHE=$PWD/cache REAL=\"$PATH\" PATH=$PWD/old {} {} {}",
                    settings, program, arguments));
  }
  /// g++ stands in for both the compiler and the linker of pip's zig.
  void install_zig(const std::string& prefix) {
    const std::string folder = prefix + "/lib/python3.12/site-packages/ziglang";
    shell_("mkdir -p " + shell_word(folder));
    write_script(folder + "/zig",
                 "PATH=$REAL; case $1 in clang) shift 2; exec g++ \"$@\";; "
                 "ld.lld) shift; exec ld \"$@\";; esac");
  }
};

TEST_F(OldCompiler, IsRefusedWithTheCommandThatGetsAnother) {
  EXPECT_EQ(alone("", "doctor"), 1);
  EXPECT_THAT(shell_.out, testing::AllOf(HasSubstr("too old: it is GCC 8.5.0"),
                                         HasSubstr("pip install ziglang")));
  EXPECT_EQ(alone("TOMBOLA_CXX=ziglang", "run a.yaml --device cpu"), 1);
  EXPECT_THAT(shell_.err, HasSubstr("pip install ziglang"));
}

TEST_F(OldCompiler, GivesWayToPipsWhichGivesWayToOneThatWorks) {
  install_zig("my [venv]");
  const std::string active = "VIRTUAL_ENV=\"$PWD/my [venv]\"";
  EXPECT_EQ(alone(active, "doctor"), 0) << shell_.out;
  EXPECT_THAT(shell_.out, testing::ContainsRegex("ziglang/zig .*works\n *passed over.*GCC 8"));

  write_script("old/c++", "PATH=$REAL exec g++ \"$@\"");
  EXPECT_EQ(alone(active, "doctor"), 0) << shell_.out;
  EXPECT_THAT(shell_.out, testing::ContainsRegex("old/c\\+\\+ .*works"));
}

TEST_F(OldCompiler, GivesWayToOneThatIsInstalledBesideTheCommand) {
  install_zig("venv");
  ASSERT_EQ(shell_("mkdir venv/bin && cp $(command -v tombola) venv/bin"), 0);
  EXPECT_EQ(alone("", "doctor", "venv/bin/tombola"), 0);
  EXPECT_THAT(shell_.out, testing::ContainsRegex("ziglang/zig .*works"));
}

TEST_F(Machine, APluginIsRefusedIfItsCompilerHasAnotherStandardLibrary) {
  const std::string run =
      fmt::format("tombola run a.yaml --device cpu --set sampler=stairs --set plugins={}",
                  shell_word(source("tests/plugins/stairs.hpp").string()));
  EXPECT_EQ(shell_(run), 0) << shell_.err;
  EXPECT_NE(shell_("TOMBOLA_CXX='g++ -D_GLIBCXX_USE_CXX11_ABI=0' " + run), 0);
  EXPECT_THAT(shell_.err, HasSubstr("not the one that tombola was built with"));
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
