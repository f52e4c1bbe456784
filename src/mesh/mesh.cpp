#include "mesh/mesh.hpp"

#include <algorithm>
#include <future>

#include "core/fail.hpp"

namespace assay::mesh {

std::shared_ptr<const Geometry> Mesh::geometry() const {
  const std::scoped_lock lock(mutex_);
  if (!geometry_) geometry_ = std::make_shared<const Geometry>(with_file_in_errors(file, load_));
  return geometry_;
}

void Mesh::add(const std::string& name, Field form, FieldPart part) {
  const auto [found, is_new] = fields.try_emplace(name, form);
  Field& field = found->second;
  const bool is_empty = std::ranges::all_of(field.parts, [](const FieldPart& one) { return one.count == 0; });
  if (!is_new && part.count == 0) return;
  if (is_empty) field = form;
  // Byte order is undone as the parts are read.
  form.type.big_endian = field.type.big_endian;
  if (form.type != field.type || form.components != field.components || form.steps != field.steps)
    field.error = "its pieces differ in its type, its shape or its number of steps, so they cannot be joined";
  field.parts.push_back(std::move(part));
}

void Matching::reuse(const Matching& earlier) {
  const std::scoped_lock lock(earlier.mutex_);
  if (!earlier.match_ || earlier.tolerance_ != tolerance_) return;
  for (std::size_t side = 0; side < 2; ++side) {
    if (*meshes_.at(side)->geometry() != *earlier.match_->meshes.at(side)) return;
  }
  match_ = earlier.match_;
  regions_ = earlier.regions_;
}

std::shared_ptr<const Match> Matching::match() const {
  const std::scoped_lock lock(mutex_);
  if (match_) return match_;
  const bool needs_this_thread = std::ranges::any_of(
      meshes_[1]->fields, [](const auto& field) { return field.second.is_opened_at_once; });
  auto candidate = std::async(needs_this_thread ? std::launch::deferred : std::launch::async,
                              [&] { return meshes_[1]->geometry(); });
  match_ = std::make_shared<const Match>(match_meshes({meshes_[0]->geometry(), candidate.get()}, tolerance_));
  return match_;
}

std::shared_ptr<const Regions> Matching::regions() const {
  const std::scoped_lock lock(mutex_);
  if (!regions_) regions_ = std::make_shared<const Regions>(find_regions(*match()));
  return regions_;
}

}  // namespace assay::mesh
