#include "report/spool.hpp"

#include <algorithm>
#include <assay/error.hpp>
#include <ostream>

namespace assay {
namespace {

constexpr std::size_t kSpoolBufferBytes = 256 << 10;

}  // namespace

void Spool::append(std::string_view text) {
  tail_ += text;
  if (tail_.size() >= kSpoolBufferBytes && !file_failed_) move_to_file();
}

void Spool::move_to_file() {
  try {
    if (!file_) file_ = File::temporary(tail_.size());
    file_failed_ = !file_;
    if (file_failed_) return;
    file_->write(file_bytes_, std::as_bytes(std::span(tail_)));
    file_bytes_ += tail_.size();
    tail_.clear();
  } catch (const Error&) {
    file_failed_ = true;
  }
}

void Spool::read(const std::function<void(std::string_view)>& take) const {
  std::string piece;
  for (std::uint64_t offset = 0; offset < file_bytes_; offset += piece.size()) {
    piece.resize(std::min<std::uint64_t>(kSpoolBufferBytes, file_bytes_ - offset));
    file_->read(offset, std::as_writable_bytes(std::span(piece)));
    take(piece);
  }
  take(tail_);
}

void Spool::copy_to(std::ostream& out) const {
  read([&](std::string_view piece) { out << piece; });
}

}  // namespace assay
