#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "entries.hpp"
#include "flags/report_files.hpp"
#include "report/html_lists.hpp"
#include "report/spool.hpp"

namespace assay::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class ReportFolder : public testing::Test {
 protected:
  ReportFolder() { std::filesystem::create_directory(folder_); }
  ~ReportFolder() override { std::filesystem::remove_all(folder_); }

  [[nodiscard]] std::string path(const char* name) const { return folder_ / name; }
  [[nodiscard]] std::string content(const char* name) const {
    std::ostringstream text;
    text << std::ifstream(path(name)).rdbuf();
    return text.str();
  }
  [[nodiscard]] ReportChoice all_formats() const {
    return {{{"--json", path("json"), json_renderer},
             {"--junit", path("junit"), junit_renderer},
             {"--html", path("html"), html_renderer}}};
  }

 private:
  std::filesystem::path folder_ =
      std::filesystem::path(testing::TempDir()) / ("assay-reports-" + std::to_string(getpid()));
};

TEST_F(ReportFolder, HoldsNothingUntilTheRunFinishesAndThenTheWholeReport) {
  Report report = report_of(RunMode::Verify, {});
  for (int step = 0; step < 1500; ++step) report.arrays.push_back(passing(step, "", "u"));
  ReportFiles files(all_formats(), {});
  for (const ArrayReport& entry : report.arrays) files.add(entry);
  EXPECT_EQ(content("json") + content("junit") + content("html"), "");

  std::ostringstream text;
  files.finish(report_of(RunMode::Verify, {}), text);
  EXPECT_THAT(text.str(), HasSubstr("1,500 arrays are the same"));
  EXPECT_EQ(nlohmann::json::parse(content("json"))["arrays"].at(1499)["name"], "/step_1499/u");
  EXPECT_EQ(content("junit"), written(write_junit, report));
}

TEST_F(ReportFolder, LosesEarlierReportsAndNothingElse) {
  std::ostringstream text;
  ReportFiles(all_formats(), {}).write(report_of(RunMode::Verify, {passing(1, "", "u")}), text);
  std::ofstream(path("notes")) << "mine";
  ReportChoice choice = all_formats();
  for (const char* name : {"notes", "absent", "."})
    choice.targets.push_back({"--json", path(name), json_renderer});
  ReportFiles::clear_earlier(choice);
  EXPECT_EQ(content("json") + content("junit") + content("html") + content("notes"), "mine");
  EXPECT_FALSE(std::filesystem::exists(path("absent")));
}

TEST(Crash, LeavesTheFirstDivergenceAndTheErrorInEveryFormat) {
  for (const char* scope : {"", "force"}) {
    Report report = report_of(RunMode::Verify, {passing(1, scope, "u"), failing(2, scope, "u")});
    report.verdict = Verdict::Error;
    report.errors = {"the program died of SIGSEGV"};
    for (const std::string& text :
         {text_of(report), written(write_junit, report), written(write_html, report)})
      EXPECT_THAT(text, AllOf(HasSubstr("SIGSEGV"), HasSubstr("step 2, "), HasSubstr("u at [1,2]")));
    const auto parsed = nlohmann::json::parse(written(write_json, report));
    EXPECT_EQ(parsed["first_divergence"]["step"], 2);
    EXPECT_EQ(parsed["errors"].size(), 1U);
  }
}

TEST(Junit, FailsWheneverTheReportDoes) {
  Report report = report_of(RunMode::Verify, {passing(1, "", "u")});
  report.verdict = Verdict::Error;
  EXPECT_THAT(written(write_junit, report), HasSubstr(R"(errors="1")"));
}

TEST(Text, SamplesTheGrowthOfALongRunEvenly) {
  Report report = report_of(RunMode::Verify, {failing(0, "", "u")});
  for (int step = 1; step <= 4096; ++step)
    report.arrays.push_back(failing(step, "", "u", CheckRole::Check, step));
  EXPECT_THAT(text_of(report),
              HasSubstr("growth: 1.0e+00 at step 0, 1.0e+03 at step 1024, 2.0e+03 at step 2048, 3.1e+03 at "
                        "step 3072, 4.1e+03 at step 4096; fails 4,097 of these 4,097 steps"));
}

TEST(Text, GroupsArraysOnlyWithTheirFinding) {
  std::vector<ArrayReport> entries;
  for (const char* name : {"/a", "/b", "/c", "/d"}) {
    entries.push_back(uncompared(passing(1, "", "u"), Reason::Shape));
    entries.back().name = name;
    entries.back().origin.reset();
    if (entries.size() < 4)
      entries.back().findings = {{.kind = FindingKind::Transposed, .text = "the axes are swapped"}};
  }
  EXPECT_THAT(text_of(report_of(std::nullopt, entries)),
              HasSubstr("a, b, c\n     what: the axes are swapped\nFAIL /d"));
}

TEST(Text, GivesTheFirstWrongCellBesideTheWorst) {
  Report report = report_of(RunMode::Verify, {failing(1, "", "u")});
  report.arrays[0].first_mismatch = {0, 5};
  EXPECT_THAT(text_of(report), HasSubstr("worst at [1,2]: reference 2, candidate 3; first wrong at [0,5]\n"));
  EXPECT_THAT(written(write_json, report), HasSubstr(R"("first_mismatch":[0,5])"));
}

TEST(Text, LeavesAHugeRelativeErrorOutOfAPass) {
  ArrayReport entry = passing(1, "", "u");
  entry.errors = Errors{.max_abs = 1e-20L, .max_rel = 1.5e276L};
  std::ostringstream text;
  write_text(text, report_of(RunMode::Verify, {entry}), {.verbose = true});
  EXPECT_THAT(text.str(), AllOf(HasSubstr("largest error abs 1.0e-20"), Not(HasSubstr("e+276"))));
}

TEST(Spool, LosesNothingWithoutATemporaryFolder) {
  const std::string earlier = testing::TempDir();
  setenv("TMPDIR", "/nonexistent/folder", /*replace=*/1);
  Spool spool;
  std::string expected;
  for (char letter = 'a'; letter <= 'z'; ++letter) {
    spool.append(std::string(30'000, letter));
    expected += std::string(30'000, letter);
  }
  setenv("TMPDIR", earlier.c_str(), /*replace=*/1);
  std::ostringstream out;
  spool.copy_to(out);
  EXPECT_TRUE(out.str() == expected);
}

TEST(BoundedList, DropsPassesBeforeFailuresAndLaterItemsFirst) {
  page::BoundedList list(16);
  for (const int item : {10, 11, 12, 13, 14}) list.add(item, page::Priority::Pass);
  list.add(20, page::Priority::Failure);
  list.add(30, page::Priority::Error);
  std::ostringstream out;
  list.write(out, "x");
  EXPECT_EQ(out.str(), ",\n\"x\":[\n30,\n20,\n10,\n11]");
}

}  // namespace
}  // namespace assay::test
