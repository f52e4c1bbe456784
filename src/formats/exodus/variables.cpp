#include "formats/exodus/variables.hpp"

#include <algorithm>

#include "core/derived_array.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "formats/netcdf/conventions.hpp"
#include "mesh/geometry.hpp"

namespace assay::exodus {

Variables::Variables(std::shared_ptr<Source> root) : root_(std::move(root)) {
  for (std::string& name : root_->child_names()) all_.insert(std::move(name));
  unused_ = all_;
}

std::optional<ArrayInfo> Variables::info(const std::string& name, std::size_t rank) {
  if (!all_.contains(name)) return std::nullopt;
  unused_.erase(name);
  const std::unique_ptr<Source> variable = root_->child(name);
  if (!variable || !variable->has_values() || variable->info().shape.size() != rank)
    fail_in(file(), "its {} does not have the {} of Exodus", name, counted(rank, "dimension"));
  return variable->info();
}

ArrayPtr Variables::open(const std::string& name) const {
  const std::unique_ptr<Source> variable = root_->child(name);
  if (!variable || !variable->has_values()) fail_in(file(), "has no variable {}", name);
  return variable->array();
}

std::string Variables::attribute(const std::string& name, const std::string& attribute) const {
  const std::unique_ptr<Source> variable = root_->child(name);
  return std::ranges::count(variable->attribute_names(), attribute) > 0
             ? netcdf::text_of(variable->attribute(attribute))
             : "";
}

std::vector<std::string> Variables::names(const std::string& name, const std::string& kind,
                                          std::vector<std::int64_t> ids) {
  constexpr std::uint64_t kMaxNamesBytes = 64 << 20;
  std::vector<std::string> names;
  if (const std::optional<ArrayInfo> letters = info(name, 2); letters && letters->count() > 0) {
    if (letters->type.size != 1 || letters->count() > kMaxNamesBytes)
      fail_in(file(), "its {} is no list of names", name);
    const ArrayPtr array = open(name);
    const std::string text(reinterpret_cast<const char*>(array->reader(0)->read(whole(letters->shape))),
                           letters->count());
    for (std::size_t start = 0; start < text.size(); start += letters->shape[1]) {
      const std::string_view row = std::string_view(text).substr(start, letters->shape[1]);
      names.emplace_back(trimmed(row.substr(0, row.find('\0'))));
    }
  }
  while (ids.size() < names.size()) ids.push_back(std::ssize(ids) + 1);
  names.resize(ids.size());
  std::set<std::string> taken;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string given =
        path_components(names[i]).empty() ? fmt::format("{}_{}", kind, ids[i]) : names[i];
    names[i] = given;
    for (int repeat = 2; !taken.insert(names[i]).second; ++repeat)
      names[i] = fmt::format("{}#{}", given, repeat);
  }
  return names;
}

std::vector<std::string> Variables::entity_names(const std::string& prefix, const std::string& kind) {
  const std::string ids = prefix + "_prop1";
  return names(prefix + "_names", kind,
               info(ids, 1) ? mesh::integers_of(*open(ids)) : std::vector<std::int64_t>());
}

ArrayPtr slice_at(const ArrayPtr& array, std::size_t axis, std::uint64_t index) {
  const auto place = static_cast<std::ptrdiff_t>(axis);
  Shape shape = array->info().shape;
  if (index >= shape.at(axis)) fail("it has more names than variables");
  shape.erase(shape.begin() + place);
  return derived({array->info().type, shape}, {array}, [=](Box box, const auto& inputs, Buffer& /*buffer*/) {
    box.start.insert(box.start.begin() + place, index);
    box.extent.insert(box.extent.begin() + place, 1);
    return inputs[0]->read(box);
  });
}

}  // namespace assay::exodus
