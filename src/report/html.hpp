#pragma once

#include <string_view>

// What other folders need to know about the HTML page. `html_renderer` writes it.
namespace assay {

/// How many failures `--html` paints.
inline constexpr unsigned kPicturesInPage = 40;

/// What every page begins with.
inline constexpr std::string_view kPageStart = "<!DOCTYPE html>\n<!-- A report by Assay -->\n";

}  // namespace assay
