#pragma once

#include "server/service.h"

namespace voxmill {

// The page, its style or its script.
Response page_file(const std::string& path);

// Transcribes once, and answers with the text of every format.
Response answer_page(const Service& service, const Request& request, Record& record);

}  // namespace voxmill
