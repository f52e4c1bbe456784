#pragma once

#include <string_view>

namespace assay::cli {

/// libhdf5 can crash, or loop for ever, on a damaged file. From here on either ends the program with a
/// message that names the file, and exit status 2.
void guard_against_crashes();

/// Names the object in hand for that message.
void note_object(std::string_view name);

}  // namespace assay::cli
