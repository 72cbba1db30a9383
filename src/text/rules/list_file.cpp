#include "text/rules/list_file.h"

#include <algorithm>
#include <sstream>
#include <utility>

#include "base/ascii.h"
#include "base/error.h"
#include "text/text_file.h"
#include "text/unicode.h"

namespace voxmill {
namespace {

bool is_layout(std::string_view line) {
  // A spreadsheet writes an empty cell as its separator.
  constexpr std::string_view kEmptyCells = " \t,;";
  line = line.substr(0, line.find_last_not_of(kEmptyCells) + 1);
  line.remove_prefix(std::min(line.find_first_not_of(kEmptyCells), line.size()));
  if (line.find_first_not_of(" \t,;\"-=_*~") == line.npos) return true;
  if (line.starts_with('#') || line.starts_with("\"# ") || line.starts_with("//")) return true;
  if (line.find("=>") != line.npos || line.find_first_of("\t,;") != line.npos) return false;
  const auto is_between = [&](std::string_view first, std::string_view last) {
    return line.starts_with(first) && line.ends_with(last);
  };
  return line.ends_with(':') || is_between("[", "]") || is_between("==", "==") || is_between("--", "--") ||
         is_between("**", "**");
}

}  // namespace

ListFile::ListFile(std::filesystem::path path) : path_(std::move(path)) {
  try {
    TextFile file(path_);
    for (std::size_t bytes = 0; const std::string* line = file.peek(); file.skip()) {
      if ((bytes += line->size() + 1) > kMaxListBytes + 1) {
        throw Error(ErrorCode::limit_exceeded, "the list is over {} MiB", kMaxListBytes >> 20);
      }
      if (!is_layout(*line)) lines.push_back({file.line_number(), *line});
    }
  } catch (const Error& error) {
    throw Error(error.code() == ErrorCode::limit_exceeded ? error.code() : ErrorCode::usage, "{}: {}", path_.native(),
                error.what());
  }
}

void ListFile::visit(const std::function<void(std::string_view line)>& take) const {
  for (const auto& [number, text] : lines) {
    try {
      take(text);
    } catch (const Error& error) {
      throw Error(error.code(), "{}:{}: {}", path_.native(), number, error.what());
    }
  }
}

bool is_made_of(std::string_view text, std::string_view vocabulary) {
  std::u32string letters = fold(decode_utf8(text), Accents::strip);
  std::ranges::replace_if(letters, std::not_fn(is_word_character), ' ');
  std::istringstream words(encode_utf8(letters));
  bool has_words = false;
  for (std::string word; words >> word; has_words = true) {
    if (!is_among(word, vocabulary) && !(word.ends_with('s') && is_among(word.erase(word.size() - 1), vocabulary))) {
      return false;
    }
  }
  return has_words;
}

}  // namespace voxmill
