#pragma once

#include "core/flat_array.hpp"
#include "core/source.hpp"

namespace assay {

/// A file that is one flat array, from `offset` to its end.
class FlatSource : public Source {
 public:
  FlatSource(Kind kind, std::shared_ptr<const File> file, std::uint64_t offset, ArrayInfo info,
             std::string storage)
      : kind_(kind),
        file_(std::move(file)),
        offset_(offset),
        info_(std::move(info)),
        storage_(std::move(storage)) {}

  [[nodiscard]] Kind kind() const override { return kind_; }
  [[nodiscard]] const std::string& file() const override { return file_->path(); }
  ArrayInfo info() override { return info_; }
  std::string storage() override { return storage_; }

  std::unique_ptr<Array> array() override {
    return std::make_unique<FlatArray>(info_,
                                       std::vector<Segment>{{file_, offset_, file_->size() - offset_}});
  }

 private:
  Kind kind_;
  std::shared_ptr<const File> file_;
  std::uint64_t offset_;
  ArrayInfo info_;
  std::string storage_;
};

}  // namespace assay
