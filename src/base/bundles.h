#pragma once

#include <string_view>

namespace voxmill {

// For a file whose first bytes show an archive, a workbook or a document: what it is, and what to do. Otherwise empty.
std::string_view advice_on_bundle(std::string_view head);

}  // namespace voxmill
