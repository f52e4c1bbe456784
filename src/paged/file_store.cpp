#include "paged/file_store.hpp"

#include <algorithm>

#include "core/file.hpp"
#include "core/text.hpp"
#include "paged/pool.hpp"

namespace assay::paged {
namespace {

constexpr std::size_t kMaxPieceBytes = 256 << 10;

class FileStore final : public Store {
 public:
  FileStore(const Geometry& geometry, std::string folder)
      : page_bytes_(geometry.page_bytes()), folder_(std::move(folder)), file_(File::unnamed_in(folder_)) {
    file_->extend_to(geometry.size_bytes());
  }

  void read(const PageRange& run, const ConsumeBytes& take) override {
    in_pieces(run, [&](std::uint64_t offset, std::span<std::byte> piece) {
      file_->read(offset, piece);
      take(piece);
    });
  }

  void write(const PageRange& run, const ProduceBytes& give) override {
    in_pieces(run, [&](std::uint64_t offset, std::span<std::byte> piece) {
      give(piece);
      file_->write(offset, piece);
    });
  }

  [[nodiscard]] std::string location() const override { return "a file in " + folder_; }

 private:
  template <class Visit>
  void in_pieces(const PageRange& run, Visit visit) {
    const std::size_t most = std::min(page_bytes_, kMaxPieceBytes);
    const auto buffer = buffers_.borrow([&] { return std::make_unique<std::vector<std::byte>>(most); });
    for (std::size_t done = 0; done < run.size_bytes; done += most)
      visit(run.page * page_bytes_ + run.offset_bytes + done,
            std::span(*buffer).first(std::min(most, run.size_bytes - done)));
  }

  std::size_t page_bytes_;
  std::string folder_;
  std::shared_ptr<File> file_;
  Pool<std::vector<std::byte>> buffers_;
};

}  // namespace

std::string folder_or_temporary(const std::string& folder) {
  if (!folder.empty()) return folder;
  const std::string_view chosen = environment_variable("TMPDIR");
  return std::string(chosen.empty() ? "/tmp" : chosen);
}

std::unique_ptr<Store> file_store(const Geometry& geometry, const std::string& folder) {
  return std::make_unique<FileStore>(geometry, folder_or_temporary(folder));
}

}  // namespace assay::paged
