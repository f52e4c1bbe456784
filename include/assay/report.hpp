#pragma once

#include <assay/check_role.hpp>
#include <assay/export.hpp>
#include <assay/limits.hpp>
#include <complex>
#include <cstdint>
#include <iosfwd>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

// What a comparison found, as plain data, and the functions that write it as text, JSON, JUnit or HTML.
namespace assay {

/// The values are the exit statuses, and the greater one wins.
enum class Verdict { Same = 0, Different = 1, Error = 2 };

/// Why something differs. `Missing` is from the candidate, and `Extra` is in the candidate only. Three
/// are for checks: blocks that do not own each cell once, another mask, and shared copies that differ.
/// `Ids` is for rows that are matched by a key, `Halo` for ghost cells that are not current, and
/// `Coordinates` for cells that have no partner at the same position.
enum class Reason {
  Values,
  Norm,
  Shape,
  Type,
  Attributes,
  Missing,
  Extra,
  Layout,
  Mask,
  Copies,
  Ids,
  Halo,
  Coordinates
};

/// A `File` holds no arrays and is compared as text or as bytes; a `Link` leads nowhere.
enum class ObjectKind { Array, Group, Folder, File, Link, Attribute, Member };

/// One element, for showing.
struct Value {
  /// Strings, names, and numbers that no other alternative holds exactly, are text.
  std::variant<std::string, std::int64_t, std::uint64_t, double, std::complex<double>> data;
  /// The shortest text that reads back as the same value in its own type. Strings are quoted.
  std::string text;
};

/// Where an element lies along a named axis, or which id its row has.
struct Coordinate {
  std::string name;
  /// The index, if the axis has no values of its own. The text of a time is its date.
  Value value;
};

/// The first non-finite or fill mismatch, else the element whose error is furthest above its tolerance, else
/// the one with the largest error. Ties go to the lowest index.
struct Worst {
  std::vector<std::uint64_t> index;
  /// Where in a compound, array or variable-length element, such as "position[2]".
  std::string member;
  Value reference;
  Value candidate;
  std::optional<long double> abs_error;
  std::optional<long double> rel_error;
  std::vector<Coordinate> coordinates;
};

/// Sizes of the error over every finite pair of numbers, passed or not.
struct Errors {
  long double max_abs = 0;
  /// Over the pairs whose reference is not 0.
  long double max_rel = 0;
  std::uint64_t max_ulp = 0;
  long double rel_l2 = 0;
  /// The greatest share of the tolerance that was used, from 0 to 1. Set when the values pass under a
  /// tolerance.
  std::optional<double> limit_used;
  /// The largest finite magnitude in the reference.
  long double max_reference = 0;
};

/// The first seven say where values differ, and the others how.
enum class FindingKind {
  Edges,
  Grid,
  Seams,
  Region,
  Isolated,
  Nonfinite,
  Zeros,
  Scaled,
  Offset,
  Shifted,
  Transposed,
  Permuted,
  Phase,
  Byteswapped,
  Precision,
  Rounding,
  Conjugate,
  Unchanged,
  ScaledChange,
  Garbage,
  Replicas
};

/// Why values differ.
enum class Cause {
  Halo,
  Boundary,
  Bounds,
  Stale,
  Unwritten,
  SinglePrecision,
  Constant,
  Layout,
  Race,
  RanksDisagree,
  Rounding
};

/// A claim about a failure that was tested on the values. It has no part in the verdict.
struct Finding {
  FindingKind kind = FindingKind::Isolated;
  /// The claim, as a phrase.
  std::string text;
  /// The mismatches that it accounts for.
  std::uint64_t count = 0;
  /// 1 if the candidate is too high in all of them, -1 if too low in all, and else 0.
  int sign = 0;
  /// The mismatches that neither this finding nor an earlier one accounts for, and their largest finite
  /// error.
  std::uint64_t remaining = 0;
  double remaining_error = 0;
  /// Whether the counts come from a sample of the mismatches.
  bool estimated = false;
  std::string next_step;
  /// Keys for a rules file that would accept this difference, one on each line. Empty if there are none.
  std::string rule;
  /// The member of a compound that it is about.
  std::string member;
  /// The claim's numbers, such as "period" or "factor". Axes are in C order, from 0.
  std::map<std::string, std::vector<double>> details;
  /// Unset unless the data sets this cause apart from the others.
  std::optional<Cause> cause = std::nullopt;
};

/// What a rule lets a candidate be multiplied by.
enum class UpTo { Sign, Phase, Factor };

/// The factor that the candidate was found to carry, and was divided by before it was compared.
struct Fit {
  UpTo up_to = UpTo::Sign;
  std::complex<double> factor = 1;
  /// How many arrays share it.
  std::uint64_t arrays = 1;
};

/// The relative L2 error, as far as a fingerprint tells it.
struct Estimate {
  double rel_l2 = 0;
  /// The true error lies between these, but for a chance that the docs state.
  double low = 0;
  double high = 0;
  /// The smallest error that can be told from rounding.
  double resolution = 0;
};

/// Shrunken images of a failed array, which only the writers of reports read.
struct Pictures;

/// What one side holds under a name.
struct Description {
  /// An element type such as "f64", or what it is if not an array.
  std::string type;
  /// Empty for a scalar. Unset for groups and for HDF5's null dataspace.
  std::optional<std::vector<std::uint64_t>> shape;
};

/// The check, in a running program, that an entry comes from.
struct Origin {
  /// Unset before the first step.
  std::optional<std::int64_t> step;
  /// The name within the step.
  std::string field;
  /// Empty where it is not known.
  std::string source_file;
  int source_line = 0;
  /// The one that owns the worst element, if there are several.
  std::optional<unsigned> rank;
  /// How the caller writes indices. Those in a report are always in C order, from 0.
  bool axes_reversed = false;
  std::uint8_t index_base = 0;
  /// Which cells no block owns, or two do.
  std::string layout_fault;
  /// The call of the innermost scope around the check, such as "advect#2/flux". `field` starts with it.
  /// Empty outside any scope.
  std::string scope = {};
  CheckRole role = CheckRole::Check;
  /// Where that scope was opened. Empty where it is not known.
  std::string scope_file = {};
  int scope_line = 0;
  /// For a failure in a replay: an input of the call that the driver did not load. Empty if there was none.
  std::string omitted_input = {};
  /// The scope whose own code called this one, as a model's module calls another. Empty where that is not
  /// known.
  std::string caller = {};
};

/// One line of a text file.
struct TextLine {
  /// From 1.
  std::uint64_t number = 0;
  /// A long line is cut down to the part around the difference.
  std::string text;
};

/// Two lines that stand for each other and differ, or a line that only one side has.
struct LineDifference {
  std::optional<TextLine> reference;
  std::optional<TextLine> candidate;
  /// The first word or number that fails, if both sides have the line.
  std::optional<Worst> word = std::nullopt;
};

/// How the lines of two text files differ.
struct TextDifferences {
  std::uint64_t changed = 0;
  std::uint64_t missing = 0;
  std::uint64_t added = 0;
  /// The first few.
  std::vector<LineDifference> first = {};
};

/// The result for one array, or for another object that failed.
struct ArrayReport {
  std::string name;
  ObjectKind kind = ObjectKind::Array;
  Verdict verdict = Verdict::Error;
  std::vector<Reason> reasons;
  std::optional<Description> reference;
  std::optional<Description> candidate;
  /// The tolerance that applied to these values, after rules.
  Limits limits;
  /// Counts of values: each member of a compound counts, and a complex number is one.
  std::uint64_t compared = 0;
  std::uint64_t mismatches = 0;
  std::uint64_t nonfinite_mismatches = 0;
  /// Unset where no numbers were compared.
  std::optional<Errors> errors;
  /// Unset where no value differs at all.
  std::optional<Worst> worst;
  /// The members of a compound that failed. For a check, its mask or shared copies.
  std::vector<ArrayReport> members;
  /// The attributes that failed.
  std::vector<ArrayReport> attributes;
  /// The outermost group, file or folder that is absent together with this object, if any.
  std::string absent_with;
  /// The cause of an error, or how the types differ.
  std::string message;
  /// Next steps for the user.
  std::vector<std::string> hints;
  std::optional<Origin> origin;
  /// Among the mismatches: a fill value, or a cell that was never written, against data.
  std::uint64_t fill_mismatches = 0;
  /// Where and how the values differ. Empty unless the array failed.
  std::vector<Finding> findings;
  /// Set for failures, if pictures were asked for.
  std::shared_ptr<const Pictures> pictures;
  /// Set where a rule accepts equivalent answers.
  std::optional<Fit> fit;
  /// Set where one side is a fingerprint and the hashes differ.
  std::optional<Estimate> estimate;
  /// Whether every cell was seen to be NaN, infinite or a fill value on both sides, so that a pass shows
  /// little.
  bool is_blank = false;
  /// The index of the first element that fails, in C order. Set together with the findings.
  std::optional<std::vector<std::uint64_t>> first_mismatch = std::nullopt;
  /// The values that exceed the tolerance and were excused. They are not among the mismatches.
  std::uint64_t outliers = 0;
  /// Set for a file that was compared word by word. The counts above are then of lines.
  std::optional<TextDifferences> lines = std::nullopt;
};

/// How a program was verified. The last two prove each kernel, and not the free run.
enum class RunMode { Verify, Resync, Replay };

/// The result for one scope, over all of its calls. It covers the scope's own checks, and not those of the
/// scopes inside it.
struct ScopeReport {
  /// The scope's path without repeat numbers, such as "advect/flux".
  std::string name;
  Verdict verdict = Verdict::Same;
  std::uint64_t calls = 0;
  std::uint64_t failed_calls = 0;
  /// The step of the first failure. Unset if there is none, or if it came before the first step.
  std::optional<std::int64_t> first_step;
  /// Names within the scope. A failed input means that a fault lies before the scope, and a failed output
  /// that one lies inside it. A plain check counts as an output.
  std::vector<std::string> failed_inputs;
  std::vector<std::string> failed_outputs;
  /// The largest finite error, as a share of the largest magnitude in its array.
  double largest_error = 0;
  /// Where the scope is opened. Empty where it is not known.
  std::string source_file;
  int source_line = 0;
};

/// Everything that a comparison found.
struct [[nodiscard]] Report {
  Verdict verdict = Verdict::Error;
  std::string reference;
  std::string candidate;
  /// In natural order of their names, or in the order that a program checked them.
  std::vector<ArrayReport> arrays;
  /// What stopped the comparison as a whole. An unreadable array is an entry of `arrays`.
  std::vector<std::string> errors;
  std::vector<std::string> warnings;
  /// Files that were read because an input pointed to them.
  std::vector<std::string> linked_files;
  /// Arrays and files that were selected away.
  std::uint64_t ignored = 0;
  std::uint64_t attributes_compared = 0;
  /// Of the reference's values.
  std::uint64_t bytes_compared = 0;
  double seconds = 0;
  /// What made the golden that a program was verified against.
  std::string provenance;
  /// Unset unless a program was verified.
  std::optional<RunMode> mode = std::nullopt;
  /// In the order of their first calls. The functions below work them out from `arrays`.
  std::vector<ScopeReport> scopes = {};
  /// Of text files, on both sides together.
  std::uint64_t ignored_lines = 0;

  /// Whether everything was compared and passed.
  [[nodiscard]] bool same() const { return verdict == Verdict::Same; }
  /// 0 if the same, 1 if different, and 2 on an error.
  [[nodiscard]] int exit_status() const { return static_cast<int>(verdict); }
};

/// How `write_text` lays a report out.
struct TextStyle {
  bool colour = false;
  /// Lists every array, passed or not, with no bound on the length.
  bool verbose = false;
  /// Draws a small map of the errors for failures that have pictures.
  bool maps = false;
};

/// Writes what `assay diff` prints.
ASSAY_API void write_text(std::ostream& out, const Report& report, const TextStyle& style = {});
/// Writes every entry, in the schema that `--json` uses.
ASSAY_API void write_json(std::ostream& out, const Report& report);
/// Writes JUnit XML, with a test case for each array.
ASSAY_API void write_junit(std::ostream& out, const Report& report);
/// One page that needs no other file. Failures have heat maps if the report has pictures.
ASSAY_API void write_html(std::ostream& out, const Report& report);

/// Writes the text report.
ASSAY_API std::ostream& operator<<(std::ostream& out, const Report& report);

}  // namespace assay
