#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/file.hpp"
#include "core/source.hpp"

// Opening a path in whichever format it has. open.cpp has the tables of formats: one for those that are a
// file, and one for those that are a folder.

namespace assay {

/// A checkout may hold a few lines in place of a large file. Two such pointers would pass as equal bytes.
void refuse_pointer(const File& file);

/// Opens a folder, or a file in the format that its content shows; a file in none is Fortran records or
/// `Bytes`. Throws for a Git LFS or git-annex pointer.
[[nodiscard]] std::unique_ptr<Source> open_path(const std::string& path);

/// A VTK file as `Bytes`, or a Zarr store or plotfile as a `Folder`, as fingerprints of release 0.4 hold
/// them. Null for any other path or kind.
[[nodiscard]] std::unique_ptr<Source> open_plainly(const std::string& path, Source::Kind kind);

/// The object at `path` below this one. Null if there is none, or only a dangling link.
[[nodiscard]] std::shared_ptr<Source> descend(std::shared_ptr<Source> object, const std::string& path);

/// Whether a file's content shows it to be in a format that holds arrays.
[[nodiscard]] bool holds_arrays(const std::string& path);

/// Why a `Bytes` file holds no arrays, such as "is empty".
[[nodiscard]] std::string why_no_arrays(Source& bytes);

/// What a user names on the command line: "FILE", "FOLDER" or "FILE:/path".
struct InputPath {
  /// An existing file wins over a reading with a colon.
  explicit InputPath(const std::string& text);

  /// Gives an object the form that is compared. It gets the file or folder, and then each object on the way
  /// down.
  using Adapt = std::function<std::shared_ptr<Source>(std::shared_ptr<Source>)>;

  /// Throws if there is no such thing, or the file is in no known format.
  [[nodiscard]] std::shared_ptr<Source> open() const { return pick(open_path(path)); }
  /// The same, for a caller that has opened `path` as `root`.
  [[nodiscard]] std::shared_ptr<Source> pick(std::shared_ptr<Source> root, const Adapt& adapt = {}) const;

  std::string path;
  /// The components after the colon.
  std::vector<std::string> inner;
};

}  // namespace assay
