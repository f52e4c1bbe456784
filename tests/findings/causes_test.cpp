#include <gmock/gmock.h>

#include <cmath>
#include <functional>

#include "findings/failure.hpp"
#include "findings/sample.hpp"
#include "report/findings.hpp"

namespace assay::findings {
namespace {

using testing::HasSubstr;
using Formula = std::function<double(int, int)>;
using Place = std::function<bool(int, int)>;

/// A repeatable number from 0 to 1 for each cell.
double random_at(int y, int x) {
  return static_cast<double>(
             mix_bits(static_cast<std::uint64_t>(y) * 100'003 + static_cast<std::uint64_t>(x)) >> 11) *
         0x1p-53;
}

double before(int y, int x) { return 3 + std::sin(y / 7.0 + 0.2) * std::cos(x / 9.0) + x / 200.0; }
double change(int y, int x) { return 0.02 + 0.01 * std::sin(x / 5.0 + y / 11.0); }
double after(int y, int x) { return before(y, x) + change(y, x); }
/// An update that is wrong in no simple way.
double spoiled(int y, int x) { return before(y, x) + change(y, x) * (0.2 + 0.6 * random_at(y, x)); }

Formula wrong_in(const Place& place, const Formula& wrong, const Formula& right = after) {
  return [=](int y, int x) { return place(y, x) ? wrong(y, x) : right(y, x); };
}

/// On 2 x 2 blocks. The seams of the default shape are at row 24 and column 30.
Failure failure_of(const Formula& candidate, const Formula& reference = after,
                   const Formula& previous = before, const Shape& shape = {48, 60}) {
  Failure failure{.shape = shape, .reference = {}, .candidate = {}, .blocks = {}};
  for (int y = 0; y < static_cast<int>(shape[0]); ++y) {
    for (int x = 0; x < static_cast<int>(shape[1]); ++x) {
      failure.reference.push_back(reference(y, x));
      failure.candidate.push_back(candidate(y, x));
      if (previous) failure.previous.push_back(previous(y, x));
    }
  }
  const Grid blocks = Grid::within(whole(shape), {shape[0] / 2, shape[1] / 2});
  for (std::uint64_t i = 0; i < blocks.size(); ++i) failure.blocks.push_back(blocks[i]);
  return failure;
}

std::string text_of(const Failure& failure) {
  const ArrayReport entry = explain(failure);
  std::string text;
  for (const Finding& finding : entry.findings) text += finding.text + "\n" + finding.next_step + "\n";
  for (const std::string& hint : entry.hints) text += hint + "\n";
  return text;
}

/// "none" if there is none. An array never has two, and only rounding comes with a limit.
std::string cause_of(const Failure& failure) {
  const ArrayReport entry = explain(failure);
  EXPECT_GT(entry.mismatches, 0U);
  std::string causes;
  for (const Finding& finding : entry.findings) {
    if (finding.cause) causes += name_of(*finding.cause);
    EXPECT_EQ(!finding.rule.empty() && !finding.rule.starts_with("up_to"), finding.cause == Cause::Rounding)
        << finding.rule;
  }
  return causes.empty() ? "none" : causes;
}

bool at_seam(int /*y*/, int x) { return x == 29 || x == 30; }
bool at_wall(int y, int x) { return x == 0 && y > 4 && y < 17; }
bool scattered(int y, int x) { return random_at(x, y) < 0.01; }
bool in_disc(int y, int x) { return std::hypot(y - 20, x - 22) < 9; }

struct Bug {
  std::string name;
  Formula candidate;
  std::string cause;

  friend std::ostream& operator<<(std::ostream& out, const Bug& bug) { return out << bug.name; }
};

std::vector<Bug> bugs() {
  const auto narrowed = [](double value) { return static_cast<double>(static_cast<float>(value)); };
  const Formula zero = [](int, int) { return 0; };
  return {
      {"NotCopiedBack", before, "stale"},
      {"MissingBranch", wrong_in(in_disc, before), "stale"},
      {"NoRemainderLoop", wrong_in([](int, int x) { return x % 30 >= 24; }, before), "bounds"},
      {"FirstRowSkipped", wrong_in([](int y, int) { return y % 24 == 0; }, before), "bounds"},
      {"ZeroedBox", wrong_in([](int y, int x) { return y > 30 && x > 9 && x < 40; }, zero), "unwritten"},
      {"MarkedMemory", wrong_in(in_disc, [](int, int) { return std::bit_cast<double>(0xCDCDCDCDCDCDCDCDU); }),
       "unwritten"},
      {"WrongUnit", [](int y, int x) { return 2.54 * after(y, x); }, "constant"},
      {"WrongTimeStep", [](int y, int x) { return before(y, x) + change(y, x) / 2; }, "constant"},
      {"WrongSign", [](int y, int x) { return before(y, x) - change(y, x); }, "constant"},
      {"FloatLiteral", [=](int y, int x) { return after(y, x) * narrowed(0.1) / 0.1; }, "single_precision"},
      {"FloatTemporary", [=](int y, int x) { return before(y, x) + narrowed(change(y, x)); },
       "single_precision"},
      {"FloatArray", [=](int y, int x) { return narrowed(after(y, x)); }, "single_precision"},
      {"ShiftedStore", [](int y, int x) { return after(y, (x + 59) % 60); }, "layout"},
      {"BlocksMirrored", [](int y, int x) { return after(y, x / 30 * 30 + 29 - x % 30); }, "layout"},
      {"DroppedExchange", wrong_in(at_seam, spoiled), "halo"},
      {"SeamCountedTwice",
       wrong_in([](int, int x) { return x == 30; }, [](int y, int x) { return 2 * after(y, x); }), "halo"},
      {"WrongWall", wrong_in(at_wall, spoiled), "boundary"},
      {"WallWithWrongSign", wrong_in(at_wall, [](int y, int x) { return -after(y, x); }), "boundary"},
      {"LostUpdates", wrong_in(scattered, spoiled), "race"},
      {"WholeUpdatesLost", wrong_in(scattered, before), "race"},
      // Each of these has a look of some cause, and does not prove it.
      {"WrongFormula", spoiled, "none"},
      {"WrongBranch", wrong_in(in_disc, spoiled), "none"},
      {"LimiterGivesZero", wrong_in(in_disc, zero), "none"},
      {"OneCellOnAWall", wrong_in([](int y, int x) { return x == 0 && y == 9; }, spoiled), "none"},
      {"OneLaneOfEachVector", wrong_in([](int y, int x) { return x % 8 == 3 && y % 4 == 1; }, spoiled),
       "none"},
      {"FirstRowOfBlocksWrong", wrong_in([](int y, int) { return y % 24 == 0; }, spoiled), "none"},
  };
}

class EveryBug : public testing::TestWithParam<Bug> {};

TEST_P(EveryBug, GetsItsCause) { EXPECT_EQ(cause_of(failure_of(GetParam().candidate)), GetParam().cause); }

TEST_P(EveryBug, GetsItsCauseAmongRoundingErrorsWithAndWithoutALimit) {
  Failure failure = failure_of(GetParam().candidate);
  for (std::size_t i = 0; i < failure.reference.size(); ++i)
    failure.reference[i] *= 1 + 0x1p-52 * static_cast<double>(mix_bits(i) % 3);
  EXPECT_EQ(cause_of(failure), GetParam().cause);
  failure.limits.scaled = 1e-13;
  EXPECT_EQ(cause_of(failure), GetParam().cause);
}

TEST_P(EveryBug, GetsNoCauseAfterAnEarlierFailure) {
  Failure failure = failure_of(GetParam().candidate);
  failure.run.follows_a_failure = true;
  EXPECT_EQ(cause_of(failure), "none");
}

TEST_P(EveryBug, GetsNoOtherCauseWithoutThePreviousValues) {
  EXPECT_THAT(cause_of(failure_of(GetParam().candidate, after, nullptr)),
              testing::AnyOf(GetParam().cause, "none"));
}

TEST_P(EveryBug, IsNeverOfferedALimit) {
  EXPECT_THAT(text_of(failure_of(GetParam().candidate)), testing::Not(HasSubstr("limit that")));
}

INSTANTIATE_TEST_SUITE_P(Causes, EveryBug, testing::ValuesIn(bugs()),
                         [](const auto& test) { return test.param.name; });

TEST(Causes, AreFoundFromASampleOfALargeArray) {
  const auto cause = [](const Formula& candidate) {
    return cause_of(failure_of(candidate, after, before, {400, 600}));
  };
  EXPECT_EQ(cause(before), "stale");
  EXPECT_EQ(cause([](int y, int x) { return before(y, x) + 3 * change(y, x); }), "constant");
  EXPECT_EQ(cause(wrong_in([](int, int x) { return x == 299 || x == 300; }, spoiled)), "halo");
}

TEST(Causes, AFrontAlongASeamOrAWallDoesNotMakeItTheCause) {
  for (const Place& front : {Place(at_seam), Place([](int, int x) { return x < 2; })}) {
    const Failure failure = failure_of(wrong_in(front, spoiled, before), wrong_in(front, after, before));
    EXPECT_EQ(cause_of(failure), "none");
    EXPECT_THAT(text_of(failure), HasSubstr("set halo"));
  }
}

TEST(Causes, TheRowsOfAPlanarFlowCountAsOneValue) {
  const auto planar = [](const Formula& formula) { return [=](int, int x) { return formula(0, x); }; };
  const Formula front = wrong_in([](int, int x) { return x == 17; }, after, before);
  const Formula too_fast = wrong_in([](int, int x) { return x == 17; },
                                    [](int y, int x) { return before(y, x) + 4.5 * change(y, x); }, before);
  EXPECT_EQ(cause_of(failure_of(planar(too_fast), planar(front), planar(before))), "none");
}

TEST(Causes, AFrontThatFailsToCrossASeamIsNotCalledStale) {
  const Formula at_rest = [](int, int x) { return x < 30 ? 2 : 1; };
  const Formula arrived = wrong_in([](int, int x) { return x == 30; }, after, at_rest);
  const Failure failure = failure_of(at_rest, arrived, at_rest);
  EXPECT_EQ(cause_of(failure), "none");
  EXPECT_THAT(text_of(failure), HasSubstr("still holds its value"));
}

TEST(Causes, GhostsThatPassedRuleOutTheExchange) {
  Failure failure = failure_of(wrong_in(at_seam, spoiled));
  failure.run = {.role = CheckRole::Output, .halo = RunFacts::Outcome::Passed};
  EXPECT_EQ(cause_of(failure), "none");
}

TEST(Causes, ThePeaksOfErrorsThatReachTheLimitAreNoRace) {
  Failure failure = failure_of([](int y, int x) { return after(y, x) + 1e-4 * random_at(y, x); });
  failure.limits.atol = 0.99e-4;
  EXPECT_EQ(cause_of(failure), "none");
}

TEST(Causes, RoundingThatHasGrownToTheLimitIsNotSinglePrecision) {
  Failure failure = failure_of([](int y, int x) { return after(y, x) * (1 + 2e-8 * random_at(y, x)); });
  failure.limits.rtol = 1e-8;
  EXPECT_EQ(cause_of(failure), "none");
}

TEST(Causes, RoundingGetsALimitThatPasses) {
  for (const double size : {4e-16, 1e-13}) {
    Failure failure =
        failure_of([=](int y, int x) { return after(y, x) * (1 + size * (random_at(y, x) - 0.5)); });
    EXPECT_EQ(cause_of(failure), "rounding");
    const std::string rule = explain(failure).findings.at(0).rule;
    const double limit = std::stod(rule.substr(rule.find('=') + 1));
    failure.limits =
        rule.starts_with("ulp") ? Limits{.ulp = static_cast<std::uint64_t>(limit)} : Limits{.rtol = limit};
    EXPECT_EQ(explain(failure).mismatches, 0U) << rule;
  }
}

TEST(Causes, LargeErrorsInTinyValuesAreNotRounding) {
  const auto faded = [](const Formula& formula) {
    return [=](int y, int x) { return formula(y, x) * std::pow(10.0, x - 59); };
  };
  EXPECT_EQ(cause_of(failure_of(faded(wrong_in(at_wall, spoiled)), faded(after), faded(before))), "boundary");
  EXPECT_EQ(cause_of(failure_of(faded(wrong_in(in_disc, spoiled)), faded(after), faded(before))), "none");
}

TEST(Causes, OneUlpAlongASeamGetsNoLimit) {
  const Failure failure =
      failure_of(wrong_in(at_seam, [](int y, int x) { return std::nextafter(after(y, x), 0); }));
  EXPECT_EQ(cause_of(failure), "none");
  EXPECT_THAT(text_of(failure), HasSubstr("first trace of a bug"));
}

TEST(Causes, RanksThatDisagreeAreTheCause) {
  const Failure failure{
      .shape = {}, .reference = {0.25}, .candidate = {0.3}, .run = {.ranks = 2, .ranks_disagree = true}};
  EXPECT_EQ(cause_of(failure), "ranks_disagree");
  EXPECT_EQ(cause_of({.shape = {}, .reference = {0.25}, .candidate = {0.5}, .previous = {0.2}}), "none");
}

TEST(Places, AFewCellsOnASeamOrAWallAreOneFinding) {
  const Place patches = [](int y, int x) { return x == 30 && ((y > 6 && y < 12) || (y > 16 && y < 23)); };
  for (const auto& [place, kind] :
       {std::pair(patches, FindingKind::Seams), std::pair(Place(at_wall), FindingKind::Edges)}) {
    const ArrayReport entry = explain(failure_of(wrong_in(place, spoiled)));
    ASSERT_EQ(entry.findings.size(), 1U);
    EXPECT_EQ(entry.findings[0].kind, kind);
    EXPECT_EQ(entry.findings[0].count, entry.mismatches);
  }
}

TEST(Places, SeamsBetweenTilesAreToldFromThoseBetweenRanks) {
  Failure failure = failure_of(wrong_in(at_seam, spoiled));
  failure.block_ranks = {0, 0, 1, 1};
  EXPECT_THAT(text_of(failure), HasSubstr("seams between the tiles of a rank, at 30 of axis 1"));
  failure.block_ranks = {0, 1, 0, 1};
  EXPECT_THAT(text_of(failure), HasSubstr("seams between ranks, at 30 of axis 1"));
}

TEST(Places, TheFirstMismatchIsTheFirstOfAllBlocks) {
  const Failure failure =
      failure_of(wrong_in([](int y, int x) { return (y == 9 && x == 3) || (y == 5 && x > 40); }, spoiled));
  EXPECT_EQ(explain(failure).first_mismatch, (Shape{5, 41}));
}

TEST(Hints, CopiesThatWereNotJudgedAreMentioned) {
  Failure failure = failure_of(spoiled);
  EXPECT_THAT(text_of(failure), testing::Not(HasSubstr("--check-copies")));
  failure.run.unjudged_copies_differ = true;
  EXPECT_THAT(text_of(failure), HasSubstr("--check-copies"));
}

TEST(CellSample, KeepsEachCellAsOftenAsItsLevelSays) {
  for (const int level : {0, 1, 5, 6, 9}) {
    double kept = 0;
    for (std::uint64_t word = 0; word < 8192; ++word) {
      const SampleLevels levels(mix_bits(word));
      const std::uint64_t chosen = levels.at_least(level);
      kept += std::popcount(chosen);
      for (int cell = 0; cell < 64; ++cell) ASSERT_EQ((chosen >> cell & 1) != 0, levels.of(cell) >= level);
    }
    EXPECT_NEAR(std::ldexp(kept, level) / (64 * 8192), 1, 0.1);
  }
}

}  // namespace
}  // namespace assay::findings
