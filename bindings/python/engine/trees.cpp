// Compares containers and labelled arrays, which the package describes as trees of nodes.

#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "core/derived_array.hpp"
#include "diff/diff.hpp"
#include "formats/netcdf/conventions.hpp"
#include "formats/tree.hpp"
#include "keywords.hpp"
#include "python_array.hpp"
#include "python_limits.hpp"
#include "report/html.hpp"

namespace assay::python {
namespace {

/// _engine.pyi says what the members mean.
struct Node {
  using NamedAxis = std::tuple<std::string, std::optional<PythonArray>, std::string, std::string>;

  std::optional<PythonArray> array;
  std::vector<NamedAxis> axes;
  std::map<std::string, std::string> attributes;
  std::map<std::string, std::shared_ptr<Node>> children;
  std::optional<double> label_rtol;

  [[nodiscard]] bool any_array(bool PythonArray::*flag) const {
    return (array && (*array).*flag) ||
           std::ranges::any_of(children, [&](const auto& child) { return child.second->any_array(flag); });
  }
};

template <class Map>
std::vector<std::string> names_in(const Map& map) {
  std::vector<std::string> names(map.size());
  std::ranges::transform(map, names.begin(), [](const auto& entry) { return entry.first; });
  return names;
}

class PythonSource final : public Source {
 public:
  /// Both must outlive it.
  PythonSource(const Node& node, const std::string& side) : node_(node), side_(side) {}

  [[nodiscard]] const Node& node() const { return node_; }
  [[nodiscard]] Kind kind() const override { return node_.array ? Kind::Array : Kind::Group; }
  [[nodiscard]] const std::string& file() const override { return side_; }
  std::string identity() override { return std::to_string(reinterpret_cast<std::uintptr_t>(&node_)); }
  std::vector<std::string> child_names() override { return names_in(node_.children); }
  std::vector<std::string> attribute_names() override { return names_in(node_.attributes); }
  ArrayInfo info() override { return opened()->info(); }
  std::unique_ptr<Array> array() override { return netcdf::with_axes(opened(), axes()); }

  std::unique_ptr<Source> child(const std::string& name) override {
    const auto found = node_.children.find(name);
    return found == node_.children.end() ? nullptr : std::make_unique<PythonSource>(*found->second, side_);
  }

  std::unique_ptr<Array> attribute(const std::string& name) override {
    return std::make_unique<ForwardingArray>(held_text(node_.attributes.at(name)));
  }

  std::vector<Axis> axes() override {
    std::vector<Axis> all;
    all.reserve(node_.axes.size());
    for (const auto& [name, values, units, calendar] : node_.axes)
      all.push_back({name, values ? values->open() : nullptr, units, calendar});
    return all;
  }

 private:
  const ArrayPtr& opened() {
    if (!opened_) opened_ = node_.array.value().open();
    return opened_;
  }

  const Node& node_;
  const std::string& side_;
  ArrayPtr opened_;
};

Report compare_nodes(const Node& reference, const Node& candidate, const PythonLimits& limits, bool align,
                     bool with_pictures) {
  const auto either = [&](bool PythonArray::*flag) {
    return reference.any_array(flag) || candidate.any_array(flag);
  };
  EngineOptions options(
      DiffOptions{.threads = either(&PythonArray::is_streamed) ? 1U : 0U,
                  .explain = !either(&PythonArray::is_sparse),
                  .pictures = with_pictures && !either(&PythonArray::is_sparse) ? kPicturesInPage : 0,
                  .align = align});
  options.limits_of_arrays = [&](Source& first, Source& second) {
    const Limits own = limits.for_types(first.info().type, second.info().type);
    const std::optional<double> most = dynamic_cast<PythonSource&>(first).node().label_rtol;
    if (!most) return own;
    return Limits{.rtol = own.rtol && *most > 0 ? std::optional(std::min(*own.rtol, *most)) : std::nullopt,
                  .bits = own.bits,
                  .allow_type_change = own.allow_type_change};
  };
  const std::array<std::string, 2> sides{"the reference", "the candidate"};
  PythonSource first(reference, sides[0]);
  PythonSource second(candidate, sides[1]);
  return with_keywords(compare_trees({&first, &second}, options));
}

}  // namespace

void bind_trees(nb::module_& module) {
  nb::class_<Node>(module, "Node")
      .def(nb::init<std::optional<PythonArray>, std::vector<Node::NamedAxis>,
                    std::map<std::string, std::string>, std::map<std::string, std::shared_ptr<Node>>,
                    std::optional<double>>(),
           nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
  module.def("compare_nodes", compare_nodes, nb::call_guard<nb::gil_scoped_release>());
}

}  // namespace assay::python
