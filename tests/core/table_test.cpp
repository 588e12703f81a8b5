#include <cmath>

#include "core/front/plan.hpp"
#include "core/support/columns.hpp"
#include "core/support/hdf5.hpp"
#include "core/support/text.hpp"
#include "tests/support.hpp"

namespace tombola::test {
namespace {

using testing::AllOf;
using testing::IsEmpty;
using testing::Pair;

class Tables : public testing::Test {
 protected:
  std::string yaml(std::string_view table, const std::string& formula,
                   const std::string& options = "") {
    files_.write("t.csv", table);
    return fmt::format("data:\n  d: table('{}'{})\n  v: {}\ninputs:\n  u: uniform()\n",
                       files_.path("t.csv").string(), options, formula);
  }
  static Numbers value_of(const std::string& text) {
    const auto plan = make_plan(parse_experiment(text, "a.yaml"));
    return plan->graph[plan->variables[1].term.node].value->items;
  }
  Numbers read(std::string_view table, const std::string& formula,
               const std::string& options = "") {
    return value_of(yaml(table, formula, options));
  }
  std::string refusal(std::string_view table, const std::string& formula,
                      const std::string& options = "") {
    return error_of(yaml(table, formula, options));
  }
  /// All the warnings, as one text.
  std::string warnings(std::string_view table, const std::string& formula,
                       const std::string& options = "") {
    return joined(make_plan(parse_experiment(yaml(table, formula, options), "a.yaml"))->warnings);
  }
  /// The rows that were read, and those that were dropped.
  std::pair<std::size_t, std::size_t> counts(std::string_view table, const std::string& formula,
                                             const std::string& options = "") {
    const auto plan = make_plan(parse_experiment(yaml(table, formula, options), "a.yaml"));
    return {plan->data_files.at(0).rows, plan->data_files.at(0).dropped};
  }

