#include "diff/shared_files.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <map>

#include "core/file.hpp"

namespace assay {
namespace {

/// By identity.
std::map<std::string, std::string> files_of(const std::string& opened, const Source& input) {
  std::map<std::string, std::string> files{{identity_of(opened), opened}};
  for (const std::string& path : input.linked_files()) files.emplace(identity_of(path), path);
  return files;
}

}  // namespace

void check_shared_files(const Pair<std::string>& paths, const Pair<Source*>& inputs, Report& report) {
  namespace fs = std::filesystem;
  if (identity_of(paths[0]) == identity_of(paths[1])) return;
  const Pair<std::map<std::string, std::string>> files{files_of(paths[0], *inputs[0]),
                                                       files_of(paths[1], *inputs[1])};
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

}  // namespace assay
