#include "text/rttm.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <vector>

#include "text/unicode.h"

namespace voxmill {
namespace {

constexpr double kTurnPauseSeconds = 0.5;

// Readers split a line at any kind of space.
std::string rttm_field(std::string_view text) {
  std::u32string letters = decode_utf8(text);
  const auto is_blank = [](char32_t letter) {
    return letter <= ' ' || (letter >= 0x7F && letter <= 0xA0) || (letter >= 0x2000 && letter <= 0x200A) ||
           std::u32string_view(U"\u1680\u2028\u2029\u202F\u205F\u3000").find(letter) != std::u32string_view::npos;
  };
  std::ranges::replace_if(letters, is_blank, U'_');
  return encode_utf8(letters);
}

}  // namespace

std::string rttm_of(std::span<const Word> words, std::span<const std::string> labels, const std::string& recording) {
  struct Turn {
    double start, end;
    int label;
  };
  std::vector<Turn> turns;
  std::map<std::pair<int, int>, std::size_t> latest;  // by channel and voice
  for (const Word& word : words) {
    const auto [place, is_first] = latest.try_emplace({word.channel, word.voice});
    Turn* last = is_first ? nullptr : &turns[place->second];
    if (last != nullptr && last->label == word.label() && word.start - last->end < kTurnPauseSeconds) {
      last->end = std::max(last->end, word.end);
    } else {
      place->second = turns.size();
      turns.push_back({word.start, word.end, word.label()});
    }
  }
  std::ranges::stable_sort(turns, {}, &Turn::start);
  const std::string name = rttm_field(recording);
  std::string text;
  for (const auto& [start, end, label] : turns) {
    // Scorers compare each channel apart, and a reference has all its speakers in the first.
    text += fmt::format("SPEAKER {} 1 {:.3f} {:.3f} <NA> <NA> {} <NA> <NA>\n", name, start, end - start,
                        rttm_field(labels[label]));
  }
  return text;
}

}  // namespace voxmill
