#pragma once

#include <nlohmann/json.hpp>
#include <string_view>

namespace voxmill::nemo {

// A configuration as OmegaConf saves it: one document, with no aliases. Throws bad_model, naming `name`.
nlohmann::json parse_yaml(std::string_view text, std::string_view name);

}  // namespace voxmill::nemo
