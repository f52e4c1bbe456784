#include "record/accept.hpp"

#include <filesystem>

#include "checks/selection.hpp"
#include "core/text.hpp"
#include "fingerprint/file.hpp"
#include "formats/open.hpp"
#include "golden/replacing.hpp"
#include "store/store_file.hpp"

namespace assay::capture {
namespace {

namespace fs = std::filesystem;

/// False if the two lie on different file systems.
bool move_into_place(const std::string& candidate, const std::string& golden) {
  NewFile file(golden, golden);
  std::error_code error;
  fs::create_hard_link(candidate, file.partial_path(), error);
  if (!error) file.publish(/*sync=*/true);
  return !error;
}

void refuse_if_stale(const Golden& candidate, const std::string& path, const std::string& golden) {
  std::string recorded;
  try {
    recorded = Provenance::of(*open_path(golden)).date;
  } catch (const Error&) {
    return;  // A golden that is lost or damaged has nothing newer to lose.
  }
  if (recorded > candidate.provenance().date)
    fail_in(path, "is older than {}, which was recorded {}", golden, recorded);
}

/// Lines to follow a message, with one for each field. Empty if there are none.
std::string dropped_text(const std::vector<std::string>& paths) {
  std::map<std::string, std::vector<std::string>> by_field;
  for (const std::string& path : paths) by_field[step_and_field(path).second].push_back(path);
  std::string text = paths.empty() ? "" : fmt::format("\nit dropped {}:", counted(paths.size(), "array"));
  for (const auto& [field, of_field] : by_field) {
    text += "\n  " + (of_field.size() == 1
                          ? printable(of_field[0])
                          : fmt::format("{} in {}", printable(field), counted(of_field.size(), "step")));
  }
  return text;
}

std::vector<std::string> arrays_lacking(const Golden& candidate, const std::string& golden) {
  std::vector<std::string> paths;
  if (identity_of(golden).empty() || File::open(golden)->size() == 0) return paths;
  const Golden old(golden, *single_process());
  for (const auto& [name, entry] : old.entries()) {
    if (!old.is_mask(name) && !candidate.entries().contains(name)) paths.push_back(name);
  }
  return paths;
}

void write_golden(const std::string& path, const std::map<std::string, const Golden*>& sources,
                  const Provenance& provenance) {
  StoreFile file(path, StoreFile::Mode::Create, {.sync = true});
  for (const auto& source : sources) {
    const std::string& name = source.first;
    const ArrayPtr array = source.second->open(name);
    const ArrayInfo info{array->info().type, array->info().shape};
    if (info.type.big_endian) fail("{} is big-endian, which no check records", name);
    file.edit(name, [&](hdf5::Editor& editor) { editor.create_dataset(name, info); });
    file.write(name, [&](const ArrayInfo& /*stored*/) {
      return std::vector<Outgoing>(info.count() > 0 ? 1 : 0, {whole(info.shape), array});
    });
  }
  file.edit("finish", [&](hdf5::Editor& editor) { provenance.write(editor); });
  file.close();
}

}  // namespace

std::string accept(const std::string& golden, const std::vector<std::string>& globs) {
  if (fingerprint::is_fingerprint(golden))
    fail_in(golden, "is a fingerprint, which has no candidate; `assay record --fingerprint` renews it");
  const std::string path = candidate_path(golden);
  if (identity_of(path).empty()) fail("there is no candidate {}; `assay verify --keep` saves one", path);
  const Golden candidate(path, *single_process());
  const bool partial = candidate.provenance().partial;
  check_replaceable(golden);
  refuse_if_stale(candidate, path, golden);
  // Once the golden is replaced, a candidate that cannot be removed is no failure.
  std::error_code ignored;
  if (globs.empty() && !partial) {
    const std::string dropped = dropped_text(arrays_lacking(candidate, golden));
    if (move_into_place(path, golden)) {
      fs::remove(path, ignored);
      return fmt::format("{} now has the arrays {}{}", printable(golden), candidate.provenance().text(),
                         dropped);
    }
  }

  const Golden old(golden, *single_process());
  Selection selection(Rules({.only = globs}), StepList(""));
  const auto is_chosen = [&](const std::string& name) {
    const auto [step, field] = step_and_field(name);
    return selection.policy(step, field).has_value();
  };
  std::map<std::string, const Golden*> sources;
  std::uint64_t taken = 0;
  std::vector<std::string> dropped;
  const auto take_with_mask = [&](const Golden& from, const std::string& name) {
    sources[name] = &from;
    if (const std::string mask = mask_path(name); from.entries().contains(mask)) sources[mask] = &from;
  };
  for (const auto& [name, entry] : candidate.entries()) {
    if (candidate.is_mask(name) || !is_chosen(name)) continue;
    take_with_mask(candidate, name);
    ++taken;
  }
  for (const auto& [name, entry] : old.entries()) {
    if (old.is_mask(name) || sources.contains(name)) continue;
    if (!partial && is_chosen(name)) {
      dropped.push_back(name);
    } else {
      take_with_mask(old, name);
    }
  }
  Report unused;
  selection.report_unused(unused);
  if (!unused.errors.empty()) fail_in(path, "{}", unused.errors[0]);

  Provenance provenance = globs.empty() ? candidate.provenance() : old.provenance();
  provenance.partial = old.provenance().partial;
  write_golden(golden, sources, provenance);
  if (globs.empty()) fs::remove(path, ignored);
  return fmt::format("{} took {} from the run {}{}", printable(golden), counted(taken, "array"),
                     candidate.provenance().text(), dropped_text(dropped));
}

}  // namespace assay::capture
