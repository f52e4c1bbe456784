#include "formats/zarr/zarr.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "core/derived_array.hpp"
#include "core/fail.hpp"
#include "core/file.hpp"
#include "core/text.hpp"
#include "formats/folder/folder.hpp"
#include "formats/netcdf/conventions.hpp"
#include "formats/open.hpp"
#include "formats/zarr/array.hpp"

namespace assay::zarr {
namespace {

constexpr std::array kMetadataFiles{"zarr.json", ".zarray", ".zgroup"};

bool is_there(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::exists(std::filesystem::symlink_status(path, ignored));
}

/// Empty if there is none.
std::string metadata_file(const std::string& folder) {
  for (const char* name : kMetadataFiles) {
    if (is_there(folder + "/" + name)) return folder + "/" + name;
  }
  return "";
}

std::string json_text(const std::string& path) {
  constexpr std::uint64_t kMaxJsonBytes = 256 << 20;
  const std::shared_ptr<const File> file = File::open(path);
  if (file->size() > kMaxJsonBytes) fail_in(path, "is larger than the limit of {}", size_text(kMaxJsonBytes));
  if (file->size() == 0) fail_in(path, "is empty");
  return file->read_text(0, file->size());
}

bool is_metadata(const std::string& path) {
  const std::string name = std::filesystem::path(path).filename();
  return std::ranges::count(kMetadataFiles, name) > 0 || name == ".zattrs" || name == ".zmetadata";
}

class ZarrSource final : public Source {
 public:
  explicit ZarrSource(const std::string& path)
      : folder_(folder::open(path, {open_path, is_metadata})), metadata_(with_file_in_errors(path, [&] {
          return parse_metadata(json_text(metadata_file(path)),
                                is_there(path + "/.zattrs") ? json_text(path + "/.zattrs") : "");
        })) {}

  [[nodiscard]] Kind kind() const override { return metadata_.info ? Kind::Array : Kind::Group; }
  [[nodiscard]] const std::string& file() const override { return folder_->file(); }
  std::string identity() override { return folder_->identity(); }
  std::vector<std::string> child_names() override {
    return metadata_.info ? std::vector<std::string>() : folder_->child_names();
  }
  std::unique_ptr<Source> child(const std::string& name) override {
    return metadata_.info ? nullptr : folder_->child(name);
  }
  [[nodiscard]] bool has_shapeless_attributes() const override { return true; }
  std::unique_ptr<Array> attribute(const std::string& name) override {
    return std::make_unique<ForwardingArray>(metadata_.attributes.at(name));
  }
  ArrayInfo info() override { return metadata_.info.value(); }
  std::unique_ptr<Array> array() override { return netcdf::with_axes(open_array(file(), metadata_), axes()); }

  std::vector<std::string> attribute_names() override {
    std::vector<std::string> names;
    names.reserve(metadata_.attributes.size());
    for (const auto& attribute : metadata_.attributes) names.push_back(attribute.first);
    return names;
  }

  std::string storage() override {
    return fmt::format("chunks [{}]{}{}{}", fmt::join(info().chunk, ","),
                       metadata_.sharding ? " in shards" : "", metadata_.codecs.empty() ? "" : ", ",
                       metadata_.codecs.text());
  }

  std::vector<Axis> axes() override {
    for (std::size_t axis = axes_.size(); axis < metadata_.dimensions.size(); ++axis)
      axes_.push_back(axis_named(metadata_.dimensions[axis], info().shape[axis]));
    return axes_;
  }

 private:
  /// Its coordinates are the array of that name beside this one.
  [[nodiscard]] Axis axis_named(const std::string& name, std::uint64_t length) const try {
    const std::string path = file() + "/../" + name;
    if (name.find('/') != std::string::npos || !recognises(path)) return {name};
    const Metadata beside = ZarrSource(path).metadata_;
    if (!beside.info || beside.info->shape != Shape{length} || beside.dimensions != std::vector{name})
      return {name};
    return netcdf::coordinate_axis(name, open_array(path, beside), [&](const std::string& attribute) {
      return beside.attributes.contains(attribute) ? beside.attributes.at(attribute) : nullptr;
    });
  } catch (const Error&) {
    return {name};  // That array's own comparison reports it.
  }

  std::unique_ptr<Source> folder_;
  Metadata metadata_;
  std::vector<Axis> axes_;
};

}  // namespace

bool recognises(const std::string& folder) { return !metadata_file(folder).empty(); }

std::unique_ptr<Source> open(const std::string& folder) { return std::make_unique<ZarrSource>(folder); }

}  // namespace assay::zarr
