#include "capture/accept.hpp"

#include <filesystem>

#include "capture/selection.hpp"
#include "core/text.hpp"
#include "fingerprint/file.hpp"
#include "formats/open.hpp"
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
  make_way_for(golden);
  refuse_if_stale(candidate, path, golden);
  if (globs.empty() && !partial && move_into_place(path, golden)) {
    fs::remove(path);
    return fmt::format("{} now has the arrays {}", printable(golden), candidate.provenance().text());
  }

  const Golden old(golden, *single_process());
  Selection selection(Rules({.only = globs}), StepList(""));
  const auto is_chosen = [&](const std::string& name) {
    const auto [step, field] = step_and_field(name);
    return selection.policy(step, field).has_value();
  };
  std::map<std::string, const Golden*> sources;
  std::uint64_t taken = 0;
  std::uint64_t dropped = 0;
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
      ++dropped;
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
  if (globs.empty()) fs::remove(path);
  return fmt::format("{} took {}{} from the run {}", printable(golden), counted(taken, "array"),
                     dropped > 0 ? " and dropped " + with_commas(dropped) : "",
                     candidate.provenance().text());
}

}  // namespace assay::capture
