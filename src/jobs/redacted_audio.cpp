#include "jobs/redacted_audio.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "audio/silenced_copy.h"
#include "base/ascii.h"
#include "base/error.h"
#include "hub/fetch.h"

namespace voxmill {
namespace {

// In seconds. A word's times are rough, and the pause beside it may hold a digit that the model skipped.
constexpr double kLeastMargin = 0.3;
constexpr double kMostMargin = 1;

}  // namespace

std::vector<TimeSpan> spans_to_silence(const Transcript& transcript) {
  std::map<std::pair<int, int>, std::vector<const Word*>> sources;
  for (const Word& word : transcript.words) sources[{word.channel, word.voice}].push_back(&word);
  std::vector<TimeSpan> spans;
  for (const auto& [source, words] : sources) {
    for (std::size_t at = 0; at < words.size(); ++at) {
      const Word& word = *words[at];
      if (!word.is_masked) continue;
      const double before = at > 0 ? word.start - words[at - 1]->end : kMostMargin;
      const double after = at + 1 < words.size() ? words[at + 1]->start - word.end : kMostMargin;
      spans.push_back({word.start - std::clamp(before, kLeastMargin, kMostMargin),
                       word.end + std::clamp(after, kLeastMargin, kMostMargin)});
    }
  }
  for (const Warning& warning : transcript.warnings) {
    const bool has_no_words =
        is_among(warning.code, "missed_speech no_speech doubtful_text unknown_language cut_off echo");
    if (has_no_words && warning.start && warning.end)
      spans.push_back({*warning.start - kLeastMargin, *warning.end + kLeastMargin});
  }
  std::ranges::sort(spans, {}, &TimeSpan::start);
  return spans;
}

void write_redacted_audio(AudioInput audio, const Transcript& transcript, AtomicFile& file) {
  constexpr double kLateStart = 0.6;  // which a duration may leave out
  const FileDescriptor download = audio.url.empty() ? FileDescriptor() : fetch(audio.url, {});
  if (download) audio.file = &download;
  if (std::abs(write_silenced_copy(audio, spans_to_silence(transcript), file) - transcript.duration) > kLateStart)
    throw Error(ErrorCode::unreadable, "it changed before its silenced copy could be made; run the job again");
}

}  // namespace voxmill
