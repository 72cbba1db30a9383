#include "text/paragraphs.h"

#include <algorithm>

#include "text/unicode.h"
#include "transcript/segments.h"

namespace voxmill {
namespace {

constexpr double kLongestSingleLineSeconds = 60;

// The pause that ends a paragraph shrinks as the paragraph grows. Sizes are in columns.
constexpr double kShortParagraph = 200;
constexpr double kFullParagraph = 800;
constexpr double kOverfullParagraph = 2000;  // it ends within a sentence, for a model that writes no full stops
constexpr double kPauseAfterShortParagraph = 1.5;
constexpr double kPauseAfterAnyParagraph = 5;

bool ends_paragraph(double columns, double pause) {
  if (columns < kShortParagraph) return pause >= kPauseAfterAnyParagraph;
  return pause >= kPauseAfterShortParagraph * (kFullParagraph - columns) / (kFullParagraph - kShortParagraph);
}

// Who dictates the layout pauses to think, not to end a paragraph.
bool is_laid_out(std::span<const Word> words) {
  return std::ranges::any_of(words, [](const Word& word) { return word.line_breaks > 0; });
}

std::string paragraphs_of(std::span<const Word> words) {
  std::string text;
  for (const std::span<const Word> paragraph : paragraphs_in(words))
    text += (text.empty() ? "" : "\n\n") + text_of(paragraph);
  return text + '\n';
}

std::string turns_of(std::span<const Word> words, std::span<const std::string> labels) {
  std::string text;
  while (!words.empty()) {
    const int label = words.front().label();
    const auto end = std::ranges::find_if(words, [&](const Word& word) { return word.label() != label; });
    text += labels[label] + ": " + text_of({words.begin(), end}) + '\n';
    words = {end, words.end()};
  }
  return text;
}

}  // namespace

std::vector<std::span<const Word>> paragraphs_in(std::span<const Word> words) {
  const bool is_dictated = is_laid_out(words);
  std::vector<std::span<const Word>> paragraphs;
  double columns = 0;
  double latest_end = 0;  // two voices may overlap
  for (const Segment& segment : segments_of(words)) {
    for (const Word& word : segment.words) {
      const bool may_end = &word == segment.words.data() || columns >= kOverfullParagraph;
      if (paragraphs.empty() || word.line_breaks > 1 || word.speaker != (&word)[-1].speaker ||
          (!is_dictated && may_end && ends_paragraph(columns, std::max(0.0, word.start - latest_end)))) {
        paragraphs.emplace_back(&word, 1);
        columns = 0;
      } else {
        paragraphs.back() = {paragraphs.back().data(), &word + 1};
        if (!word.follows_closely) ++columns;
      }
      latest_end = std::max(latest_end, word.end);
      columns += static_cast<double>(display_width(word.text));
    }
  }
  return paragraphs;
}

std::string plain_text(const Transcript& transcript, std::span<const std::string> labels) {
  if (!labels.empty() && !transcript.words.empty()) return turns_of(transcript.words, labels);
  if (transcript.duration > kLongestSingleLineSeconds && !is_laid_out(transcript.words))
    return paragraphs_of(transcript.words);
  return text_of(transcript.words) + '\n';
}

}  // namespace voxmill
