#include "record/golden_copier.hpp"

#include <algorithm>

#include "core/fail.hpp"

namespace assay::capture {
namespace {

void copy_array(const CheckToCopy& check, const std::string& path, bool may_link, GoldenWriter& writer) {
  const RecordedArray& array = *check.step->find(path);
  if (array.type->big_endian) fail("{} is big-endian, which no check records", path);
  const RecordedArray* mask = check.step->find(mask_path(path));
  if (mask != nullptr && (mask->shape != array.shape || mask->type->kind != DataType::Kind::Bool))
    fail_in(check.golden->path(), "the mask of {} is damaged", path);

  GoldenWriter::Dataset dataset{path, {*array.type, array.shape}, mask != nullptr};
  std::vector<Piece> pieces;
  if (dataset.info.count() > 0) {
    pieces.push_back({whole(array.shape), check.golden->open(path, array),
                      mask != nullptr ? check.golden->open(mask_path(path), *mask) : nullptr});
    if (check.golden->provenance().has_kernels) dataset.content.add(pieces[0], array.shape);
  }
  if (const std::string* equal = may_link ? writer.find_equal(dataset) : nullptr) {
    writer.link(dataset, *equal);
  } else {
    writer.create(dataset, /*compress=*/!array.chunk.empty());
    writer.write(dataset, pieces);
  }
  check.golden->release();
}

}  // namespace

void copy_checks(const std::vector<CheckToCopy>& checks, GoldenWriter& writer) {
  OutputsByCall outputs;
  for (const CheckToCopy& check : checks) {
    if (check.key->role == CheckRole::Output) outputs[check.key->scope].push_back(check.key->name_in_scope());
  }
  std::set<std::string> scopes;
  for (const CheckToCopy& check : checks) {
    const CheckKey& key = *check.key;
    for_each_new_scope(key, scopes, [&](const std::string& scope) {
      const auto call = std::ranges::find(check.step->calls, scope, &RecordedCall::path);
      writer.add_scope(path_of(key.step, scope),
                       call != check.step->calls.end() ? call->source : SourceLine(), outputs[scope]);
    });
    copy_array(check, key.path(), /*may_link=*/key.role == CheckRole::Input, writer);
    for (const std::string& face : check.step->ghost_faces(key.path()))
      copy_array(check, ghosts_path(key.path(), face), /*may_link=*/true, writer);
  }
}

}  // namespace assay::capture
