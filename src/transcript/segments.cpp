#include "transcript/segments.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <string_view>

#include "base/ascii.h"
#include "base/utf8.h"

namespace voxmill {
namespace {

using namespace std::string_view_literals;

constexpr std::array kSentenceEnds = {"."sv, "?"sv, "!"sv, "…"sv, "。"sv, "？"sv, "！"sv, "।"sv, "؟"sv, "۔"sv};

// Both directions of each quote: German closes with the marks that English and French open with.
constexpr std::array kClosers = {R"(")"sv, "'"sv, ")"sv, "]"sv, "”"sv, "“"sv, "’"sv, "‘"sv, "»"sv, "«"sv, "」"sv};

// French sets these apart from the word before them.
constexpr std::array kSpacedMarks = {"»"sv, "?"sv, "!"sv};

// A capital follows these, so nothing else tells them from the end of a sentence.
constexpr std::array kTitles = {"Mr."sv, "Mrs."sv, "Ms."sv, "Dr."sv, "Prof."sv, "St."sv, "Sr."sv, "Sra."sv};

// The length of the mark that `text` ends with, or zero.
std::size_t final_mark_size(std::string_view text, std::span<const std::string_view> marks) {
  for (const std::string_view mark : marks) {
    if (text.ends_with(mark)) return mark.size();
  }
  return 0;
}

bool have_one_source(const Word& a, const Word& b) { return a.channel == b.channel && a.voice == b.voice; }

std::string_view without_closers(std::string_view text) {
  while (const std::size_t size = final_mark_size(text, kClosers)) text.remove_suffix(size);
  return text;
}

bool is_one_of(std::string_view text, std::span<const std::string_view> choices) {
  return std::find(choices.begin(), choices.end(), text) != choices.end();
}

// In the alphabets that have capitals and are set with spaces: Latin, Greek and Cyrillic.
bool starts_small(std::string_view word) {
  const char32_t code = word.empty() ? 0 : first_character(word).code;
  if (code >= 0x100 && code < 0x17F) {
    const bool are_capitals_odd = (code > 0x138 && code < 0x149) || code > 0x178;
    return (code % 2 == 0) == are_capitals_odd;
  }
  return (code >= 'a' && code <= 'z') || (code >= 0xDF && code <= 0xFF) || (code >= 0x3AC && code <= 0x3CE) ||
         (code >= 0x430 && code <= 0x45F);
}

// "J.", "J.R." and "J.-P."
bool is_initial(std::string_view word) {
  if (word.empty()) return false;
  while (!word.empty()) {
    const auto [code, size] = first_character(word);
    const bool is_letter = (code >= 'A' && code <= 'Z') || (code >= 0xC0 && code < 0x500);
    if (!is_letter || starts_small(word) || !word.substr(size).starts_with('.')) return false;
    word.remove_prefix(size + (word.substr(size).starts_with(".-") ? 2 : 1));
  }
  return true;
}

bool is_ordinal(std::string_view word) {
  return word.size() >= 2 && word.size() <= 3 && word.find_first_not_of("0123456789") == word.size() - 1 &&
         word.back() == '.';
}

bool is_listed(std::string_view word, std::string_view list) {
  return is_among(ascii_lower_case(word.substr(0, word.find_first_of(".,?!:;'"))), list);
}

// Whether the mark that ends `word` leaves its sentence open: after "p.m.", a quoted question, an initial or an
// ordinal.
bool continues_sentence(std::string_view before, std::string_view word, std::string_view next) {
  constexpr std::string_view kLettered =
      " vitamin hepatitis hep type group plan grade class stage appendix part option influenza flu strep ward wing ";
  constexpr std::string_view kSentenceStarts =
      " the a an i he she it we they you this that these those there then and but so or no yes okay ok is are was do "
      "does did can could would what when where how why who if in on at for my his her our your please thank thanks "
      "now all alright oh um uh yeah well patient take start continue der die das er sie es ich wir und ";
  constexpr std::string_view kGermanMonths =
      " januar jänner februar märz april mai juni juli august september oktober november dezember ";
  constexpr std::string_view kGermanArticles = " am im vom zum zur beim der die das dem den des ";
  if (is_one_of(next, kSpacedMarks) || starts_small(next)) return true;
  if (is_initial(word)) return is_initial(next) || !(is_listed(before, kLettered) || is_listed(next, kSentenceStarts));
  if (!is_ordinal(word)) return false;
  const bool is_in_date = is_ordinal(before) && next.find_first_of("12") == 0 && next.size() >= 4;
  return is_listed(next, kGermanMonths) || (is_listed(before, kGermanArticles) && !is_listed(next, kSentenceStarts)) ||
         is_ordinal(next) || is_in_date;
}

}  // namespace

bool ends_sentence(std::string_view word) {
  return final_mark_size(without_closers(word), kSentenceEnds) > 0 && !is_one_of(word, kTitles);
}

bool are_same_word(const Word& a, const Word& b) {
  const auto letters = [](const Word& word) {
    std::string kept;
    for (const unsigned char byte : word.text) {
      if (byte >= 0x80 || std::ispunct(byte) == 0) kept += static_cast<char>(byte);
    }
    return ascii_lower_case(kept);
  };
  return letters(a) == letters(b);
}

std::string text_of(std::span<const Word> words) {
  std::string text;
  for (const Word& word : words) {
    if (!text.empty() && word.line_breaks > 0) {
      text.append(static_cast<std::size_t>(word.line_breaks), '\n');
    } else if (!text.empty() && (!word.follows_closely || !have_one_source((&word)[-1], word))) {
      text += ' ';
    }
    text += word.text;
  }
  return text;
}

std::vector<Segment> segments_of(std::span<const Word> words) {
  std::vector<Segment> segments;
  bool sentence_ended = false;
  for (const Word& word : words) {
    const auto earlier = [&](std::ptrdiff_t steps) -> std::string_view {
      return &word - words.data() >= steps ? std::string_view((&word)[-steps].text) : std::string_view();
    };
    const bool starts_segment = segments.empty() || word.line_breaks > 0 || !have_one_source((&word)[-1], word) ||
                                word.speaker != (&word)[-1].speaker ||
                                word.start - segments.back().end >= kSegmentPauseSeconds ||
                                (sentence_ended && !continues_sentence(earlier(2), earlier(1), word.text));
    if (starts_segment) {
      segments.push_back(
          {.start = word.start, .end = word.end, .text = word.text, .channel = word.channel, .words = {&word, 1}});
      sentence_ended = false;
    } else {
      Segment& segment = segments.back();
      segment.end = std::max(segment.end, word.end);
      if (!word.follows_closely) segment.text += ' ';
      segment.text += word.text;
      segment.words = {segment.words.data(), segment.words.size() + 1};
    }
    if (!without_closers(word.text).empty()) sentence_ended = ends_sentence(word.text);
  }
  return segments;
}

}  // namespace voxmill
