#include "golden/provenance.hpp"

#include <fmt/chrono.h>

#include <assay/version.hpp>

#include "core/fail.hpp"
#include "core/golden_names.hpp"
#include "core/launcher.hpp"
#include "core/text.hpp"
#include "store/attributes.hpp"
#include "store/convert.hpp"

namespace assay::capture {
namespace {

constexpr std::int64_t kPlainFormat = 1;
constexpr std::int64_t kKernelFormat = 2;

std::unique_ptr<Array> single_attribute(Source& object, const std::string& name) {
  std::unique_ptr<Array> array = object.attribute(name);
  if (!array || array->info().count() != 1) fail("its attribute {} is damaged", name);
  return array;
}

std::int64_t integer_attribute(Source& root, const std::string& name) {
  const ArrayPtr array = converted(single_attribute(root, name), data_type_of(ElementType::I64));
  return load<std::int64_t>(array->reader(0)->read(whole(array->info().shape)));
}

}  // namespace

std::string text_attribute(Source& object, const std::string& name) {
  const std::unique_ptr<Array> array = single_attribute(object, name);
  if (array->info().type.kind != DataType::Kind::String) fail("its attribute {} is damaged", name);
  std::string storage;
  return std::string(
      text_in(array->info().type, array->reader(0)->read(whole(array->info().shape)), storage));
}

Provenance Provenance::here(unsigned ranks) {
  std::string command = read_proc_entry("self", "cmdline");
  if (command.ends_with('\0')) command.pop_back();
  std::replace(command.begin(), command.end(), '\0', ' ');
  return {valid_utf8(command), fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr))), ranks};
}

Provenance Provenance::of(Source& root) {
  return with_file_in_errors(root.file(), [&] {
    if (!golden::is_golden(root)) fail("is not a golden, or was never finished; `assay record` makes one");
    const std::int64_t format = integer_attribute(root, golden::kFormatAttribute);
    if (format != kPlainFormat && format != kKernelFormat) {
      fail("is a golden of format {}, and Assay {} reads formats {} and {}; use a later release", format,
           version(), kPlainFormat, kKernelFormat);
    }
    Provenance provenance{text_attribute(root, "_AssayCommand"), text_attribute(root, "_AssayDate"),
                          integer_attribute(root, "_AssayRanks"),
                          integer_attribute(root, "_AssayPartial") != 0, format == kKernelFormat};
    if (golden::has_attribute(root, golden::kModeAttribute))
      provenance.mode =
          text_attribute(root, golden::kModeAttribute) == "replay" ? RunMode::Replay : RunMode::Resync;
    return provenance;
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
  if (mode != RunMode::Verify)
    write_text_attribute(editor, "/", golden::kModeAttribute, mode == RunMode::Replay ? "replay" : "resync");
  write_integer(golden::kFormatAttribute, has_kernels ? kKernelFormat : kPlainFormat);
}

std::string Provenance::text() const {
  return fmt::format("recorded {} on {} by `{}`", printable(date, 40),
                     counted(static_cast<std::uint64_t>(ranks), "rank"), printable(command, 200));
}

}  // namespace assay::capture
