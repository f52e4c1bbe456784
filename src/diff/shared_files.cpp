#include "diff/shared_files.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <map>

#include "core/file.hpp"

namespace assay {
namespace {

/// By identity.
std::map<std::string, std::string> files_of(const std::string& opened, const std::set<std::string>& linked) {
  std::map<std::string, std::string> files{{identity_of(opened), opened}};
  for (const std::string& path : linked) files.emplace(identity_of(path), path);
  return files;
}

void check_shared_files(const Pair<std::string>& paths, const Pair<std::set<std::string>>& linked,
                        Report& report) {
  namespace fs = std::filesystem;
  if (identity_of(paths[0]) == identity_of(paths[1])) return;
  const Pair<std::map<std::string, std::string>> files{files_of(paths[0], linked[0]),
                                                       files_of(paths[1], linked[1])};
  for (const auto& [identity, path] : files[1]) {
    if (!files[0].contains(identity)) continue;
    std::string twin;
    for (std::size_t side = 0; side < 2; ++side) {
      const std::string beside = fs::path(paths[side]).replace_filename(fs::path(path).filename());
      const std::string found = identity_of(beside);
      if (!found.empty() && !files[side].contains(found)) twin = beside;
    }
    const std::string message =
        fmt::format("{} and {} both lead to {}, which was compared with itself", paths[0], paths[1], path);
    if (twin.empty()) {
      report.warnings.push_back(message);
    } else {
      report.errors.push_back(fmt::format("{} and not with {}; make the links relative", message, twin));
    }
  }
}

}  // namespace

bool are_one_file(const std::string& first, const std::string& second) {
  const std::string identity = identity_of(first);
  return !identity.empty() && identity == identity_of(second);
}

void note_linked_files(const Pair<std::string>& paths, const Pair<Source*>& inputs, LinkedFiles& files) {
  for (std::size_t side = 0; side < 2; ++side) {
    if (inputs[side] == nullptr) continue;
    for (std::string& path : inputs[side]->linked_files()) files[paths][side].insert(std::move(path));
  }
}

void report_linked_files(const LinkedFiles& files, Report& report) {
  for (const auto& [paths, linked] : files) {
    for (const std::set<std::string>& side : linked)
      report.linked_files.insert(report.linked_files.end(), side.begin(), side.end());
    if (!paths[0].empty() && !paths[1].empty()) check_shared_files(paths, linked, report);
  }
}

}  // namespace assay
