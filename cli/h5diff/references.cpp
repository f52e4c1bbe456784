#include "references.hpp"

#include <algorithm>
#include <filesystem>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "formats/hdf5/hdf5.hpp"
#include "types.hpp"

namespace assay::cli::h5diff {

std::shared_ptr<Source> open_file(const std::string& path) {
  const std::shared_ptr<const File> file = File::open(path);
  if (!hdf5::recognises(*file)) fail_in(path, "it is not an HDF5 file");
  return hdf5::open(file);
}

std::shared_ptr<Source> object_at(std::shared_ptr<Source> root, std::string_view path) {
  for (const std::string& name : path_components(path)) {
    if (root) root = root->child(name);
  }
  return root;
}

struct References::Target {
  std::shared_ptr<Source> object;
  std::string path;
  /// A region in braces, or "@" and an attribute's name, or empty.
  std::string part;
};

/// Readers spell a reference as [FILE:]PATH[PART]. Names can hold any character, so the file says where the
/// path ends.
References::Target References::find(std::string file, std::string text) {
  if (const std::size_t colon = text.find(":/"); !text.starts_with('/') && colon != std::string::npos) {
    file = std::filesystem::path(file).replace_filename(text.substr(0, colon));
    text.erase(0, colon + 1);
  }
  std::shared_ptr<Source>& root = roots_[file];
  if (!root) root = open_file(file);
  for (std::size_t end = text.size(); end > 0 && end != std::string::npos;
       end = text.find_last_of("{@", end - 1)) {
    if (std::shared_ptr<Source> object = object_at(root, text.substr(0, end)))
      return {std::move(object), text.substr(0, end), text.substr(end)};
  }
  fail_in(file, "has nothing at {}, where a reference leads", text);
}

std::uint64_t References::compare(const Pair<Target>& targets) {
  const auto& [first, second] = targets;
  if (first.part != second.part) return 1;
  const bool same_path = first.path == second.path;
  if (first.part.starts_with('{') && same_path) return 0;
  Pair<ArrayPtr> arrays;
  for (std::size_t side = 0; side < 2; ++side) {
    Source& object = *targets[side].object;
    if (first.part.starts_with('@')) {
      const std::vector<std::string> names = object.attribute_names();
      const auto name = std::ranges::find(names, first.part.substr(1));
      if (name != names.end()) arrays[side] = object.attribute(*name);
    } else if (object.has_values()) {
      arrays[side] = object.array();
    }
  }
  if (!arrays[0] || !arrays[1]) return !arrays[0] && !arrays[1] && same_path ? 0 : 1;
  if (!why_not_comparable(arrays[0]->info(), arrays[1]->info())[0].empty()) return 1;
  if (arrays[0]->info().shapeless) return same_path ? 0 : 1;
  return count_differences(arrays, options_, workers_, from({first.object->file(), second.object->file()}));
}

FollowReferences References::from(Pair<std::string> files) {
  return [this, files = std::move(files)](const Pair<std::string>& texts) -> std::uint64_t {
    if (texts[0].empty() || texts[1].empty()) return texts[0] == texts[1] ? 0 : 1;
    // A pair counts as equal while it is being compared, which ends cycles.
    const auto [entry, is_new] = counts_.try_emplace({files, texts}, 0);
    if (!is_new) return entry->second;
    provisional_.push_back(entry->first);
    std::uint64_t found = 0;
    std::exception_ptr failure;
    try {
      if (++depth_ > kMaxDepth) fail("references are nested deeper than the limit of {}", kMaxDepth);
      entry->second = found = compare({find(files[0], texts[0]), find(files[1], texts[1])});
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    if (--depth_ == 0) {
      for (const auto& key : std::exchange(provisional_, {})) {
        if ((failure || found > 0) && counts_.at(key) == 0) counts_.erase(key);
      }
    }
    if (failure) std::rethrow_exception(failure);
    return found;
  };
}

}  // namespace assay::cli::h5diff
