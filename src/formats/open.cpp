#include "formats/open.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "formats/flat_source.hpp"
#include "formats/folder/folder.hpp"
#include "formats/hdf5/hdf5.hpp"
#include "formats/npy/npy.hpp"

namespace assay {
namespace {

struct Format {
  bool (*recognises)(const File&);
  std::unique_ptr<Source> (*open)(std::shared_ptr<const File>);
};

/// HDF5 comes last, since its signature need not be at the start.
constexpr std::array kFormats{Format{npy::recognises, npy::open}, Format{hdf5::recognises, hdf5::open}};

const Format* format_of(const File& file) {
  const auto* found = std::find_if(kFormats.begin(), kFormats.end(),
                                   [&](const Format& format) { return format.recognises(file); });
  return found == kFormats.end() ? nullptr : found;
}

}  // namespace

std::unique_ptr<Source> open_path(const std::string& path) {
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored))
    return folder::open(path, open_path);
  const std::shared_ptr<const File> file = File::open(path);
  if (const Format* format = format_of(*file)) return format->open(file);
  const ArrayInfo bytes{{.kind = DataType::Kind::Opaque, .size = 1}, {file->size()}};
  return std::make_unique<FlatSource>(Source::Kind::Bytes, file, 0, bytes, size_text(file->size()));
}

std::shared_ptr<Source> descend(std::shared_ptr<Source> object, const std::string& path) {
  for (const std::string& name : path_components(path)) {
    if (object) object = object->child(name);
  }
  return object && object->kind() != Source::Kind::DanglingLink ? object : nullptr;
}

bool holds_arrays(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) && format_of(*File::open(path)) != nullptr;
}

const char* why_no_arrays(Source& bytes) {
  return bytes.info().count() == 0 ? "is empty" : "is not an HDF5 or .npy file";
}

Operand::Operand(const std::string& text) : path(text) {
  if (!identity_of(text).empty()) return;
  for (std::size_t colon = text.find(":/"); colon != std::string::npos; colon = text.find(":/", colon + 1)) {
    path = text.substr(0, colon);
    inner = path_components(text.substr(colon + 1));
    if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored)) return;
  }
}

std::unique_ptr<Source> Operand::open() const {
  std::unique_ptr<Source> source = open_path(path);
  if (source->kind() == Source::Kind::Bytes) {
    fail_in(path, "{}", why_no_arrays(*source));
  }
  if (source->kind() == Source::Kind::Folder && !inner.empty())
    fail_in(path, "is a folder, and only a file takes :/path");
  std::string reached;
  for (const std::string& name : inner) {
    reached += "/" + name;
    source = source->child(name);
    if (!source) fail_in(path, "has no {}", reached);
    if (source->kind() == Source::Kind::DanglingLink)
      fail_in(path, "{} is a dangling link to {}", reached, source->identity());
  }
  return source;
}

}  // namespace assay
