#pragma once

// A mesh as a format describes it: how to load its geometry, and where the values of each field are.

#include <functional>
#include <mutex>
#include <optional>

#include "mesh/regions.hpp"

namespace assay::mesh {

/// What a field has a value for. `Copies` are values that each piece repeats, such as the time.
enum class On : std::uint8_t { Points, Cells, Sides, Copies };

/// A side is named by its cell, a bit for each of its corners, and a number for one that corners do not tell.
[[nodiscard]] constexpr std::uint64_t side_entity(std::uint64_t cell, unsigned corners, unsigned number) {
  return cell << 24 | number << 16 | corners;
}

/// The values that one piece, or one block of a piece, has.
struct FieldPart {
  std::uint64_t count;
  /// They are for the points or cells from this one on, unless `entities` lists them.
  std::uint64_t first = 0;
  /// Its axes are the steps if there are any, then `count` unless it is a copy, and then the components.
  std::function<ArrayPtr()> open = {};
  std::function<std::vector<std::uint64_t>()> entities = {};
};

struct Field {
  On on;
  DataType type;
  Shape components = {};
  std::optional<std::uint64_t> steps = std::nullopt;
  std::vector<FieldPart> parts = {};
  /// Whether only the thread that opened the file may open the parts. They are then kept open.
  bool is_opened_at_once = false;
  /// Why its parts do not fit together. Empty if they do.
  std::string error = {};
};

class Mesh {
 public:
  Mesh(std::string path, std::function<Geometry()> load) : file(std::move(path)), load_(std::move(load)) {}

  /// It is loaded once. Errors name the file.
  [[nodiscard]] std::shared_ptr<const Geometry> geometry() const;
  /// About the memory that matching takes for this mesh.
  [[nodiscard]] std::uint64_t bytes_to_match() const { return 64 * (point_count + cell_count); }
  /// Takes `part` into the field of that name, which it makes from `form` if it is the first.
  void add(const std::string& name, Field form, FieldPart part);

  std::string file;
  std::vector<std::string> piece_names;
  std::uint64_t point_count = 0;
  std::uint64_t cell_count = 0;
  /// By their paths, such as "point_data/pressure".
  std::map<std::string, Field> fields;
  /// One for each step. May be null.
  ArrayPtr times;

 private:
  std::function<Geometry()> load_;
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const Geometry> geometry_;
};

using Meshes = std::array<std::shared_ptr<const Mesh>, 2>;

/// The match of two meshes, which is worked out when it is first needed. Any thread may use it.
class Matching {
 public:
  Matching(Meshes meshes, double tolerance) : meshes_(std::move(meshes)), tolerance_(tolerance) {}

  [[nodiscard]] const Meshes& meshes() const { return meshes_; }
  [[nodiscard]] double tolerance() const { return tolerance_; }
  /// Takes over the other's match if both pairs of meshes have the same geometry, as the steps of a run may.
  void reuse(const Matching& earlier);

  [[nodiscard]] std::shared_ptr<const Match> match() const;
  [[nodiscard]] std::shared_ptr<const Regions> regions() const;

 private:
  Meshes meshes_;
  double tolerance_;
  mutable std::recursive_mutex mutex_;
  mutable std::shared_ptr<const Match> match_;
  mutable std::shared_ptr<const Regions> regions_;
};

}  // namespace assay::mesh
