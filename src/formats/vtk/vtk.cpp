#include "formats/vtk/vtk.hpp"

#include <algorithm>
#include <set>

#include "core/fail.hpp"
#include "formats/vtk/legacy.hpp"
#include "formats/vtk/piece_mesh.hpp"
#include "formats/vtk/stored_order.hpp"
#include "formats/vtk/xml.hpp"

namespace assay::vtk {
namespace {

using FileSet = std::shared_ptr<std::set<std::string>>;

bool is_list(const std::string& type) {
  return type == "Collection" || (type.starts_with('P') && type != "PolyData");
}

/// A file, or the files of one step.
class VtkSource final : public Source {
 public:
  VtkSource(std::vector<std::string> paths, bool is_series, FileSet linked,
            std::optional<double> time = std::nullopt)
      : paths_(std::move(paths)), is_series_(is_series), linked_(std::move(linked)), time_(time) {}

  [[nodiscard]] Kind kind() const override { return Kind::Group; }
  [[nodiscard]] const std::string& file() const override { return paths_[0]; }
  std::string identity() override { return fmt::format("{}@{}", identity_of(file()), time_.value_or(0)); }
  std::vector<std::string> child_names() override { return tree().child_names(); }
  [[nodiscard]] std::vector<std::string> linked_files() const override {
    return {linked_->begin(), linked_->end()};
  }

  std::unique_ptr<Source> child(const std::string& name) override { return tree().child(name); }

  std::shared_ptr<const mesh::Mesh> mesh() {
    if (is_series_) return nullptr;
    const XmlContent& all = content();
    return mesh_of(all.pieces, all.field_data, file());
  }

 private:
  void read(const std::string& path, bool may_be_list, XmlContent& all) {
    const std::shared_ptr<const File> file = File::open(path);
    if (path != paths_[0] || time_) linked_->insert(path);
    if (is_legacy(*file)) return all.pieces.push_back(read_legacy(file));
    const std::string type = xml_type_of(*file);
    if (type.empty() || type == "Collection" || (is_list(type) && !may_be_list))
      fail_in(path, "is listed as a piece, but is {}",
              file->size() == 0 ? "empty" : "no VTK file of a kind that can be one");
    XmlContent own = read_xml(*file);
    std::ranges::move(own.pieces, std::back_inserter(all.pieces));
    for (auto& [name, array] : own.field_data) add_array(all.field_data, name, std::move(array));
    for (const ListedFile& listed : own.listed) read(listed.path, /*may_be_list=*/false, all);
  }

  const XmlContent& content() {
    if (content_) return *content_;
    XmlContent all;
    for (const std::string& path : paths_) read(path, /*may_be_list=*/true, all);
    if (time_) add_array(all.field_data, "timestep", number_array(*time_));
    return content_.emplace(std::move(all));
  }

  TreeNode series() const {
    std::map<double, std::vector<std::string>> steps;
    for (ListedFile& listed : read_xml(*File::open(file())).listed)
      steps[listed.time].push_back(std::move(listed.path));
    TreeNode root;
    for (const auto& step : steps) {
      root.add(fmt::format("step_{}", root.children.size()), {.open = [step, linked = linked_] {
                 return std::make_unique<VtkSource>(step.second, false, linked, step.first);
               }});
    }
    return root;
  }

  TreeNode pieces() {
    const XmlContent& all = content();
    TreeNode root;
    for (std::size_t i = 0; i < all.pieces.size(); ++i) {
      TreeNode piece;
      add_in_stored_order(all.pieces[i], all.pieces.size() == 1 ? root : piece);
      if (all.pieces.size() > 1) root.add(fmt::format("piece_{}", i), std::move(piece));
    }
    add_field_data(all.field_data, file(), root);
    return root;
  }

  Source& tree() {
    if (!tree_)
      tree_ =
          source_of(with_file_in_errors(file(), [&] { return is_series_ ? series() : pieces(); }), file());
    return *tree_;
  }

  std::vector<std::string> paths_;
  bool is_series_;
  FileSet linked_;
  std::optional<double> time_;
  std::optional<XmlContent> content_;
  std::unique_ptr<Source> tree_;
};

}  // namespace

bool recognises(const File& file) { return is_legacy(file) || !xml_type_of(file).empty(); }

bool is_series(const File& file) { return xml_type_of(file) == "Collection"; }

std::unique_ptr<Source> open(const std::shared_ptr<const File>& file) {
  return std::make_unique<VtkSource>(std::vector{file->path()}, is_series(*file),
                                     std::make_shared<std::set<std::string>>());
}

std::shared_ptr<const mesh::Mesh> mesh_in(Source& source) {
  auto* stored = dynamic_cast<VtkSource*>(&source.underlying());
  return stored != nullptr ? stored->mesh() : nullptr;
}

std::vector<std::string> files_listed_in(const File& file) {
  std::vector<std::string> paths;
  for (ListedFile& listed : is_list(xml_type_of(file)) ? read_xml(file).listed : std::vector<ListedFile>())
    paths.push_back(std::move(listed.path));
  return paths;
}

}  // namespace assay::vtk
