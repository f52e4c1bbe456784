#include "align/data_set.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "core/walk_down.hpp"
#include "formats/open.hpp"

namespace assay {
namespace {

/// Each costs libhdf5 about a MiB.
constexpr std::size_t kOpenFiles = 16;
constexpr std::uint64_t kMaxObjects = 200'000;

}  // namespace

void DataSet::add_file(Source& root) {
  paths_.push_back(root.file());
  std::vector<std::string> ancestors;
  add_below(root, root_, ancestors);
}

void DataSet::add_below(Source& group, Object& object, std::vector<std::string>& ancestors) {
  const auto file = static_cast<std::uint32_t>(paths_.size() - 1);
  object.files.push_back(file);
  if (std::ranges::count(ancestors, group.identity()) > 0) return;
  if (ancestors.size() >= kMaxDepth)
    fail_in(group.file(), "is nested deeper than the limit of {}", kMaxDepth);
  ancestors.push_back(group.identity());
  for (const std::string& name : group.child_names()) {
    const std::unique_ptr<Source> stored = group.child(name);
    if (!stored || stored->kind() == Source::Kind::DanglingLink)
      fail_in(group.file(), "lists \"{}\", which is not there, so it cannot be merged", name);
    Object& child = child_of(object, name, stored->has_children());
    child.is_group ? add_below(*stored, child, ancestors) : child.files.push_back(file);
  }
  ancestors.pop_back();
}

void DataSet::add_apart(const std::vector<std::string>& path, std::function<std::unique_ptr<Source>()> open) {
  Object* object = &root_;
  for (const std::string& name : path) object = &child_of(*object, name, /*is_group=*/&name != &path.back());
  if (!object->files.empty())
    fail_in(location_, "{} is both a file and an array in another file", fmt::join(path, "/"));
  object->open = std::move(open);
}

DataSet::Object& DataSet::child_of(Object& parent, const std::string& name, bool is_group) {
  const auto [found, is_new] = parent.children.try_emplace(name, Object{&parent, parent.path, is_group});
  Object& child = found->second;
  if (is_new) child.path.push_back(name);
  if (is_new && ++objects_ > kMaxObjects)
    fail_in(location_, "has more objects than the limit of {} for merging", with_commas(kMaxObjects));
  if (child.is_group != is_group || child.open)
    fail_in(location_, "/{} is not the same kind of object in all files, so they cannot be merged",
            fmt::join(child.path, "/"));
  return child;
}

std::string DataSet::name_of(std::uint32_t file) const {
  const std::string& path = paths_[file];
  return path.substr(path.starts_with(location_) ? path.find_first_not_of('/', location_.size())
                                                 : path.rfind('/') + 1);
}

void DataSet::with_part(const Object& object, std::uint32_t file,
                        const std::function<void(Source&)>& use) const {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(open_files_, [&](const auto& open) { return open.first == file; });
  if (found != open_files_.end()) {
    open_files_.splice(open_files_.begin(), open_files_, found);
  } else {
    if (open_files_.size() == kOpenFiles) open_files_.pop_back();
    open_files_.emplace_front(file, open_path(paths_[file]));
  }
  const std::shared_ptr<Source> part = walk_down(open_files_.front().second, object.path);
  if (!part) fail_in(paths_[file], "changed while it was being compared");
  use(*part);
  for (std::string& path : open_files_.front().second->linked_files()) linked_.insert(std::move(path));
}

std::vector<std::string> DataSet::files_read() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> files = paths_;
  files.insert(files.end(), linked_.begin(), linked_.end());
  return files;
}

}  // namespace assay
