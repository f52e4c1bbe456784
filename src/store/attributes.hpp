#pragma once

#include <string>
#include <string_view>

#include "formats/hdf5/editor.hpp"

// Writing text attributes, for the store and for goldens.

namespace assay {

/// As a string of fixed length, the form that MPB and h5utils read.
void write_text_attribute(hdf5::Editor& editor, const std::string& owner, const std::string& name,
                          std::string_view text);

}  // namespace assay
