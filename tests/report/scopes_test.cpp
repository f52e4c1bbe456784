#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <random>
#include <set>

#include "entries.hpp"
#include "report/scope_table.hpp"
#include "report/scope_text.hpp"

namespace assay::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr CheckRole kInput = CheckRole::Input;

/// The kernel `force` goes wrong at step 2, and something between it and `advect` at step 3.
std::vector<ArrayReport> two_faults() {
  std::vector<ArrayReport> entries;
  for (int step = 1; step <= 3; ++step) {
    entries.push_back(passing(step, "eos", "pressure"));
    entries.push_back(step < 2 ? passing(step, "force", "velocity") : failing(step, "force", "velocity"));
    entries.push_back(step < 3 ? passing(step, "advect", "pressure", kInput)
                               : failing(step, "advect", "pressure", kInput));
    entries.push_back(passing(step, "advect", "density"));
  }
  return entries;
}

TEST(Scopes, CountEachCallOnceAndCoverOnlyTheirOwnArrays) {
  const std::vector<ScopeReport> scopes =
      scopes_of({passing(1, "advect/flux", "mass"), failing(1, "advect/flux#2", "mass"),
                 failing(1, "advect/flux#2", "mass#2", CheckRole::Check),
                 failing(1, "advect#2/flux", "rho", kInput), failing(1, "", "energy", CheckRole::Check),
                 passing(1, "eos", "p"), uncompared(passing(1, "advect/flux#2", "energy"), Reason::Missing),
                 passing(2, "advect/flux", "mass")});
  ASSERT_EQ(scopes.size(), 3U);
  EXPECT_EQ(std::tie(scopes[0].name, scopes[0].verdict, scopes[0].calls),
            std::tuple("advect", Verdict::Same, 3U));
  const ScopeReport& flux = scopes[1];
  EXPECT_EQ(
      std::tie(flux.name, flux.verdict, flux.calls, flux.failed_calls, flux.first_step, flux.largest_error),
      std::tuple("advect/flux", Verdict::Different, 4U, 2U, 1, 0.25));
  EXPECT_THAT(flux.failed_inputs, ElementsAre("rho"));
  EXPECT_THAT(flux.failed_outputs, ElementsAre("mass", "energy"));
  EXPECT_EQ(scopes[2].name, "eos");
}

TEST(Scopes, CountTheSameCallsAsASetOfPaths) {
  std::mt19937 random(5);
  const auto repeat = [&] {
    const auto number = random() % (random() % 2 == 0 ? 4 : 700);
    return number < 2 ? std::string() : "#" + std::to_string(number);
  };
  ScopeTable table;
  std::set<std::string> outer;
  std::set<std::string> inner;
  std::set<std::string> failed;
  for (int i = 0; i < 6000; ++i) {
    const int step = i / 2000;
    const std::string parent = "a" + repeat();
    const std::string path = parent + "/b" + repeat();
    table.add(i % 3 == 0 ? failing(step, path, "x") : passing(step, path, "x"));
    outer.insert(std::to_string(step) + parent);
    inner.insert(std::to_string(step) + path);
    if (i % 3 == 0) failed.insert(std::to_string(step) + path);
  }
  const std::vector<ScopeReport> scopes = table.reports();
  EXPECT_EQ(std::tie(scopes.at(0).calls, scopes.at(1).calls, scopes.at(1).failed_calls),
            std::tuple(outer.size(), inner.size(), failed.size()));
}

TEST(Scopes, AreInJsonWithTheModeAndEachEntrysRole) {
  const json report = json::parse(written(write_json, report_of(RunMode::Resync, two_faults())));
  EXPECT_EQ(report["mode"], "resync");
  EXPECT_EQ(report["scopes"][1],
            json::parse(R"({"name": "force", "verdict": "different", "calls": 3, "failed_calls": 2,
      "first_step": 2, "failed_inputs": [], "failed_outputs": ["velocity"], "largest_error": 0.25, "source": "/src/hydro.cpp:7"})"));
  EXPECT_EQ(report["scopes"][0]["first_step"], nullptr);
  EXPECT_EQ(report["arrays"][2]["scope"], "advect");
  EXPECT_EQ(report["arrays"][2]["role"], "input");
}