  Shell files_;
};

TEST_F(Tables, ReadTheSameHoweverTheyWereSaved) {
  using namespace std::string_view_literals;
  for (const std::string_view table :
       {"g,x\na,1.5\nb,-2\n"sv, "\ufeffg;x\r\na;1,5\r\nb;-2\r\n;\r\n"sv, "g\tx\ra\t1.5\rb\t-2"sv,
        "Trial 3,\n\ng , x\n a ,\"1.5\"\n\nb, -2\n"sv,
        "\"g\",\"x\"\n\"1\",\"a\",1.5\n\"2\",\"b\",-2\n"sv, "g\xfc,x\na,1.5\nb,-2\n"sv,
        "x\n1,5\n-2\n"sv, "Trial 3, May\nLab 1, Ulm\ng;x\na;1,5\nb;-2,0\n"sv,
        "sep=;\ng;x\na;1.5\nb;-2\n"sv, "\xff\xfex\0\n\0001\0.\0005\0\n\0-\0002\0"sv}) {
    EXPECT_THAT(value_of(yaml(table, "d.x")), ElementsAre(1.5, -2)) << table;
  }
}

TEST_F(Tables, ABadCellMattersOnlyInAColumnThatIsUsed) {
  constexpr std::string_view table = "dose,response\n1,2.5\n2,\n3,4.5\n";
  EXPECT_THAT(value_of(yaml(table, "d.dose")), ElementsAre(1, 2, 3));
  EXPECT_THAT(error_of(yaml(table, "d.response")),
              AllOf(HasSubstr("t.csv:3:3"), HasSubstr("'response'")));
  EXPECT_THAT(value_of(yaml(table, "d.dose + d.response", ", missing=drop")),
              ElementsAre(3.5, 7.5));
}

TEST_F(Tables, AShortOrMissingFirstRowIsNoTitle) {
  EXPECT_THAT(value_of(yaml("1,\n2,3\n4,5\n6,7\n", "d.column1", ", header=false")),
              ElementsAre(1, 2, 4, 6));
  EXPECT_THAT(value_of(yaml("x\nNA\n1\n2\n3\n", "d.x", ", missing=drop")), ElementsAre(1, 2, 3));
}

TEST_F(Tables, ReadInsideIndicesAreEachTheirOwn) {
  files_.write("a.csv", "i\n0\n2\n");
  files_.write("b.csv", "i\n3\n3\n4\n1\n");
  EXPECT_THAT(value_of(fmt::format(
                  "data:\n  y: sum((1..5)[table('{}').i])\n  z: sum((1..5)[table('{}').i])\n"
                  "inputs:\n  u: uniform()\n",
                  files_.path("a.csv").string(), files_.path("b.csv").string())),
              ElementsAre(15));
}

TEST_F(Tables, AWordIsNoNameOfTheExperiments) {
  EXPECT_THAT(value_of(yaml("a\tb\n1\t2\n", "d.b\n  tab: d.a", ", delimiter=tab") +
                       "  normal: normal\n  affine: bijection(5, method=affine)\n"),
              ElementsAre(2));
}

TEST_F(Tables, AnAmbiguousNumberAsksForTheOptionThatSettlesIt) {
  constexpr std::string_view table = "g;x\na;1,234\nb;2\n";
  EXPECT_THAT(error_of(yaml(table, "d.x")), HasSubstr("decimal="));
  EXPECT_THAT(value_of(yaml(table, "d.x", ", decimal=','")), ElementsAre(1.234, 2));
  EXPECT_THAT(value_of(yaml(table, "d.x", ", decimal='.'")), ElementsAre(1234, 2));
}

TEST_F(Tables, LabelsThatDifferOnlyInCaseGetAWarning) {
  const auto plan =
      make_plan(parse_experiment(yaml("g,x\nctrl,1\nCtrl,2\n", "d.g == 'ctrl'"), "a.yaml"));
  EXPECT_THAT(plan->warnings,
              ElementsAre(AllOf(HasSubstr("t.csv:3:1: warning:"), HasSubstr("'Ctrl'"))));
}

TEST_F(Tables, AMatrixKeepsItsLabels) {
  constexpr std::string_view table = "name,a,b\na,1,2\nb,3,4\n";
  EXPECT_THAT(value_of(yaml(table, "matrix(d)['b', 'a']")), ElementsAre(3));
  EXPECT_THAT(error_of(yaml(table, "mean(matrix(d)) + mean(matrix(d))[[1, 0]]")),
              HasSubstr("another order"));
  EXPECT_THAT(error_of(yaml(table, "matrix(d)"), {"u=shuffle(v)"}), HasSubstr("M[p, p]"));
}

TEST_F(Tables, ADatasetComesFromHdf5) {
  const Numbers items{1, 2, 3, 4, 5, 6};
  files_.write("d.h5",
               hdf5::file_image([&](hid_t file) { hdf5::write(file, "m", {2, 3}, items.data()); }));
  const std::string file = files_.path("d.h5");
  EXPECT_THAT(value_of(yaml("x\n1\n", "dataset('" + file + "', '/m')[1]")), ElementsAre(4, 5, 6));
  EXPECT_THAT(error_of(yaml("x\n1\n", "dataset('" + file + "', '/other')")),
              HasSubstr("nothing at '/other'"));
}

TEST_F(Tables, AValidFileIsReadAsItStandsWithNoWarning) {
  for (const std::string_view table :
       {"x,tags\n1,a;b\n2,c;d\n", "x,tags\n1,a|b|c\n2,c|d|e\n", "x,a;b\n1,c;d\n2,e;f\n",
        "x,b,\n1,5,u\n2,6,v\n", "x,\n1,u\n2,v\n", "g,x,,\na,1,5,6\nb,2,7,8\n", ",x\n0,1\n1,2\n",
        "#,x\n#1,1\n#2,2\n", "colour,x\n#f00,1\n#0f0,2\n", "g,x\n#N/A,1\nb,2\n",
        "g,x\n\"a\n# b\",1\nc,2\n", "g,x\n#1,\"1\"\n\"#2\",2\n", "# g,x\na,1\nb,2\n",
        "g;x;size, cm\na;1;1,5\nb;2;2,5\n", "x\n1\n2\n\n\n", "# of cats,x\n# a,1\nb,2\n",
        "g,x\na,1\n\nb,2\n"}) {
    EXPECT_THAT(read(table, "d.x"), ElementsAre(1, 2)) << table;
    EXPECT_EQ(warnings(table, "d.x"), "") << table;
  }
  EXPECT_THAT(read("tags\na;b\nc;d\n", "d.tags == 'a;b'"), ElementsAre(1, 0));
  EXPECT_THAT(read("x\n1;2\n3\n4;5\n", "d.x == '3'", ", text='x'"), ElementsAre(0, 1, 0));
  EXPECT_THAT(read("x\n***\n1\n2\n", "d.x", ", missing=drop"), ElementsAre(1, 2));
  EXPECT_THAT(read("g,h,\na,b,c\nd,e,f\n", "d.g == 'a'"), ElementsAre(1, 0));
  EXPECT_THAT(read("colour\n#f00\n#0f0\nblue\n", "d.colour == '#0f0'"), ElementsAre(0, 1, 0));
}

TEST_F(Tables, TwoDelimitersThatFitEquallyGetAWarning) {
  EXPECT_THAT(warnings("a;b,c\nu;v,w\n", "1"), HasSubstr("delimiter=\",\""));
  EXPECT_THAT(warnings("a;b,c\nu;v,w\n", "1", ", delimiter=','"), IsEmpty());
}

TEST_F(Tables, CommentsAreSkippedWhereverTheyStand) {
  for (const std::string_view table :
       {"# a\n#b\ng,x\n# c\na,1\n#d, e, f\nb,2\n#\n# g", "# made by me, today\ng,x\na,1\nb,2\n",
        "#a,b\n#c,d\ng,x\na,1\nb,2\n", "g,x\n# a,\"b\na,1\n\"b\",2\n",
        "# a; b; c\n# d; e; f\n# g; h; i\n# j; k; l\ng,x\na,1\nb,2\n",
        "# a, b\n# c, d\n# e, f\ng;x\na;1,0\nb;2,0\n", "# a\n# b\n# c\n# d\n# e\nx\n1\n2\n",
        "x\n1\n# a, b\n2\n"}) {
    EXPECT_THAT(read(table, "d.x"), ElementsAre(1, 2)) << table;
    EXPECT_EQ(warnings(table, "d.x"), "") << table;
  }
}

TEST_F(Tables, ACommentMayStandAboveRowsWithoutAHeader) {
  EXPECT_THAT(read("# x\n1\n2\n", "d.column1", ", header=false"), ElementsAre(1, 2));
  EXPECT_THAT(read("# note\n1,5\n2,7\n", "d.column2", ", header=false"), ElementsAre(5, 7));
}

TEST_F(Tables, ALineWithAHashAndTheHeadersNumberOfFieldsIsARow) {
  for (const std::string_view table :
       {"x,y\n1,5\n#N/A,6\n2,7\n", "x\n1\n#N/A\n2\n", "x\n#DIV/0!\n1\n2\n", "x\n1\n# note\n2\n"}) {
    EXPECT_THAT(refusal(table, "d.x"), HasSubstr("column 'x'")) << table;
    EXPECT_THAT(counts(table, "d.x", ", missing=drop"), Pair(2, 1)) << table;
  }
}

TEST_F(Tables, ARecordOfEmptyFieldsIsNeverLostInSilence) {
  EXPECT_THAT(refusal("x\n1\n\"\"\n3\n", "d.x"), HasSubstr("t.csv:3:1"));
  EXPECT_THAT(counts("x\n1\n3\n\"\"\n", "d.x", ", missing=drop"), Pair(2, 1));
  for (const std::string_view table :
       {"x,y\n1,2\n,\n3,4\n", "x,y\n1,2\n3,4\n,\n", "x,y\n\"\",\"\"\n1,2\n3,4\n", "x\n1\n\n3\n"}) {
    EXPECT_THAT(read(table, "d.x"), ElementsAre(1, 3)) << table;
    EXPECT_THAT(warnings(table, "d.x"), HasSubstr("dropped 1 row")) << table;
    EXPECT_THAT(counts(table, "d.x"), Pair(2, 1)) << table;
  }
}

TEST_F(Tables, AMatrixSaysThatItLacksNumbersWithoutAName) {
  EXPECT_THAT(read("a,b,\n1,2,x\n3,4,y\n5,6,z\n", "sum(matrix(d))"), ElementsAre(9, 12));
  for (const std::string_view table : {"a,b,\n1,2,7\n3,4,8\n", "a,,b\n1,7,2\n3,8,4\n"}) {
    EXPECT_THAT(read(table, "sum(matrix(d))"), ElementsAre(4, 6)) << table;
    EXPECT_THAT(warnings(table, "matrix(d)"), HasSubstr("no name")) << table;
  }
  EXPECT_THAT(warnings("a,b\n1,2,x\n3,4,y\n", "d.a"), HasSubstr("one name too few"));
}

TEST_F(Tables, AFirstRowOfDataIsNotTakenForNamesInSilence) {
  for (const std::string_view table : {"1,NA,3\n4,5,6\n", "1,,3\n4,5,6\n", "NA\n1\n2\n"})
    EXPECT_THAT(refusal(table, "1"), HasSubstr("header=false")) << table;
  for (const std::string_view table :
       {"1,***,3\n4,5,6\n", "1,n.d.\n4,5\n", ",2,3\n4,5,6\n", "a,NA\nb,2\n", "a,1.5\nb,2\n"}) {
    EXPECT_THAT(warnings(table, "1"), HasSubstr("header=false")) << table;
    EXPECT_THAT(counts(table, "1", ", header=false"), Pair(2, 0)) << table;
  }
  constexpr std::string_view years = "Sales,,\nname,2019,2020\na,1,2\nb,3,4\n";
  EXPECT_THAT(read(years, "d['2020']", ", header=true"), ElementsAre(2, 4));
}

TEST_F(Tables, ASecondTableIsRefusedOrWarnedOf) {
  const std::string first = "a,b\n1,2\n3,4\n5,6\n";
  for (const char* const second : {"\nYearly\na,b\n7,8\n", "\na,b\n7,8\n", "Yearly\nc,d\n7,8\n",
                                   ",\nc,d\n7,8\n", "Yearly,\na,b\n7,8\n"}) {
    EXPECT_THAT(refusal(first + second, "d.a", ", missing=drop"), HasSubstr("second table"))
        << second;
  }
  for (const char* const second : {"c,d\n7,8\n", "\nYearly\n7,8\n", "Yearly\n7,8\n", "\nc\n7\n"}) {
    EXPECT_THAT(refusal(first + second, "d.a"), HasSubstr("second table")) << second;
    EXPECT_THAT(warnings(first + second, "d.a", ", missing=drop"), HasSubstr("second table"))
        << second;
  }
  EXPECT_THAT(warnings(first + "\n7\n8\n", "d.a"), HasSubstr("second table"));
  EXPECT_THAT(warnings("a,b\n1,2\n\nc,d,e\n1,2,3\n4,5,6\n7,8,9\n", "d.c"), HasSubstr("one table"));
  EXPECT_THAT(refusal(first + "\nc,d,e\n7,8,9\n", "d.a"), HasSubstr("another table"));
  EXPECT_THAT(warnings("n,2019\na,1\n\nn,2020\nb,2\n", "1", ", header=true"),
              HasSubstr("second table"));
  EXPECT_THAT(warnings("g,h\na,b\ng,h\nc,d\n", "d.g"), HasSubstr("repeats the header"));
  EXPECT_THAT(warnings("g,x\na,1\nb,2\nTotal,3\n", "d.x"), HasSubstr("totals"));
}

TEST_F(Tables, FilesJoinedEndToEndAreOneTableOnlyOnRequest) {
  constexpr std::string_view table = "g,x\na,1\n\ufeffg,x\nb,2\n";
  EXPECT_THAT(refusal(table, "d.g"), HasSubstr("second table"));
  EXPECT_THAT(read(table, "d.x", ", missing=drop"), ElementsAre(1, 2));
  EXPECT_THAT(counts(table, "d.g", ", missing=drop"), Pair(2, 1));
  EXPECT_THAT(warnings(table, "d.x", ", missing=drop"), HasSubstr("repeat of the header"));
}

TEST_F(Tables, NaInAColumnOfTextIsALabelWithAWarningUntilAnOptionSettlesIt) {
  constexpr std::string_view table = "g,x\na,1\nNA,2\nb,-999\n";
  EXPECT_THAT(read(table, "d.g == 'NA'", ", missing=drop"), ElementsAre(0, 1, 0));
  EXPECT_THAT(warnings(table, "d.g"), AllOf(HasSubstr("t.csv:3:1"), HasSubstr("na=\"NA\"")));
  EXPECT_THAT(warnings(table, "d.x"), IsEmpty());
  EXPECT_THAT(warnings(table, "d.g", ", na=''"), IsEmpty());
  EXPECT_THAT(refusal(table, "d.g", ", na='NA'"), HasSubstr("no value"));
  EXPECT_THAT(read(table, "d.x[d.g == 'a']", ", na=['NA', '-999'], missing=drop"), ElementsAre(1));
}

TEST_F(Tables, AStrayByteMattersOnlyInAColumnThatIsUsed) {
  using namespace std::string_literals;
  for (const std::string& stray : {"\x81"s, "\xe9"s, "\xff"s, "\0"s}) {
    for (const char* const label : {"Dünger", "D\xfcnger"}) {
      const std::string table = fmt::format("g,note\n{},x{}y\nother,z\n", label, stray);
      EXPECT_THAT(read(table, "d.g == 'Dünger'"), ElementsAre(1, 0)) << table;
    }
  }
  EXPECT_THAT(refusal("g,x\na\x81,1\nb,2\n", "d.g", ", missing=drop"),
              AllOf(HasSubstr("t.csv:2:1"), HasSubstr("UTF-8")));
  EXPECT_THAT(refusal("abc\0\0\0\0\n1\n"s, "1"), HasSubstr("not a text file"));
}

class Netcdf : public Tables {
 protected:
  struct Attribute {
    const char* name;
    hid_t type;
    Numbers values;
  };

