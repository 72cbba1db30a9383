#include "models/bert/word_piece.h"

#include <algorithm>

#include "base/utf8.h"

namespace voxmill::bert {
namespace {

using Range = std::pair<char32_t, char32_t>;

// The core has no Unicode library. These cover Latin, Greek, Cyrillic, Armenian, Hebrew, Arabic, Devanagari and CJK.
constexpr Range kSpaces[] = {{0x9, 0xA},       {0xD, 0xD},       {0x20, 0x20},     {0xA0, 0xA0},     {0x1680, 0x1680},
                             {0x2000, 0x200A}, {0x2028, 0x2029}, {0x202F, 0x202F}, {0x205F, 0x205F}, {0x3000, 0x3000}};
constexpr Range kInvisible[] = {{0x0, 0x1F},      {0x7F, 0x9F},     {0xAD, 0xAD},
                                {0x200B, 0x200F}, {0x202A, 0x202E}, {0x2060, 0x206F},
                                {0xE000, 0xF8FF}, {0xFEFF, 0xFEFF}, {0xFFFD, 0xFFFD}};
constexpr Range kPunctuation[] = {
    {0x21, 0x2F},     {0x3A, 0x40},     {0x5B, 0x60},     {0x7B, 0x7E},     {0xA1, 0xA1},     {0xA7, 0xA7},
    {0xAB, 0xAB},     {0xB6, 0xB7},     {0xBB, 0xBB},     {0xBF, 0xBF},     {0x37E, 0x37E},   {0x387, 0x387},
    {0x55A, 0x55F},   {0x589, 0x58A},   {0x5BE, 0x5BE},   {0x5C0, 0x5C0},   {0x5C3, 0x5C3},   {0x5C6, 0x5C6},
    {0x5F3, 0x5F4},   {0x609, 0x60A},   {0x60C, 0x60D},   {0x61B, 0x61B},   {0x61D, 0x61F},   {0x66A, 0x66D},
    {0x6D4, 0x6D4},   {0x964, 0x965},   {0x970, 0x970},   {0x2010, 0x2027}, {0x2030, 0x2043}, {0x2045, 0x2051},
    {0x2053, 0x205E}, {0x3001, 0x3003}, {0x3008, 0x3011}, {0x3014, 0x301F}, {0x3030, 0x3030}, {0x303D, 0x303D},
    {0x30A0, 0x30A0}, {0x30FB, 0x30FB}, {0xFF01, 0xFF03}, {0xFF05, 0xFF0A}, {0xFF0C, 0xFF0F}, {0xFF1A, 0xFF1B},
    {0xFF1F, 0xFF20}, {0xFF3B, 0xFF3D}, {0xFF3F, 0xFF3F}, {0xFF5B, 0xFF5B}, {0xFF5D, 0xFF5D}, {0xFF5F, 0xFF65}};
constexpr Range kIdeographs[] = {{0x3400, 0x4DBF}, {0x4E00, 0x9FFF}, {0xF900, 0xFAFF}, {0x20000, 0x2FA1F}};

constexpr std::size_t kLongestWord = 100;

bool is_in(std::span<const Range> ranges, char32_t code) {
  return std::ranges::any_of(ranges, [&](const Range& range) { return code >= range.first && code <= range.second; });
}

}  // namespace

WordPiece::WordPiece(const std::vector<std::string>& pieces) {
  for (int id = 0; id < std::ssize(pieces); ++id) ids_[pieces[id]] = id;
  unknown_ = special("[UNK]");
  first_ = special("[CLS]");
  last_ = special("[SEP]");
}

int WordPiece::special(const char* name) const {
  if (!ids_.contains(name)) throw Error(ErrorCode::bad_model, "its vocabulary has no {}", name);
  return ids_.at(name);
}

// The longest piece first. A word that cannot be spelled to its end is unknown as a whole.
std::vector<TextToken> WordPiece::pieces_of(std::string_view text, std::span<const Span> word) const {
  const TextToken unknown{unknown_, word.front().begin, word.back().end};
  if (word.size() > kLongestWord) return {unknown};
  std::vector<TextToken> tokens;
  while (!word.empty()) {
    std::string piece = tokens.empty() ? "" : "##";
    TextToken longest;
    std::size_t length = 0;
    for (std::size_t at = 0; at < word.size(); ++at) {
      piece += text.substr(word[at].begin, word[at].end - word[at].begin);
      const auto found = ids_.find(piece);
      if (found == ids_.end()) continue;
      longest = {found->second, word.front().begin, word[at].end};
      length = at + 1;
    }
    if (length == 0) return {unknown};
    tokens.push_back(longest);
    word = word.subspan(length);
  }
  return tokens;
}

std::vector<TextChunk> WordPiece::chunks_of(std::string_view text, std::size_t most_tokens) const {
  std::vector<TextChunk> chunks(1, TextChunk{{first_}});
  std::vector<Span> word;
  const auto end_word = [&] {
    if (word.empty()) return;
    const std::vector<TextToken> tokens = pieces_of(text, word);
    if (chunks.back().size() + tokens.size() >= most_tokens) chunks.push_back({{first_}});
    chunks.back().insert(chunks.back().end(), tokens.begin(), tokens.end());
    word.clear();
  };
  for (std::size_t at = 0; at < text.size();) {
    const Character character = first_character(text.substr(at));
    const bool stands_alone = is_in(kPunctuation, character.code) || is_in(kIdeographs, character.code);
    const bool is_space = is_in(kSpaces, character.code);
    if (is_space || stands_alone) end_word();
    if (!is_space && !is_in(kInvisible, character.code)) word.push_back({at, at + character.size});
    if (stands_alone) end_word();
    at += character.size;
  }
  end_word();
  for (TextChunk& chunk : chunks) chunk.push_back({last_});
  return chunks;
}

}  // namespace voxmill::bert