TEST(KernelTable, BlamesWhatRanBeforeAKernelWhoseInputsAloneFail) {
  EXPECT_EQ(text_of(report_of(RunMode::Resync, two_faults())),
            R"(first divergence: step 2, force/velocity at [1,2]

      kernel   calls  failed  first step  largest error  what failed
ok    eos          3       -           -              0
FAIL  force        3       2           2        2.5e-01  outputs: velocity
INPUT advect       3       1           3        2.5e-01  inputs: pressure

force (hydro.cpp:7) is faulty:
FAIL /step_2/force/velocity  f64[8,8]  3 of 64 differ
     worst at [1,2]: reference 2, candidate 3

a fault lies before advect (hydro.cpp:7), which ran after force; pressure was last checked in eos:
FAIL /step_3/advect/inputs/pressure  f64[8,8]  3 of 64 differ
     worst at [1,2]: reference 2, candidate 3

1 of 3 kernels is faulty: force; a fault lies before advect
3 of 12 arrays differ; 0 B compared in 0.00 s; --resync proves each kernel and not the free run
)");
}

TEST(KernelTable, CallsNoKernelFaultyInAFreeRun) {
  const std::string text = text_of(report_of(RunMode::Verify, two_faults()));
  EXPECT_THAT(text,
              AllOf(HasSubstr("FAIL /step_2/force/velocity"), HasSubstr("downstream: 2 later arrays failed"),
                    HasSubstr("next: --resync"), Not(HasSubstr("FAIL /step_3")), Not(HasSubstr("is faulty")),
                    Not(HasSubstr("free run"))));
}

TEST(KernelTable, CallsNoKernelFaultyThatDidNotRunOrKeptAWrongInput) {
  const std::string text =
      text_of(report_of(RunMode::Resync, {uncompared(passing(1, "force", "mass", kInput), Reason::Shape),
                                          failing(1, "force", "velocity"),
                                          uncompared(passing(1, "advect", "density"), Reason::Missing)}));
  EXPECT_THAT(text, AllOf(HasSubstr("a fault lies before force"), HasSubstr("not compared: density"),
                          HasSubstr("not fully tested: force, advect"), Not(HasSubstr("faulty"))));
}

TEST(KernelTable, CallsNoKernelFaultyForRoundingAndLetsNoneHideBehindIt) {
  const auto rounded = [](int step, const std::string& scope) {
    ArrayReport entry = failing(step, scope, "u", CheckRole::Output, 1e-16);
    entry.findings = {{.kind = FindingKind::Rounding, .text = "within 1 ULP", .cause = Cause::Rounding}};
    return entry;
  };
  const std::string text =
      text_of(report_of(RunMode::Resync, {rounded(1, "eos"), rounded(1, "force"), rounded(1, "advect"),
                                          rounded(2, "eos"), failing(2, "force", "u"), rounded(3, "force")}));
  EXPECT_THAT(text, AllOf(HasSubstr("1 of 3 kernels is faulty: force; rounding alone fails eos, advect\n"),
                          HasSubstr("is faulty:\nFAIL /step_2/force/u"),
                          HasSubstr("the outputs of eos (hydro.cpp:7) differ by rounding alone"),
                          Not(HasSubstr("FAIL /step_1/advect"))));
}

TEST(KernelTable, GivesOneExampleOfARunThatStopsEarly) {
  std::vector<ArrayReport> entries;
  for (const char* scope : {"eos", "force", "advect"})
    entries.push_back(uncompared(passing(2, scope, "u"), Reason::Missing));
  EXPECT_THAT(text_of(report_of(RunMode::Resync, entries)),
              AllOf(HasSubstr("FAIL /step_2/eos/u"), Not(HasSubstr("FAIL /step_2/force")),
                    HasSubstr("not fully tested: all 3 kernels")));
  EXPECT_THAT(text_of(report_of(RunMode::Verify, entries)),
              AllOf(HasSubstr("2 later arrays could not be compared"), Not(HasSubstr("--resync"))));
}

