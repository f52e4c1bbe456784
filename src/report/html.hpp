#pragma once

#include <string_view>

namespace assay {

/// How many failures `--html` paints.
inline constexpr unsigned kPicturesInPage = 40;

/// What every page begins with.
inline constexpr std::string_view kPageStart = "<!DOCTYPE html>\n<!-- A report by Assay -->\n";

}  // namespace assay
