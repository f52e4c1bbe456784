#pragma once

#include "align/paired.hpp"
#include "formats/open.hpp"
#include "rules/rules.hpp"

// Opening one side of a comparison as a view that applies the rules, so that the comparison need not know
// them.

namespace assay {

/// What a side is opened for. Against a `File`, a folder of rank files may stand for their mesh. A
/// `Fingerprint` is one that is being made, which holds text as bytes.
enum class Counterpart : std::uint8_t { Any, File, Fingerprint };

/// Opens one side of a comparison as the rules would have it: raw files given their types, text parsed,
/// folders merged, objects renamed, and arrays paired, transposed, flipped, cropped and put in the order of
/// their ids. A golden shows its ghosts beside their arrays. Side 0 is the reference. `reported` is the path
/// that rules match for the object that the input picks. They must outlive it.
[[nodiscard]] std::shared_ptr<Source> open_aligned(const InputPath& input, const Rules& rules,
                                                   std::size_t side, const std::vector<std::string>& reported,
                                                   Counterpart counterpart = Counterpart::Any);

/// Null unless it is a complex array that `open_aligned` made of two real ones.
[[nodiscard]] const Halves* halves_of(const Source& source);

/// Throws if the rules would move, drop or join the cells of an array that is, or is to become, a
/// fingerprint.
void refuse_for_fingerprint(const Reading& reading, const Shape& shape, bool is_pair);

}  // namespace assay
