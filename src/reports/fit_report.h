#pragma once

#include <optional>
#include <string>

#include "fit/search.h"
#include "reports/document.h"

namespace voxmill {

// The price is the machine's, in dollars an hour.
Document document_of(const fit::Report& report, std::optional<double> price);
std::string json_of(const fit::Report& report, std::optional<double> price);

}  // namespace voxmill
