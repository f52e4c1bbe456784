#include "diff/shared_files.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <map>

#include "core/file.hpp"

namespace assay {
namespace {

/// By identity.
std::map<std::string, std::string> files_of(const Source& input) {
  std::map<std::string, std::string> files{{identity_of(input.file()), input.file()}};
  for (const std::string& path : input.linked_files()) files.emplace(identity_of(path), path);
  return files;
}

}  // namespace

void check_shared_files(const Source& reference, const Source& candidate, Report& report) {
  namespace fs = std::filesystem;
  const std::map<std::string, std::string> references = files_of(reference);
  if (identity_of(reference.file()) == identity_of(candidate.file())) return;
  for (const auto& [identity, path] : files_of(candidate)) {
    if (!references.contains(identity)) continue;
    std::string twin;
    for (const Source* input : {&reference, &candidate}) {
      const std::string beside = fs::path(input->file()).replace_filename(fs::path(path).filename());
      const std::string found = identity_of(beside);
      if (!found.empty() && found != identity && !files_of(*input).contains(found)) twin = beside;
    }
    const std::string message = fmt::format("{} and {} both lead to {}, which was compared with itself",
                                            reference.file(), candidate.file(), path);
    if (twin.empty()) {
      report.warnings.push_back(message);
    } else {
      report.errors.push_back(fmt::format("{} and not with {}; make the links relative", message, twin));
    }
  }
}

}  // namespace assay
