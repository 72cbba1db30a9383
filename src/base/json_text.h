#pragma once

#include <cstddef>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <string_view>

namespace voxmill {

// Limits on the JSON in a model's files.
inline constexpr std::size_t kMaxModelJsonBytes = std::size_t{64} << 20;
inline constexpr int kMaxModelJsonDepth = 32;

enum class Escapes { fewest, all_but_ascii };

// On one line. Bytes that are not UTF-8 become U+FFFD.
template <typename Json = nlohmann::json>
std::string json_text(const Json& value, Escapes escapes = Escapes::fewest) {
  return value.dump(-1, ' ', escapes == Escapes::all_but_ascii, nlohmann::json::error_handler_t::replace);
}

bool is_nested_over(std::string_view text, int most);

// All throw bad_model, with a message that begins with the name.
std::string read_model_text(const std::filesystem::path& path);
nlohmann::json parse_model_json(std::string_view text, std::string_view name);
nlohmann::json read_model_json(const std::filesystem::path& path);

}  // namespace voxmill
