#pragma once

#include "core/source.hpp"

// The `Source` that any format returns for a link that leads nowhere.

namespace assay {

/// A link, in a file or a folder, whose target does not exist.
class DanglingLink : public Source {
 public:
  DanglingLink(std::string file, std::string target) : file_(std::move(file)), target_(std::move(target)) {}

  [[nodiscard]] Kind kind() const override { return Kind::DanglingLink; }
  [[nodiscard]] const std::string& file() const override { return file_; }
  std::string identity() override { return target_; }

 private:
  std::string file_;
  std::string target_;
};

}  // namespace assay
