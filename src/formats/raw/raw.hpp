#pragma once

#include "core/file.hpp"
#include "core/source.hpp"

// Files in no known format, as a `Source`: raw dumps of numbers, Fortran records, and any other bytes.

namespace assay::raw {

/// A file that does not describe itself: a group of Fortran records if its markers fit, and else `Bytes`.
/// `Source::read_as` gives either a type.
[[nodiscard]] std::unique_ptr<Source> open(const std::shared_ptr<const File>& file);

/// Why it is not a file of Fortran records, if it starts like one. Otherwise empty.
[[nodiscard]] std::string broken_record(const std::shared_ptr<const File>& file);

/// Whether a file is text, such as a namelist or a log, and so not the raw numbers that lie beside it.
[[nodiscard]] bool looks_like_text(const File& file);

}  // namespace assay::raw
