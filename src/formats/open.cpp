#include "formats/open.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "core/walk_down.hpp"
#include "fingerprint/file.hpp"
#include "formats/adios/adios.hpp"
#include "formats/amrex/amrex.hpp"
#include "formats/folder/folder.hpp"
#include "formats/hdf5/hdf5.hpp"
#include "formats/netcdf/netcdf.hpp"
#include "formats/npy/npy.hpp"
#include "formats/npz/npz.hpp"
#include "formats/raw/raw.hpp"
#include "formats/safetensors/safetensors.hpp"
#include "formats/text/text.hpp"
#include "formats/vtk/vtk.hpp"
#include "formats/zarr/zarr.hpp"

namespace assay {
namespace {

struct Format {
  bool (*recognises)(const File&);
  std::unique_ptr<Source> (*open)(const std::shared_ptr<const File>&);
};

/// The last two have signatures that need not be at the start.
constexpr std::array kFormats{Format{npy::recognises, npy::open},
                              Format{fingerprint::recognises, fingerprint::open},
                              Format{npz::recognises, npz::open},
                              Format{netcdf::recognises_classic, netcdf::open_classic},
                              Format{safetensors::recognises, safetensors::open},
                              Format{vtk::recognises, vtk::open},
                              Format{hdf5::recognises, netcdf::open_hdf5},
                              Format{adios::recognises, adios::open}};

/// A format that keeps one dataset in a folder.
struct FolderFormat {
  bool (*recognises)(const std::string& folder);
  std::unique_ptr<Source> (*open)(const std::string& folder);
  /// Whether an entry of a plain folder is part of a dataset beside it, and so is not listed. May be null.
  bool (*is_part_of_neighbour)(const std::string& path);
};

constexpr std::array kFolderFormats{
    FolderFormat{adios::recognises_folder, adios::open_folder, adios::is_data_of_a_file},
    FolderFormat{zarr::recognises, zarr::open, nullptr},
    FolderFormat{amrex::recognises, amrex::open, nullptr}};

const FolderFormat* folder_format_of(const std::string& path) {
  const auto* found = std::find_if(kFolderFormats.begin(), kFolderFormats.end(),
                                   [&](const FolderFormat& format) { return format.recognises(path); });
  return found == kFolderFormats.end() ? nullptr : found;
}

bool is_part_of_neighbour(const std::string& path) {
  return std::any_of(kFolderFormats.begin(), kFolderFormats.end(), [&](const FolderFormat& format) {
    return format.is_part_of_neighbour != nullptr && format.is_part_of_neighbour(path);
  });
}

/// A bare pickle, or the zip archive that PyTorch keeps one in.
bool is_pickle(const File& file) {
  const std::string start = file.read_text(0, 2);
  return npz::first_member(file).ends_with(".pkl") ||
         (start >= "\x80\2" && start <= "\x80\5" &&
          (file.read_text(file.size() - 1, 1) == "." || file.read_text(2, 2) == "\x8a\n"));
}

bool is_utf16(const File& file) {
  const std::string start = file.read_text(0, 4);
  return start.size() == 4 && ((start.starts_with("\xFF\xFE") && start[3] == 0) ||
                               (start.starts_with("\xFE\xFF") && start[2] == 0));
}

const Format* format_of(const File& file) {
  const auto* found = std::find_if(kFormats.begin(), kFormats.end(),
                                   [&](const Format& format) { return format.recognises(file); });
  return found == kFormats.end() ? nullptr : found;
}

}  // namespace

void refuse_pointer(const File& file) {
  const std::string start = file.read_text(0, 32);
  if (start.starts_with("version https://git-lfs.") || start.starts_with("version https://hawser."))
    fail_in(file.path(), "is a Git LFS pointer; `git lfs pull` fetches the file itself");
  if (start.starts_with("/annex/objects/"))
    fail_in(file.path(), "is a git-annex pointer; `git annex get` fetches the file itself");
}

std::unique_ptr<Source> open_path(const std::string& path) {
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
    const FolderFormat* format = folder_format_of(path);
    if (format == nullptr) return folder::open(path, {open_path, is_part_of_neighbour});
    return with_file_in_errors(path, [&] { return format->open(path); });
  }
  const std::shared_ptr<const File> file = File::open(path);
  const Format* format = format_of(*file);
  if (format == nullptr) refuse_pointer(*file);
  return with_file_in_errors(path, [&] { return format != nullptr ? format->open(file) : raw::open(file); });
}

