#include "align/merged.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "align/joined_variable.hpp"
#include "core/derived_array.hpp"
#include "core/fail.hpp"
#include "core/file.hpp"
#include "core/text.hpp"
#include "fingerprint/file.hpp"
#include "formats/open.hpp"
#include "formats/safetensors/safetensors.hpp"
#include "formats/tree.hpp"

namespace assay {
namespace {

class MergedSource : public Source {
 public:
  MergedSource(std::shared_ptr<VariableJoiner> joiner, const DataSet::Object& object, Remarks remarks = {})
      : joiner_(std::move(joiner)), object_(object), remarks_(std::move(remarks)) {}

  [[nodiscard]] Kind kind() const override { return object_.is_group ? Kind::Group : Kind::Array; }
  [[nodiscard]] const std::string& file() const override { return joiner_->data().location(); }
  std::string identity() override {
    return fmt::format("{}:/{}", identity_of(file()), fmt::join(object_.path, "/"));
  }
  std::vector<std::string> attribute_names() override { return joined().attributes.names(); }
  [[nodiscard]] bool has_shapeless_attributes() const override { return joined().attributes.are_shapeless(); }
  ArrayInfo info() override { return joined().array->info(); }
  std::string storage() override { return "in " + counted(object_.files.size(), "file"); }
  std::unique_ptr<Array> array() override { return std::make_unique<ForwardingArray>(joined().array); }
  [[nodiscard]] std::vector<std::string> linked_files() const override {
    return joiner_->data().files_read();
  }
  std::vector<Axis> axes() override { return joined().axes; }

  std::unique_ptr<Array> attribute(const std::string& name) override {
    return std::make_unique<ForwardingArray>(joined().attributes.value(name));
  }

  std::vector<std::string> child_names() override {
    std::vector<std::string> names;
    names.reserve(object_.children.size());
    for (const auto& [name, child] : object_.children) names.push_back(name);
    return names;
  }

  std::unique_ptr<Source> child(const std::string& name) override {
    const auto found = object_.children.find(name);
    if (found == object_.children.end()) return nullptr;
    return found->second.open ? found->second.open() : std::make_unique<MergedSource>(joiner_, found->second);
  }

  Remarks remarks() override {
    if (object_.is_group) return remarks_;
    Remarks remarks = joined().remarks;
    if (joined().joining) remarks.fault = find_conflict(joined().joining);
    return remarks;
  }

 private:
  /// A group has only attributes.
  const JoinedVariable& joined() const {
    if (joined_) return *joined_;
    if (!object_.is_group) return joined_.emplace(joiner_->join(object_));
    JoinedVariable group;
    for (const std::uint32_t file : object_.files)
      joiner_->data().with_part(object_, file, [&](Source& part) { group.attributes.add(part); });
    return joined_.emplace(std::move(group));
  }

  std::shared_ptr<VariableJoiner> joiner_;
  const DataSet::Object& object_;
  Remarks remarks_;
  mutable std::optional<JoinedVariable> joined_;
};

std::unique_ptr<Source> root_of(const std::shared_ptr<DataSet>& data, Remarks remarks = {}) {
  return std::make_unique<MergedSource>(std::make_shared<VariableJoiner>(data), data->root(),
                                        std::move(remarks));
}

/// Calls `use(root)` for each file that the index names.
template <class Use>
void for_each_shard(const std::string& index, Use use) {
  const std::string folder = index.substr(0, index.rfind('/') + 1);
  for (const auto& [name, tensors] :
       with_file_in_errors(index, [&] { return safetensors::read_index(*File::open(index)); })) {
    const std::shared_ptr<Source> shard = open_path(folder + name);
    if (shard->kind() != Source::Kind::Group)
      fail_in(shard->file(), "is no file of tensors, though {} names it", index);
    for (const std::string& tensor : tensors) {
      if (!descend(shard, tensor)) fail_in(shard->file(), "lacks {}, which {} gives it", tensor, index);
    }
    use(*shard);
  }
}

class FolderMerger {
 public:
  FolderMerger(const std::string& location, const FileFilter& is_left_out)
      : data_(std::make_shared<DataSet>(location)), is_left_out_(is_left_out) {}

  std::unique_ptr<Source> merge(const std::shared_ptr<Source>& folder) {
    add_folder(folder);
    return root_of(data_, std::move(remarks_));
  }

 private:
  void add_folder(const std::shared_ptr<Source>& folder) {
    if (!folders_.insert(folder->identity()).second) return;
    if (path_.size() >= kMaxDepth)
      fail_in(folder->file(), "is nested deeper than the limit of {}", kMaxDepth);
    std::vector<std::string> names = folder->child_names();
    std::ranges::sort(names, natural_less);
    for (const std::string& name : names) {
      path_.push_back(name);
      add_entry(folder, name);
      path_.pop_back();
    }
  }

  void add_entry(const std::shared_ptr<Source>& folder, const std::string& name) {
    // The walk must meet it, to count it as ignored, but need not look inside.
    if (is_left_out_(path_))
      return data_->add_apart(path_,
                              [file = folder->file()] { return source_of({.array = held_text("")}, file); });
    std::shared_ptr<Source> entry;
    try {
      entry = folder->child(name);
    } catch (const Error&) {
      // It fails again under its own name.
    }
    if (entry && entry->kind() == Source::Kind::Folder) return add_folder(entry);
    if (entry && entry->kind() == Source::Kind::Group) {
      if (fingerprint::is_fingerprint(entry->file()))
        fail_in(entry->file(), "is a fingerprint, which has no cells to merge");
      return data_->add_file(*entry);
    }
    if (!entry || !is_shard_index(name))
      return data_->add_apart(path_, [folder, name] { return folder->child(name); });
    for_each_shard(entry->file(), [](Source& /*shard*/) {});
    remarks_.warnings.push_back(
        entry->file() +
        " only says how the tensors are split, so it was checked against its shards and not compared");
  }

  std::shared_ptr<DataSet> data_;
  const FileFilter& is_left_out_;
  std::vector<std::string> path_;
  std::set<std::string> folders_;
  Remarks remarks_;
};

}  // namespace

std::unique_ptr<Source> merged(const std::shared_ptr<Source>& folder, const FileFilter& is_left_out) {
  return FolderMerger(folder->file(), is_left_out).merge(folder);
}

bool is_shard_index(const std::string& path) { return path.ends_with(".safetensors.index.json"); }

std::unique_ptr<Source> merged_shards(const std::string& index) {
  const auto data = std::make_shared<DataSet>(index);
  for_each_shard(index, [&](Source& shard) { data->add_file(shard); });
  return root_of(data);
}

}  // namespace assay
