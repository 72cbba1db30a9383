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

std::string paragraphs_of(std::span<const Word> words) {
  std::string text;
  double columns = 0;
  for (const Segment& segment : segments_of(words)) {
    for (const Word& word : segment.words) {
      if (&word != words.data()) {
        const bool may_end = &word == segment.words.data() || columns >= kOverfullParagraph;
        if (may_end && ends_paragraph(columns, std::max(0.0, word.start - (&word)[-1].end))) {
          text += "\n\n";
          columns = 0;
        } else if (!word.follows_closely) {
          text += ' ';
          ++columns;
        }
      }
      text += word.text;
      columns += static_cast<double>(display_width(word.text));
    }
  }
  return text + '\n';
}

std::string turns_of(std::span<const Word> words, std::span<const std::string> labels) {
  std::string text;
  while (!words.empty()) {
    const int channel = words.front().channel;
    const auto end = std::ranges::find_if(words, [&](const Word& word) { return word.channel != channel; });
    text += labels[channel] + ": " + text_of({words.begin(), end}) + '\n';
    words = {end, words.end()};
  }
  return text;
}

}  // namespace

std::string plain_text(const Transcript& transcript, std::span<const std::string> labels) {
  if (!labels.empty() && !transcript.words.empty()) return turns_of(transcript.words, labels);
  // Who dictates the layout pauses to think, not to end a paragraph.
  const bool is_laid_out = std::ranges::any_of(transcript.words, [](const Word& word) { return word.line_breaks > 0; });
  if (transcript.duration > kLongestSingleLineSeconds && !is_laid_out) return paragraphs_of(transcript.words);
  return text_of(transcript.words) + '\n';
}

}  // namespace voxmill
