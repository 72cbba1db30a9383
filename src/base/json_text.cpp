#include "base/json_text.h"

#include "base/error.h"
#include "base/mapping.h"

namespace voxmill {

// The parser's own callback could count the depth, but with one it takes quadratic time over a list of objects.
bool is_nested_over(std::string_view text, int most) {
  int depth = 0;
  bool is_quoted = false;
  for (std::size_t at = 0; at < text.size() && depth <= most; ++at) {
    const char c = text[at];
    if (c == '\\') ++at;
    if (c == '"') is_quoted = !is_quoted;
    if (!is_quoted && (c == '[' || c == '{')) ++depth;
    if (!is_quoted && (c == ']' || c == '}')) --depth;
  }
  return depth > most;
}

nlohmann::json parse_model_json(std::string_view text, std::string_view name) {
  if (is_nested_over(text, kMaxModelJsonDepth))
    throw Error(ErrorCode::bad_model, "{} is nested more than {} deep", name, kMaxModelJsonDepth);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw Error(ErrorCode::bad_model, "{} is saved as UTF-16; save it as UTF-8", name);
  }
  try {
    return nlohmann::json::parse(text);
  } catch (const nlohmann::json::parse_error& error) {
    throw Error(ErrorCode::bad_model, "{} is not JSON in UTF-8 (see byte {})", name, error.byte);
  } catch (const nlohmann::json::out_of_range&) {
    throw Error(ErrorCode::bad_model, "{} holds a number that is too large", name);
  }
}

std::string read_model_text(const std::filesystem::path& path) {
  const ModelFile file(path);
  if (file.size() > kMaxModelJsonBytes) {
    throw Error(ErrorCode::bad_model, "{} is larger than {} MB", file.name(), kMaxModelJsonBytes >> 20);
  }
  std::string text(file.size(), '\0');
  file.read(0, text.data(), text.size());
  return text;
}

nlohmann::json read_model_json(const std::filesystem::path& path) {
  return parse_model_json(read_model_text(path), path.filename().native());
}

}  // namespace voxmill
