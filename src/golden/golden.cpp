#include "golden/golden.hpp"

#include <fmt/chrono.h>

#include <assay/version.hpp>
#include <charconv>
#include <filesystem>

#include "core/fail.hpp"
#include "core/flat_array.hpp"
#include "core/golden_names.hpp"
#include "core/launcher.hpp"
#include "core/text.hpp"
#include "core/wire.hpp"
#include "fingerprint/file.hpp"
#include "formats/hdf5/hdf5.hpp"
#include "formats/open.hpp"
#include "store/attributes.hpp"
#include "store/convert.hpp"

namespace assay::capture {

ASSAY_SEND_MEMBERS(Provenance, command, date, ranks, partial)
ASSAY_SEND_MEMBERS(Golden::Entry, type, shape, offset)

namespace {

constexpr std::int64_t kFormat = 1;

std::string text_attribute(Source& root, const std::string& name) {
  const std::unique_ptr<Array> array = root.attribute(name);
  if (array->info().type.kind != DataType::Kind::String || array->info().count() != 1)
    fail("its attribute {} is damaged", name);
  std::string storage;
  return std::string(
      text_in(array->info().type, array->reader(0)->read(whole(array->info().shape)), storage));
}

std::int64_t integer_attribute(Source& root, const std::string& name) {
  const ArrayPtr array = converted(root.attribute(name), data_type_of(ElementType::I64));
  if (array->info().count() != 1) fail("its attribute {} is damaged", name);
  return load<std::int64_t>(array->reader(0)->read(whole(array->info().shape)));
}

}  // namespace

std::string path_of(StepNumber step, const std::string& field) {
  return step ? fmt::format("/{}{}/{}", golden::kStepPrefix, *step, field) : "/" + field;
}

std::pair<StepNumber, std::string> step_and_field(const std::string& path) {
  const std::size_t slash = path.find('/', 1);
  std::int64_t step = 0;
  if (slash != std::string::npos && slash > golden::kStepPrefix.size()) {
    std::from_chars(&path[1 + golden::kStepPrefix.size()], &path[slash], step);
    if (std::string field = path.substr(slash + 1); path_of(step, field) == path)
      return {step, std::move(field)};
  }
  return {std::nullopt, path.substr(1)};
}

std::string mask_path(const std::string& path) { return path + std::string(golden::kMaskSuffix); }

Provenance Provenance::here(unsigned ranks, bool partial) {
  std::string command = read_proc_entry("self", "cmdline");
  if (command.ends_with('\0')) command.pop_back();
  std::replace(command.begin(), command.end(), '\0', ' ');
  return {valid_utf8(command), fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr))), ranks,
          partial};
}

Provenance Provenance::of(Source& root) {
  return with_file_in_errors(root.file(), [&]() -> Provenance {
    if (!golden::is_golden(root)) fail("is not a golden, or was never finished; `assay record` makes one");
    if (const std::int64_t format = integer_attribute(root, golden::kFormatAttribute); format != kFormat)
      fail("is a golden of format {}, and Assay {} reads format {}; use a later release", format, version(),
           kFormat);
    return {text_attribute(root, "_AssayCommand"), text_attribute(root, "_AssayDate"),
            integer_attribute(root, "_AssayRanks"), integer_attribute(root, "_AssayPartial") != 0};
  });
}

void Provenance::write(hdf5::Editor& editor) const {
  const auto write_integer = [&](const std::string& name, const std::int64_t& value) {
    editor.set_attribute("/", name, {data_type_of(ElementType::I64), {}},
                         reinterpret_cast<const std::byte*>(&value));
  };
  write_text_attribute(editor, "/", "_AssayVersion", version());
  write_text_attribute(editor, "/", "_AssayCommand", command);
  write_text_attribute(editor, "/", "_AssayDate", date);
  write_integer("_AssayRanks", ranks);
  write_integer("_AssayPartial", partial ? 1 : 0);
  write_integer(golden::kFormatAttribute, kFormat);
}

std::string Provenance::text() const {
  return fmt::format("recorded {} on {} by `{}`", printable(date, 40),
                     counted(static_cast<std::uint64_t>(ranks), "rank"), printable(command, 200));
}

std::string provenance_text(const std::string& path) {
  return fingerprint::is_fingerprint(path) ? "recorded as a fingerprint"
                                           : Provenance::of(*open_path(path)).text();
}

Golden::Golden(const std::string& path, const Ranks& ranks) {
  run_and_share_error(ranks, [&] {
    file_ = File::open(path);
    if (!ranks.is_root()) return;
    if (!hdf5::recognises(*file_)) fail_in(path, "is not a golden; `assay record` makes one");
    const std::unique_ptr<Source> root = hdf5::open(file_);
    provenance_ = Provenance::of(*root);
    with_file_in_errors(path, [&] { list(*root, "", 0); });
    if (identity_of(path) != file_->identity()) fail_in(path, "was replaced while it was being opened");
  });
  if (ranks.size() == 1) return;
  if (!all_agree(ranks, stamp_of(path))) fail_in(path, "is not the same file on all ranks");
  types_ = broadcast(ranks, std::move(types_));
  entries_ = broadcast(ranks, std::move(entries_));
}

void Golden::list(Source& group, const std::string& path, int depth) {
  if (depth >= kMaxDepth) fail("is nested deeper than the limit of {}", kMaxDepth);
  for (const std::string& name : group.child_names()) {
    const std::string below = fmt::format("{}/{}", path, name);
    const std::unique_ptr<Source> child = group.child(name);
    if (child && child->has_children()) {
      list(*child, below, depth + 1);
      continue;
    }
    if (!child || !child->has_values()) fail("{} leads nowhere", below);
    const std::unique_ptr<Array> array = child->array();
    const ArrayInfo& info = array->info();
    if (info.shapeless || info.type.has_pointers()) fail("{} is of a kind that no check records", below);
    auto type = std::find(types_.begin(), types_.end(), info.type);
    if (type == types_.end()) type = types_.insert(type, info.type);
    entries_.emplace(below, Entry{static_cast<std::uint32_t>(type - types_.begin()), info.shape,
                                  flat_offset_in(*array, file_->path())});
  }
}

bool Golden::is_mask(const std::string& path) const {
  return path.ends_with(golden::kMaskSuffix) &&
         entries_.contains(path.substr(0, path.size() - golden::kMaskSuffix.size()));
}

std::optional<ArrayInfo> Golden::info(const std::string& path) const {
  const auto entry = entries_.find(path);
  if (entry == entries_.end()) return std::nullopt;
  return ArrayInfo{types_[entry->second.type], entry->second.shape};
}

ArrayPtr Golden::open(const std::string& path) const {
  const auto entry = entries_.find(path);
  if (entry == entries_.end()) return nullptr;
  const auto& [type, shape, offset] = entry->second;
  if (offset || element_count(shape) == 0) {
    return std::make_shared<FlatArray>(
        ArrayInfo{types_[type], shape},
        std::vector<Segment>{{file_, offset.value_or(0), byte_count(shape, types_[type].size)}});
  }
  // It has been repacked, with compression for one.
  const std::shared_ptr<Source> root = hdf5::open(file_);
  if (identity_of(file_->path()) != file_->identity()) fail_in(file_->path(), "was replaced during the run");
  const std::shared_ptr<Source> object = descend(root, path);
  ArrayPtr array = object ? object->array() : nullptr;
  if (!array || array->info().shape != shape || array->info().type != types_[type])
    fail_in(file_->path(), "was changed during the run");
  return array;
}

}  // namespace assay::capture