  /// Writes a variable, and returns the formula that reads it.
  std::string variable(hid_t type, const Numbers& items, const std::vector<Attribute>& attributes,
                       const std::function<void(hid_t file, hid_t array)>& finish = nullptr) {
    const auto space_of = [](const Numbers& values) {
      const hsize_t count = values.size();
      return hdf5::Handle(H5Screate_simple(1, &count, nullptr));
    };
    files_.write("d.nc", hdf5::file_image([&](hid_t file) {
                   const hdf5::Handle array(H5Dcreate2(file, "t", type, space_of(items),
                                                       H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
                   H5Dwrite(array, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, items.data());
                   for (const auto& [name, stored, values] : attributes) {
                     H5Awrite(hdf5::Handle(H5Acreate2(array, name, stored, space_of(values),
                                                      H5P_DEFAULT, H5P_DEFAULT)),
                              H5T_NATIVE_DOUBLE, values.data());
                   }
                   if (finish) finish(file, array);
                 }));
    return fmt::format("dataset('{}', '/t')", files_.path("d.nc").string());
  }
  void expect_values(const std::string& formula, const Numbers& expected) {
    EXPECT_THAT(read("x\n1\n", formula), Pointwise(testing::NanSensitiveDoubleEq(), expected));
  }

  const hid_t i16_ = H5T_NATIVE_INT16;
  const hid_t f32_ = H5T_NATIVE_FLOAT;
  const hid_t f64_ = H5T_NATIVE_DOUBLE;
};

TEST_F(Netcdf, PackedValuesAreScaledAndThenOffset) {
  expect_values(
      variable(i16_, {2, 5, 40}, {{"scale_factor", f64_, {0.25}}, {"add_offset", f64_, {280}}}),
      {280.5, 281.25, 290});
  expect_values(variable(i16_, {2, 5}, {{"add_offset", f32_, {10}}}), {12, 15});
  const auto make_unsigned = [](hid_t /*file*/, hid_t array) {
    hdf5::set_attribute(array, "_Unsigned", std::string("true"));
  };
  expect_values(variable(i16_, {-2, 5, -1}, {{"_FillValue", i16_, {-1}}}, make_unsigned),
                {65534, 5, NAN});
}

TEST_F(Netcdf, MissingValuesAreFoundBeforeUnpacking) {
  const Attribute scale{"scale_factor", f64_, {2}};
  expect_values(variable(i16_, {-2, -4}, {scale, {"_FillValue", i16_, {-4}}}), {-4, NAN});
  expect_values(variable(i16_, {1, 8, 9}, {{"missing_value", i16_, {8, 9}}}), {1, NAN, NAN});
  expect_values(variable(f32_, {1, 1e20}, {{"missing_value", f64_, {1e20}}}), {1, NAN});
  expect_values(variable(i16_, {0, 1, 5, 6}, {scale, {"valid_range", i16_, {1, 5}}}),
                {NAN, 2, 10, NAN});
  expect_values(variable(i16_, {0, 1, 5, 6}, {scale, {"valid_range", f32_, {2, 10}}}),
                {NAN, 2, 10, NAN});
  expect_values(variable(f64_, {-1, 0}, {{"valid_min", f64_, {0}}}), {NAN, 0});
}

TEST_F(Netcdf, TheDefaultFillIsMissingOnlyInANetcdfFile) {
  const auto as_netcdf = [](hid_t file, hid_t /*array*/) {
    hdf5::set_attribute(file, "_NCProperties", std::string("version=2"));
  };
  // These are NC_FILL_SHORT, NC_FILL_FLOAT and NC_FILL_UBYTE.
  expect_values(variable(i16_, {1, -32767}, {}, as_netcdf), {1, NAN});
  expect_values(variable(f32_, {1, 9.9692099683868690e+36}, {}, as_netcdf), {1, NAN});
  expect_values(variable(H5T_NATIVE_UINT8, {1, 255}, {}, as_netcdf), {1, 255});
  expect_values(variable(i16_, {1, -32767}, {}), {1, -32767});
}

TEST_F(Netcdf, MissingValuesAreWarnedOfAndCanBeDropped) {
  std::string formula = variable(i16_, {1, -9, 3}, {{"_FillValue", i16_, {-9}}});
  EXPECT_THAT(warnings("x\n1\n", formula),
              AllOf(HasSubstr("1 missing value"), HasSubstr("_FillValue")));
  formula.insert(formula.size() - 1, ", missing=drop");
  expect_values(formula, {1, 3});
  EXPECT_THAT(warnings("x\n1\n", formula), HasSubstr("dropped 1 row"));
}

TEST(Text, IsAlignedByItsWidthOnATerminal) {
  EXPECT_EQ(aligned({{"東京", "1"}, {"e\u0301", "2"}, {"abc", "3"}}, 0),
            "東京  1\ne\u0301     2\nabc   3\n");
  const auto file = std::make_shared<const Source>(Source{"f", "東京\tx"});
  EXPECT_EQ(diagnostic({file, 7}, "error", "no"), "f:1:4: error: no\n    東京 x\n         ^");
}

TEST(Text, IsNotUtf8IfOverlongCutShortOrASurrogate) {
  EXPECT_THAT(first_character("€1"), Pair(U'€', 3));
  for (const char* const bytes :
       {"\xc0\x80", "\xe2\x82", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\x81"})
    EXPECT_EQ(first_character(bytes).second, 0);
}

}  // namespace
}  // namespace tombola::test