TEST(KernelTable, WarnsThatAnIgnoredInputCanFailACorrectKernel) {
  Report report = report_of(RunMode::Replay, {failing(1, "force", "u")});
  EXPECT_THAT(text_of(report), Not(HasSubstr("ignored")));
  report.ignored = 1;
  EXPECT_THAT(text_of(report), HasSubstr("force is faulty\nignored arrays are not overwritten"));
}

TEST(KernelTable, CountsTheGhostsOfTwoGoldensWithTheirArray) {
  EXPECT_THAT(scopes_of({failing(1, "force", "p#2", kInput), failing(1, "force", "p#2#ghosts/low0", kInput)})
                  .at(0)
                  .failed_inputs,
              ElementsAre("p"));
}

TEST(KernelTable, BreaksLongLinesAfterSemicolons) {
  const std::string part(70, 'x');
  EXPECT_EQ(wrapped_to_screen("a; b\n" + part + "; c; " + part + "; " + part + part + "; d\n"),
            "a; b\n" + part + "; c;\n       " + part + ";\n       " + part + part + ";\n       d\n");
}

TEST(KernelTable, KeepsFailuresOutsideAnyScope) {
  std::vector<ArrayReport> entries = two_faults();
  entries.push_back(failing(3, "", "total", CheckRole::Check));
  EXPECT_THAT(text_of(report_of(RunMode::Resync, entries)),
              HasSubstr("outside any scope:\nFAIL /step_3/total"));
}

TEST(KernelTable, FitsOneScreenAndNamesEveryFaultyKernel) {
  for (const int kernels : {30, 1000}) {
    std::vector<ArrayReport> entries;
    for (int i = 0; i < kernels; ++i) {
      const std::string name = fmt::format("kernel_{}", i);
      entries.push_back(i < 30 && i % 10 == 4 ? failing(1, name, "u") : passing(1, name, "u"));
      if (entries.back().verdict != Verdict::Same)
        entries.back().findings = {
            {.text = "all at the wall", .next_step = "look at " + name, .cause = Cause::Boundary}};
    }
    const std::string text = text_of(report_of(RunMode::Resync, entries));
    EXPECT_LE(screen_lines(text), 51U) << text;
    EXPECT_THAT(text, AllOf(HasSubstr("are faulty: kernel_4, kernel_14, kernel_24"),
                            HasSubstr("FAIL /step_1/kernel_24/u"), HasSubstr("cause: boundary")));
  }
}

TEST(Junit, HasACaseForEachKernelAndForEachCheckOutsideThem) {
  std::vector<ArrayReport> entries = two_faults();
  entries.push_back(passing(3, "", "total", CheckRole::Check));
  Report report = report_of(RunMode::Resync, entries);
  report.candidate = "./port";
  EXPECT_THAT(written(write_junit, report), AllOf(HasSubstr(R"(tests="4" failures="2" errors="0")"),
                                                  HasSubstr(R"(classname="./port" name="eos"/>)"),
                                                  HasSubstr(R"(classname="./port" name="/step_3/total"/>)"),
                                                  HasSubstr(R"(message="force (hydro.cpp:7) is faulty")"),
                                                  HasSubstr(R"(message="a fault lies before advect)")));
}

TEST(KernelGrid, KeepsOneFailedStepAmongManyInAFewColumns) {
  std::vector<ArrayReport> entries;
  entries.reserve(5000);
  for (int step = 0; step < 5000; ++step)
    entries.push_back(step == 3333 ? failing(step, "a", "u") : passing(step, "a", "u"));
  const std::string page = written(write_html, report_of(RunMode::Resync, entries));
  const std::size_t start = page.find("{\"entryCount\"");
  const json data = json::parse(page.substr(start, page.find("</script>", start) - start));
  const std::string cells = data["kernels"][0]["cells"];
  ASSERT_EQ(cells.size(), data["columns"].size());
  EXPECT_LE(cells.size(), 240U);
  ASSERT_EQ(std::count(cells.begin(), cells.end(), '1') + 1, std::ssize(cells));
  EXPECT_EQ(data["columns"].at(cells.find('5')).dump(), "[3328,3359]");
  const json& points = data["fields"][0]["points"];
  EXPECT_LE(points.size(), 160U);
  EXPECT_THAT(points.dump(), HasSubstr("[3333,1.0,true,3333]"));
}

}  // namespace
}  // namespace assay::test
