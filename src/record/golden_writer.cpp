#include "record/golden_writer.hpp"

#include <fmt/ranges.h>

#include "core/fail.hpp"
#include "core/golden_names.hpp"
#include "store/attributes.hpp"

namespace assay::capture {
namespace {

/// The index of a chunked array takes about 2 KiB, which a smaller array could not win back.
constexpr std::uint64_t kSmallestCompressedBytes = 8 << 10;
/// A block is read by whole chunks, and small ones waste little at its edges.
constexpr std::uint64_t kChunkBytes = 256 << 10;
constexpr int kGzipLevel = 4;
constexpr std::size_t kMostKnownArrays = 1 << 15;

/// Empty if the hash does not cover the array.
std::string content_key(const GoldenWriter::Dataset& dataset) {
  const auto& [values, mask, cells] = dataset.content;
  if (cells == 0 || cells != dataset.info.count()) return "";
  return fmt::format("{}{}{} {:x} {:x} {:x} {:x}", dataset.info.type.name(), dataset.info.shape,
                     dataset.has_mask, values.high, values.low, mask.high, mask.low);
}

}  // namespace

GoldenWriter::GoldenWriter(const std::string& path, const std::string& name, const Communicator& ranks)
    : file_(path, StoreFile::Mode::CreateOrdered, {.ranks = ranks, .sync = true}, name) {
  run_and_share_error(file_.ranks(), [&] { release(); });
}

void GoldenWriter::add_scope(const std::string& path, const SourceLine& source,
                             const std::vector<std::string>& outputs) {
  has_kernels_ = true;
  file_.edit("record " + path, [&](hdf5::Editor& editor) {
    editor.create_group(path);
    write_text_attribute(editor, path, golden::kScopeAttribute, source.text());
    if (!outputs.empty())
      write_text_attribute(editor, path, golden::kOutputsAttribute,
                           fmt::format("{}", fmt::join(outputs, "\n")));
  });
}

void GoldenWriter::create(const Dataset& dataset, bool compress) {
  has_kernels_ = has_kernels_ || dataset.path.starts_with(golden::kGhostsPath);
  file_.edit("record " + dataset.path, [&](hdf5::Editor& editor) {
    const auto create_as = [&](const std::string& path, const DataType& type) {
      ArrayInfo info{type, dataset.info.shape};
      if (compress && byte_count(info.shape, type.size) >= kSmallestCompressedBytes)
        info.chunk = grow(Shape(info.shape.size(), 1), info.shape, kChunkBytes / type.size);
      editor.create_dataset(path, info, info.chunk.empty() ? 0 : kGzipLevel);
    };
    create_as(dataset.path, dataset.info.type);
    if (dataset.has_mask) create_as(mask_path(dataset.path), bool_type());
  });
  remember(dataset);
}

void GoldenWriter::write(const Dataset& dataset, const std::vector<Piece>& pieces) {
  const auto write_as = [&](const std::string& path, const auto& array_of) {
    file_.write(path, [&](const ArrayInfo& /*stored*/) {
      std::vector<Outgoing> blocks;
      blocks.reserve(pieces.size());
      for (const Piece& piece : pieces)
        blocks.push_back({piece.box, embedded_at(array_of(piece), piece.box.start, dataset.info.shape)});
      return blocks;
    });
  };
  write_as(dataset.path, [](const Piece& piece) { return piece.values; });
  if (!dataset.has_mask) return;
  write_as(mask_path(dataset.path),
           [](const Piece& piece) { return piece.mask ? piece.mask : full_mask(piece.box.extent); });
}

void GoldenWriter::add(const Dataset& dataset, const std::vector<Piece>& pieces, bool compress,
                       bool is_on_root) {
  const ArrayInfo info{dataset.info.type, dataset.info.shape};
  const bool is_whole_on_root = ranks().size() == 1 ? pieces.size() == 1 : is_on_root;
  if (!is_whole_on_root || dataset.has_mask || info.count() == 0 ||
      byte_count(info.shape, info.type.size) >= kSmallestCompressedBytes) {
    create(dataset, compress);
    return write(dataset, pieces);
  }
  file_.edit("record " + dataset.path, [&](hdf5::Editor& editor) {
    if (pieces.size() != 1 || pieces[0].box.extent != info.shape)
      fail("{} is not in one piece; this is a bug in Assay", dataset.path);
    editor.create_dataset(dataset.path, info, 0, pieces[0].values->reader(0)->read(whole(info.shape)));
  });
  remember(dataset);
}

const std::string* GoldenWriter::find_equal(const Dataset& dataset) {
  const std::string key = content_key(dataset);
  for (const auto& paths : known_) {
    if (const auto found = paths.find(key); found != paths.end()) return &found->second;
  }
  return nullptr;
}

void GoldenWriter::link(const Dataset& dataset, std::string target) {
  has_kernels_ = has_kernels_ || dataset.path.starts_with(golden::kGhostsPath);
  file_.edit("record " + dataset.path, [&, from = std::move(target)](hdf5::Editor& editor) {
    editor.create_link(dataset.path, from);
    if (dataset.has_mask) editor.create_link(mask_path(dataset.path), mask_path(from));
  });
  remember(dataset);
}

void GoldenWriter::remove(const Dataset& dataset) {
  file_.edit("remove " + dataset.path, [&](hdf5::Editor& editor) {
    editor.remove(dataset.path);
    if (dataset.has_mask) editor.remove(mask_path(dataset.path));
  });
  const std::string key = content_key(dataset);
  for (auto& paths : known_) {
    if (const auto found = paths.find(key); found != paths.end() && found->second == dataset.path)
      paths.erase(found);
  }
}

void GoldenWriter::remember(const Dataset& dataset) {
  std::string key = content_key(dataset);
  if (key.empty()) return;
  if (known_[0].size() == kMostKnownArrays) known_[1] = std::exchange(known_[0], {});
  known_[0].insert_or_assign(std::move(key), dataset.path);
}

std::unique_ptr<NewFile> GoldenWriter::finish(Provenance provenance) {
  provenance.has_kernels = has_kernels_;
  file_.edit("finish", [&](hdf5::Editor& editor) { provenance.write(editor); });
  return file_.close_unpublished();
}

void for_each_new_scope(const CheckKey& key, std::set<std::string>& seen,
                        const std::function<void(const std::string&)>& visit) {
  if (key.scope.empty() || seen.contains(key.scope)) return;
  for (std::size_t end = 0; end != std::string::npos;) {
    end = key.scope.find('/', end + 1);
    if (const auto [path, is_new] = seen.insert(key.scope.substr(0, end)); is_new) visit(*path);
  }
}

}  // namespace assay::capture
