#pragma once

#include <cstdint>
#include <functional>
#include <iosfwd>
#include <memory>
#include <string>
#include <string_view>

#include "core/file.hpp"

namespace assay {

/// Holds the body of a report until its head, which needs the totals, has been written. A long body goes to
/// a file that has no name, so a run that is killed leaves nothing behind. Where the temporary folder is
/// missing or full, the rest stays in memory, and nothing is lost.
class Spool {
 public:
  void append(std::string_view text);

  /// Gives `take` all that was appended, in order and in pieces.
  void read(const std::function<void(std::string_view)>& take) const;
  void copy_to(std::ostream& out) const;

 private:
  void move_to_file();

  std::shared_ptr<File> file_;
  std::uint64_t file_bytes_ = 0;
  bool file_failed_ = false;
  /// What follows the file's bytes.
  std::string tail_;
};

}  // namespace assay
