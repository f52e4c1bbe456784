// libFuzzer targets for the parsers that Assay has of its own. ASSAY_FUZZ_TARGET picks one.
// Any input may be refused with an Error; nothing else may happen.

#include <sys/mman.h>

#include <cstring>
#include <map>

#include "core/calendar.hpp"
#include "core/fail.hpp"
#include "core/numpy_time.hpp"
#include "core/text.hpp"
#include "fingerprint/estimate.hpp"
#include "fingerprint/file.hpp"
#include "fingerprint/words.hpp"
#include "formats/amrex/headers.hpp"
#include "formats/codecs.hpp"
#include "formats/hdf5/chunk_tree.hpp"
#include "formats/hdf5/object_header.hpp"
#include "formats/netcdf/classic_layout.hpp"
#include "formats/npy/npy.hpp"
#include "formats/npz/npz.hpp"
#include "formats/raw/raw.hpp"
#include "formats/safetensors/safetensors.hpp"
#include "formats/text/column_type.hpp"
#include "formats/text/text.hpp"
#include "formats/text/words.hpp"
#include "formats/tree.hpp"
#include "formats/vtk/vtk.hpp"
#include "formats/zarr/metadata.hpp"
#include "rules/rules.hpp"

namespace assay {
namespace {

using FilePtr = std::shared_ptr<const File>;

constexpr std::uint64_t kMostBytes = 1 << 20;

void read_all(Source& source) {
  for (const std::string& name : source.child_names()) read_all(*source.child(name));
  if (!source.has_values()) return;
  const std::unique_ptr<Array> array = source.array();
  const ArrayInfo& info = array->info();
  if (info.type.name().empty()) std::abort();
  if (info.count() == 0 || byte_count(info.shape, info.type.size) > kMostBytes) return;
  array->reader(0)->read(whole(info.shape));
  if (info.count() > 1) array->reader(0)->read(halves(whole(info.shape)).second);
}

template <auto kRecognises, auto kOpen>
void format(const FilePtr& file) {
  if (kRecognises(*file)) read_all(*kOpen(file));
}

void fortran_records(const FilePtr& file) {
  const std::unique_ptr<Source> source = raw::open(file);
  read_all(*source);
  static_cast<void>(raw::broken_record(file));
  read_all(*source->read_as({.type = "i16", .offset = 2, .records = RawFormat::Records::Joined}));
}

void lzf(const FilePtr& file) {
  const std::string text = file->read_text(0, file->size());
  const std::vector<char> input(text.begin(), text.end());  // With no spare bytes to hide an overrun.
  for (const std::size_t room : {40U, 333U, 4096U}) {
    std::vector<std::byte> output(room);
    if (decompress_lzf(std::as_bytes(std::span(input)), output) > room) std::abort();
  }
}

/// The first two bytes, which the parsers never look at, give the address of an object's header.
void hdf5_structures(const FilePtr& file) {
  if (file->size() < 2) return;
  const std::uint64_t address = hdf5::number_at(file->read_text(0, 2), 0, 2);
  static_cast<void>(hdf5::outline_header(*file, address));
  static_cast<void>(hdf5::walk_chunk_tree(*file, address, 2,
                                          [](const Shape&, const hdf5::ChunkLocation&) { return true; }));
}

void netcdf_layout(const FilePtr& file) { static_cast<void>(netcdf::data_offsets(*file)); }

/// Each line gets the right checksum, or the fuzzer would seldom get past it.
void fingerprint_lines(const FilePtr& file) {
  const std::string input = file->read_text(0, file->size());
  std::string_view rest = input;
  std::string text = std::string(fingerprint::take_word(rest, '\n')) + '\n';
  while (!rest.empty()) {
    const std::string_view line = fingerprint::take_word(rest, '\n');
    text += line.starts_with('!') ? std::string(line.substr(1))
                                  : fingerprint::sealed(line.substr(0, line.rfind(' ')));
  }
  const fingerprint::Tree tree = fingerprint::tree_in(text);
  const fingerprint::Part* earlier = nullptr;
  for (const fingerprint::Object& object : tree) {
    for (const fingerprint::Part& part : object.values.parts) {
      if (earlier != nullptr && earlier->is_listed == part.is_listed) {
        const Estimate estimate = fingerprint::estimate(*earlier, part);
        if (!(estimate.low <= estimate.rel_l2 && estimate.rel_l2 <= estimate.high)) std::abort();
      }
      earlier = &part;
    }
  }
  if (fingerprint::tree_in(fingerprint::text_of(tree)).size() != tree.size()) std::abort();
}

/// Parses the text under each profile, and asks what the rules say about each object on a path.
void rules_file(const FilePtr& file) {
  const std::string text = file->read_text(0, file->size());
  for (const char* profile : {"", "gpu"}) {
    Rules rules({}, parse_rules(text, "rules.toml", profile));
    Rules::Cursor cursor = rules.root();
    const std::unique_ptr<Source> group =
        source_of({.children = {{"density", std::make_shared<TreeNode>()}}}, "file");
    for (const std::string name : {"step_1", "fields", "rho"}) {
      static_cast<void>(rules.renames(*group, cursor, /*is_root_of_file=*/name == "step_1"));
      cursor = rules.enter(cursor, {.name = name, .has_children = name != "rho"});
      if (rules.selects(cursor) && rules.rules_out(cursor)) std::abort();
      static_cast<void>(rules.policy(cursor));
      static_cast<void>(rules.enter_members(cursor, {"position", "position.x"}));
      static_cast<void>(rules.reading(cursor, 1));
      static_cast<void>(rules.ignores_attribute(cursor, "units"));
    }
    static_cast<void>(rules.unused());
  }
}

/// The first line is a glob. Each later one is a step down a tree: a letter whose bits say what kind of
/// object it is, and then its name. A match must cover all that is below it, and a glob that says it cannot
/// match below a group must not, since the walk then leaves that group's errors out.
void glob_and_path(const FilePtr& file) {
  const std::string input = file->read_text(0, file->size());
  std::string_view rest = input;
  const Glob glob{std::string(fingerprint::take_word(rest, '\n'))};
  Glob::State state = glob.at_root();
  bool may_match = true;
  while (!rest.empty()) {
    const std::string_view line = fingerprint::take_word(rest, '\n');
    if (line.size() < 2) continue;
    const std::string name(line.substr(1));
    const Step step{.name = name,
                    .has_children = (line[0] & 1) != 0,
                    .is_file = (line[0] & 2) != 0,
                    .in_golden = (line[0] & 4) != 0,
                    .is_scope = (line[0] & 8) != 0};
    const Glob::State next = glob.after(state, step);
    if (state.covers && !next.covers) std::abort();
    // A glob starts afresh in each file, and at each step of a golden.
    may_match = step.is_file || next.at_step || (may_match && glob.may_match_below(state));
    if (!may_match && glob.ends_at(next)) std::abort();
    state = next;
  }
}

/// The words of each line must be its bytes, in order, apart from spaces and the dots of a leader.
void text_file(const FilePtr& file) {
  text::LineReader lines(file, {});
  for (text::Line line; lines.next(line);) {
    std::string kept;
    text::Words words(line.text);
    for (text::Word word; words.next(word);) {
      if (word.text.empty()) std::abort();
      if (word.is_wide && std::isnan(static_cast<double>(text::wide_value(word.text)))) std::abort();
      kept += word.text;
    }
    std::string all(line.text);
    const auto is_dropped = [](char letter) {
      return letter == '.' || letter == ' ' || (letter >= '\t' && letter <= '\r');
    };
    std::erase_if(all, is_dropped);
    std::erase_if(kept, is_dropped);
    if (kept != all) std::abort();
    if (const std::optional<TimeUnits> times = TimeUnits::parse(line.text, ""))
      static_cast<void>(times->text(1));
    static_cast<void>(NumpyTime(line.text).text(INT64_MAX));
  }
  const std::shared_ptr<Source> source = text::open(raw::open(file), {});
  for (const std::string& name : source->child_names()) {
    const std::unique_ptr<Source> child = source->child(name);
    if (const text::FreeText* outside = text::free_text_of(*child)) {
      text::LineReader aside = outside->lines();
      for (text::Line line; aside.next(line);) continue;
    } else if (child->has_values()) {
      const std::unique_ptr<Source> first = source->child(source->child_names().back());
      std::array<ArrayPtr, 2> columns{child->array(),
                                      first->kind() == Source::Kind::Array ? first->array() : child->array()};
      text::give_common_type(columns, /*loosens_only_floats=*/true);
      for (const ArrayPtr& column : columns) column->reader(0)->read(whole(column->info().shape));
    }
  }
}

/// A file that lists others would lead the fuzzer round the file system.
void vtk_file(const FilePtr& file) {
  constexpr std::uint64_t kMostEntities = 1 << 12;
  if (!vtk::recognises(*file) || !vtk::files_listed_in(*file).empty()) return;
  const std::unique_ptr<Source> source = vtk::open(file);
  read_all(*source);
  const std::shared_ptr<const mesh::Mesh> stored = vtk::mesh_in(*source);
  if (!stored || stored->point_count + stored->cell_count > kMostEntities) return;
  const mesh::Matching matching({stored, stored}, mesh::kDefaultTolerance);
  if (matching.match()->unmatched.empty()) static_cast<void>(matching.regions());
}

/// The first line is the metadata, the second the attributes, and the rest a chunk.
void zarr_array(const FilePtr& file) {
  const std::string input = file->read_text(0, file->size());
  std::string_view rest = input;
  const std::string_view text = fingerprint::take_word(rest, '\n');
  const zarr::Metadata metadata = zarr::parse_metadata(text, fingerprint::take_word(rest, '\n'));
  if (!metadata.refusal.empty() || rest.empty()) return;
  Buffer chunk;
  Buffer spare;
  std::memcpy(chunk.reserve(rest.size()), rest.data(), rest.size());
  if (metadata.codecs.decode(chunk, rest.size(), spare, kMostBytes).size() > kMostBytes + rest.size())
    std::abort();
}

void amrex_header(const FilePtr& file) {
  const std::string text = file->read_text(0, file->size());
  if (text.starts_with('F')) {
    static_cast<void>(amrex::parse_fab_header(text, 2).cells.extent());
  } else if (text.starts_with('H')) {
    for (const amrex::Level& level : amrex::parse_header(text).levels)
      static_cast<void>(level.domain.extent());
  } else {
    for (const amrex::Fab& fab : amrex::parse_level_header(text, 2))
      static_cast<void>(fab.cells.within(fab.layout ? fab.layout->cells : fab.cells));
  }
}

void run(std::span<const std::byte> input) {
  static const std::map<std::string_view, void (*)(const FilePtr&)> targets{
      {"npy", format<npy::recognises, npy::open>},
      {"npz", format<npz::recognises, npz::open>},
      {"safetensors", format<safetensors::recognises, safetensors::open>},
      {"fortran", fortran_records},
      {"fingerprint", fingerprint_lines},
      {"rules", rules_file},
      {"glob", glob_and_path},
      {"text", text_file},
      {"vtk", vtk_file},
      {"zarr", zarr_array},
      {"amrex", amrex_header},
      {"lzf", lzf},
      {"hdf5", hdf5_structures},
      {"netcdf", netcdf_layout}};
  static const auto target = targets.at(environment_variable("ASSAY_FUZZ_TARGET"));
  const int descriptor = memfd_create("input", 0);
  const std::string path = fmt::format("/proc/self/fd/{}", descriptor);
  const File written(descriptor, path);
  written.write(0, input);
  try {
    target(File::open(path));
  } catch (const Error&) {
    return;
  }
}

}  // namespace
}  // namespace assay

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  assay::run(std::as_bytes(std::span(data, size)));
  return 0;
}
