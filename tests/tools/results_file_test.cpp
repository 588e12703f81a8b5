#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>

#include "core/formats/csv_export.hpp"
#include "core/formats/file.hpp"
#include "core/formats/json.hpp"
#include "core/formats/json_value.hpp"
#include "core/formats/numbers.hpp"
#include "core/formats/printout.hpp"
#include "core/formats/report/page.hpp"
#include "core/support/hdf5.hpp"
#include "tests/tools/command.hpp"

namespace tombola::test {
namespace {

using ResultsFile = Command;

TEST_F(ResultsFile, OfFormatVersion1StillOpens) {
  // tests/fixtures/README.md says how these were made. They must never change.
  for (const std::string name : {"format-1", "format-1-sweep"}) {
    const std::string stem = source("tests/fixtures/" + name);
    ASSERT_EQ(shell_(fmt::format("cp '{}.h5' old.h5 && tombola report old.h5 -o old.html && "
                                 "tombola export old.h5 kept | cmp - '{}.csv' "
                                 "&& tombola show old.h5 --json",
                                 stem, stem)),
              0)
        << shell_.err;
    const nlohmann::json expected = nlohmann::json::parse(read_file(stem + ".json", 1 << 20));
    for (const nlohmann::json& change : nlohmann::json::diff(expected, json()))
      EXPECT_EQ(change["op"], "add") << change;
    EXPECT_NO_THROW(read_results_file(stem + ".h5", Reading::results_and_state));
  }
}

TEST_F(ResultsFile, OfManyQuantilesIsSmallAndTheSameHoweverTheRunIsDivided) {
  shell_.write("q.yaml",
               "sampler: sobol\nsamples: 600000\ninputs:\n  z: normal(size=30)\noutputs:\n"
               "  q: quantile(cumsum(z), [0, 0.05, 0.5, 1])\n");
  const auto outputs = [&](const std::string& file) {
    EXPECT_EQ(shell_("tombola show --json " + file), 0) << shell_.err;
    return json()["outputs"];
  };
  for (const std::string arguments :
       {"-o whole.h5 --threads 1", "-o 0.h5 --shard 0/2", "-o 1.h5 --shard 1/2",
        "-o resumed.h5 --set samples=300000", "-o resumed.h5 --resume --threads 3"}) {
    ASSERT_EQ(run("q.yaml " + arguments), 0) << shell_.err;
  }
  ASSERT_EQ(shell_("tombola merge 0.h5 1.h5 -o merged.h5"), 0) << shell_.err;
  EXPECT_EQ(outputs("merged.h5"), outputs("whole.h5"));
  EXPECT_EQ(outputs("resumed.h5"), outputs("whole.h5"));
  EXPECT_LT(std::filesystem::file_size(shell_.path("whole.h5")), 30 * 80'000);
}

TEST(PackedWords, UnpackAsTheyWereAndRefuseADamagedCode) {
  const std::vector<u64> words{0, 0, 1, 31, 32, ~0UL, ~0UL, 1UL << 54, ~(1UL << 54), 1UL << 63, 0};
  const PackedWords packed(words);
  std::vector<u64> unpacked(packed.size());
  packed.unpack(unpacked);
  EXPECT_EQ(unpacked, words);
  std::vector<u64> code = packed.code();
  EXPECT_TRUE(PackedWords::from_code(code));
  code.pop_back();
  EXPECT_FALSE(PackedWords::from_code(code));
  code[0] = 1;
  EXPECT_FALSE(PackedWords::from_code(code));
}

TEST_F(ResultsFile, OfAnEarlierReleaseIsNotResumedOrMergedAndIsLeftAlone) {
  const Path old = source("tests/fixtures/format-1.h5");
  std::filesystem::copy_file(old, shell_.path("old.h5"));
  EXPECT_EQ(run("all.yaml --set samples=2^19 --set replicates=2 --resume -o old.h5"), 2);
  EXPECT_THAT(shell_.err, HasSubstr("cannot resume"));
  EXPECT_EQ(shell_("tombola merge old.h5 -o new.h5"), 2);
  EXPECT_THAT(shell_.err, HasSubstr("another release"));
  EXPECT_EQ(read_file(shell_.path("old.h5"), 1 << 30), read_file(old, 1 << 30));
}

TEST_F(ResultsFile, HoldsWarningsAndTheRowsOfTables) {
  shell_.write("t.csv", "y\n1\nNA\n3\n");
  ASSERT_EQ(run("a.yaml --set 'data.t=table(\"t.csv\", missing=drop)' --set 'y=sum(t.y)/x' -o r.h5 "
                "--json"),
            0);
  const std::string warning = json()["outputs"]["m"]["warnings"].at(0);
  EXPECT_THAT(warning, HasSubstr("heavy tail"));
  EXPECT_THAT(shell_.err, HasSubstr("warning: 'm': " + warning));
  for (const std::string command : {"show r.h5", "report r.h5 -o /dev/stdout | cat"}) {
    ASSERT_EQ(shell_("tombola " + command), 0) << shell_.err;
    EXPECT_THAT(shell_.out,
                testing::AllOf(HasSubstr(warning), HasSubstr("3 rows read, 1 dropped")));
  }
}

TEST_F(ResultsFile, IsShownByTheFormOfAnOutputAndNotByItsReducer) {
  const auto shown = [](const std::vector<Outcome>& outcomes) {
    std::string text =
        printout(outcomes, "") + report_page(outcomes, false) + results_json(outcomes, "");
    for (const Result& output : outcomes[0].outputs) text += output_csv(outcomes, output.name);
    return text;
  };
  for (const std::string name : {"format-1.h5", "format-1-sweep.h5"}) {
    const std::vector<Outcome> original =
        read_results_file(source("tests/fixtures/" + name), Reading::results_and_state);
    // Each new name is the old one in capitals, so that columns keep their widths.
    std::vector<Outcome> renamed = original;
    for (Outcome& outcome : renamed) {
      for (Result& output : outcome.outputs) boost::to_upper(output.kind);
    }
    shell_.write("renamed.h5", results_image(renamed));
    EXPECT_TRUE(
        boost::iequals(shown(read_results_file(shell_.path("renamed.h5"))), shown(original)))
        << name;
  }
}

TEST(Json, KeepsOrderAndExactCountsAndReplacesWhatItCannotHold) {
  PackedArray packed;
  for (const Json& item : {Json(3.0), Json(0.1), Json(-0.0), Json(1e16), Json(NAN), Json(HUGE_VAL)})
    packed.push_back(item);
  const Json value{{"z", std::move(packed).finish()},
                   {"empty", PackedArray().finish()},
                   {"counts", {UINT64_MAX, -1}},
                   {"a\"", "x\xff\n"}};
  EXPECT_EQ(dump_json(value), R"({"z": [3, 0.1, 0, 1e+16, null, null], "empty": [], )"
                              R"("counts": [18446744073709551615, -1], "a\"": "x�\n"})");
}

TEST(Interval, HasBothEndsInOneNotation) {
  EXPECT_EQ(interval_text(7.56e-8, 1.312e-7, 1.4e-8), "7.6e-08 to 1.31e-07");
  EXPECT_EQ(interval_text(9.0e-7, 1.3e-6, 1e-7), "0.00000090 to 0.00000130");
}

TEST_F(ResultsFile, ThatIsNewerSaysSo) {
  std::filesystem::copy_file(source("tests/fixtures/format-1.h5"), shell_.path("new.h5"));
  {
    const hdf5::Handle file(H5Fopen(shell_.path("new.h5").c_str(), H5F_ACC_RDWR, H5P_DEFAULT));
    const hdf5::Handle version(H5Aopen(file, "format_version", H5P_DEFAULT));
    const u64 newer = format_version + 1;
    ASSERT_GE(H5Awrite(version, H5T_NATIVE_UINT64, &newer), 0);
  }
  EXPECT_EQ(shell_("tombola show new.h5"), 2);
  EXPECT_THAT(shell_.err, HasSubstr("use a newer tombola"));
}

TEST_F(ResultsFile, ThatIsDamagedIsRefusedOrReadRight) {
  ASSERT_EQ(run("a.yaml --set 'outputs.h=histogram(y, bins=4)' -o r.h5"), 0);
  const std::string whole = read_file(shell_.path("r.h5"), 1 << 30);
  const auto read = [&] {
    const std::vector<Outcome> outcomes =
        read_results_file(shell_.path("r.h5"), Reading::results_and_state);
    return results_json(outcomes, "") + outcomes[0].provenance.yaml;
  };
  const std::string expected = read();
  int refused = 0;
  for (std::size_t at = 0; at < whole.size(); at += 107) {
    std::string damaged = at % 40 == 0 ? whole.substr(0, at) : whole;
    if (at < damaged.size()) damaged[at] = static_cast<char>(damaged[at] ^ (1 << at % 8));
    shell_.write("r.h5", damaged);
    try {
      EXPECT_EQ(read(), expected) << "at byte " << at;
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), HasSubstr("r.h5"));
      ++refused;
    }
  }
  EXPECT_GT(refused, 100);
}

}  // namespace
}  // namespace tombola::test

#if defined(__SANITIZE_ADDRESS__)
/// HDF5 does not free what it has read when it gives up on a damaged file.
extern "C" const char* __lsan_default_suppressions() { return "leak:libhdf5"; }
#endif
