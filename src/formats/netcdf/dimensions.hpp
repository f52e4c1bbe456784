#pragma once

#include <map>

#include "core/source.hpp"
#include "formats/netcdf/conventions.hpp"

// netCDF-4 keeps its dimensions as HDF5 dimension scales. All sources here are plain HDF5.
namespace assay::netcdf {

/// Looks in a source, which must outlive the result.
[[nodiscard]] FindAttribute attributes_of(Source& object);

[[nodiscard]] bool is_scale(const FindAttribute& find);
/// Whether it is a scale that holds no variable.
[[nodiscard]] bool is_only_a_dimension(const FindAttribute& find);

struct Dimension {
  Axis axis;
  /// If it is unlimited: the length of its longest variable, which the others are filled up to. Else 0.
  std::uint64_t grown_to = 0;
};

/// The dimensions of one file, each read once.
class Dimensions {
 public:
  explicit Dimensions(std::shared_ptr<Source> root) : root_(std::move(root)) {}

  /// One for each axis of the variable at `path`, or fewer if the file does not tie it to them.
  [[nodiscard]] std::vector<Dimension> of(const std::string& path, const FindAttribute& find);

 private:
  const Dimension& at(const std::string& path);
  [[nodiscard]] std::uint64_t longest_user(const FindAttribute& find) const;

  std::shared_ptr<Source> root_;
  std::map<std::string, Dimension> known_;
};

}  // namespace assay::netcdf