std::unique_ptr<Source> open_plainly(const std::string& path, Source::Kind kind) {
  std::error_code ignored;
  const bool is_folder = std::filesystem::is_directory(path, ignored);
  if (kind == Source::Kind::Folder && is_folder && (zarr::recognises(path) || amrex::recognises(path)))
    return folder::open(path, {open_path, is_part_of_neighbour});
  if (kind != Source::Kind::Bytes || is_folder) return nullptr;
  const std::shared_ptr<const File> file = File::open(path);
  return vtk::recognises(*file) ? raw::open(file) : nullptr;
}

std::shared_ptr<Source> descend(std::shared_ptr<Source> object, const std::string& path) {
  object = walk_down(std::move(object), path_components(path));
  return object && object->kind() != Source::Kind::DanglingLink ? object : nullptr;
}

bool holds_arrays(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) && format_of(*File::open(path)) != nullptr;
}

std::string why_no_arrays(Source& bytes) {
  const std::shared_ptr<const File> file = File::open(bytes.file());
  if (file->size() == 0) return "is empty";
  if (is_pickle(*file)) return "holds pickled Python objects, which Assay never loads";
  if (is_utf16(*file))
    return "is text in UTF-16; save it as UTF-8, or convert it with `iconv -f UTF-16 -t UTF-8`";
  if (const text::FreeText* text = text::free_text_of(bytes)) {
    if (!text->error.empty())
      return text->error.substr(std::min(bytes.file().size() + 2, text->error.size()));
    return text->doubt.empty() ? "is text, and no table with a header" : "is no table, since " + text->doubt;
  }
  if (fingerprint::recognises(*file))
    return "has only a hash of this file's bytes; if they are raw numbers, give the type to `assay "
           "fingerprint` too";
  if (const std::string fault = raw::broken_record(file); !fault.empty())
    return "starts with Fortran records, but " + fault;
  return "is in no format that Assay knows";
}

InputPath::InputPath(const std::string& text) : path(text) {
  if (!identity_of(text).empty()) return;
  for (std::size_t colon = text.find(":/"); colon != std::string::npos; colon = text.find(":/", colon + 1)) {
    path = text.substr(0, colon);
    inner = path_components(text.substr(colon + 1));
    if (std::error_code ignored;
        std::filesystem::is_regular_file(path, ignored) || folder_format_of(path) != nullptr)
      return;
  }
}

std::shared_ptr<Source> InputPath::pick(std::shared_ptr<Source> root, const Adapt& adapt) const {
  std::shared_ptr<Source> stored = std::move(root);
  std::shared_ptr<Source> adapted = adapt ? adapt(stored) : stored;
  const bool is_text = text::free_text_of(*adapted) != nullptr;
  if (adapted->kind() == Source::Kind::Bytes &&
      (!is_text || !inner.empty() || adapted->info().count() == 0)) {
    const std::shared_ptr<const File> file = File::open(path);
    const bool may_be_raw = adapted->info().count() > 0 && !is_pickle(*file) && !is_text && !is_utf16(*file);
    fail_in(path, "{}{}", why_no_arrays(*adapted),
            may_be_raw ? "; if it is raw numbers, give their --type" : "");
  }
  if (adapted->kind() == Source::Kind::Folder && !inner.empty())
    fail_in(path, "is a folder, and only a file takes :/path");
  std::string reached;
  for (const std::string& name : inner) {
    reached += "/" + name;
    stored = adapted->has_children() ? adapted->underlying().child(name) : nullptr;
    if (!stored) fail_in(path, "has no {}", reached);
    if (stored->kind() == Source::Kind::DanglingLink)
      fail_in(path, "{} is a dangling link to {}", reached, stored->identity());
    adapted = adapt ? adapt(stored) : stored;
  }
  return adapted;
}

}  // namespace assay
