#pragma once

// The files of a data set that is split into many, and which of them hold each object.

#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <set>

#include "core/source.hpp"

namespace assay {

/// Only a few files are open at a time. Any thread may use it.
class DataSet {
 public:
  struct Object {
    const Object* parent = nullptr;
    /// From the root of each file.
    std::vector<std::string> path = {};
    bool is_group = true;
    std::vector<std::uint32_t> files = {};
    std::map<std::string, Object> children = {};
    /// If set, the object is not merged with any other, and this opens it.
    std::function<std::unique_ptr<Source>()> open = {};

    [[nodiscard]] std::string name() const { return path.empty() ? "" : path.back(); }
  };

  explicit DataSet(std::string location) : location_(std::move(location)) {}

  /// Lists what a file of arrays holds.
  void add_file(Source& root);
  /// For a file that keeps its own name, below the names of its folders.
  void add_apart(const std::vector<std::string>& path, std::function<std::unique_ptr<Source>()> open);

  /// The folder or index file, for messages.
  [[nodiscard]] const std::string& location() const { return location_; }
  [[nodiscard]] const Object& root() const { return root_; }
  [[nodiscard]] const std::string& path_of(std::uint32_t file) const { return paths_[file]; }
  /// The path without the folder of the data set.
  [[nodiscard]] std::string name_of(std::uint32_t file) const;

  /// Its files, and those that they have led to so far.
  [[nodiscard]] std::vector<std::string> files_read() const;

  /// Calls `use` with the object as one file has it. `use` must not call this again.
  void with_part(const Object& object, std::uint32_t file, const std::function<void(Source&)>& use) const;

 private:
  void add_below(Source& group, Object& object, std::vector<std::string>& ancestors);
  [[nodiscard]] Object& child_of(Object& parent, const std::string& name, bool is_group);

  std::string location_;
  std::vector<std::string> paths_;
  Object root_;
  std::uint64_t objects_ = 0;
  mutable std::mutex mutex_;
  mutable std::set<std::string> linked_;
  /// The latest comes first.
  mutable std::list<std::pair<std::uint32_t, std::shared_ptr<Source>>> open_files_;
};

}  // namespace assay
