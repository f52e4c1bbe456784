#include "diff/split_folders.hpp"

#include <assay/error.hpp>
#include <set>

#include "formats/open.hpp"

namespace assay {

bool are_split_differently(const Pair<Source*>& folders, const std::vector<PairedName>& entries) try {
  constexpr std::size_t kMostFiles = 64;
  Pair<std::set<std::string>> arrays;
  Pair<std::size_t> files{};
  for (const PairedName& entry : entries) {
    const std::size_t side = entry.present[0] ? 0 : 1;
    if (entry.present[0] == entry.present[1] || !holds_arrays(folders.at(side)->file() + "/" + entry.name))
      continue;
    if (++files.at(side) > kMostFiles) continue;
    const std::unique_ptr<Source> file = folders.at(side)->child(entry.name);
    for (std::string& name : file ? file->child_names() : std::vector<std::string>())
      arrays.at(side).insert(std::move(name));
  }
  return !arrays[0].empty() && arrays[0] == arrays[1] && files[0] != files[1];
} catch (const Error&) {
  return false;  // The walk reports it.
}

}  // namespace assay
