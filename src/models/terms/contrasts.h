#pragma once

#include <string_view>

namespace voxmill {

// Whether two words differ only in a part that turns or changes their sense, as "hypo" and "hyper" do, or the first is
// nearer to a clinical word that sounds like the second. The model is often unsure there, and the one is no misspelling
// of the other.
bool are_in_contrast(std::string_view first, std::string_view second);

}  // namespace voxmill
