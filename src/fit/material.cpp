#include "fit/material.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <memory>
#include <numeric>
#include <random>
#include <utility>

#include "speech/chunker.h"

namespace voxmill::fit {
namespace {

// So many recordings are each taught or held out whole, which keeps their voices apart. Fewer are cut up.
constexpr std::size_t kFewestToKeepApart = 3;

struct Excerpt {
  Recording recording;
  Chunks chunks;
  bool has_more = false;  // after it
};

// In seconds.
Excerpt read_excerpt(const Recording& whole, int first, int length) try {
  // Shorter chunks say little of a voice.
  constexpr std::size_t kShortestChunk = SampleSource::kSampleRate / 2;
  Excerpt excerpt{whole};
  AudioInput& audio = excerpt.recording.audio;
  const double left = whole.audio.length_seconds.value_or(INFINITY) - first;
  audio.offset_seconds += first;
  audio.length_seconds = std::min<double>(length, left);
  const std::unique_ptr<SampleSource> source = open_audio(audio);
  std::vector<float> block(SampleSource::kSampleRate);
  for (int channel = 0; channel < source->channels(); ++channel) {
    if (channel > 0) source->start_channel(channel);
    Chunker chunker = Chunker::usual(
        [&](Chunk chunk) {
          if (chunk.samples.size() >= kShortestChunk) excerpt.chunks.push_back(std::move(chunk.samples));
        },
        false);
    std::size_t total = 0;
    while (const std::size_t count = source->read(block)) {
      chunker.push(std::span(block).first(count));
      total += count;
    }
    chunker.finish();
    excerpt.has_more |=
        left > length && total + kShortestChunk > static_cast<std::size_t>(length) * SampleSource::kSampleRate;
  }
  if (first > 0 || excerpt.has_more) excerpt.recording.transcript.reset();
  return excerpt;
} catch (const Error& error) {
  if (first > 0 && error.code() == ErrorCode::bad_manifest_row) return {};  // it ended with the last excerpt
  throw;
}

void add(Material::Side& side, Material::Side more) {
  std::ranges::move(more.recordings, std::back_inserter(side.recordings));
  std::ranges::move(more.chunks, std::back_inserter(side.chunks));
}

// Every fourth by length, so that long and short recordings are on both sides.
Material divide(std::vector<Material::Side> groups) {
  std::ranges::stable_sort(groups, std::greater(), &Material::Side::seconds);
  Material material;
  for (std::size_t at = 0; at < groups.size(); ++at) {
    add(at % 4 == 1 ? material.held_out : material.taught, std::move(groups[at]));
  }
  return material;
}

}  // namespace

double Material::Side::seconds() const {
  std::size_t samples = 0;
  for (const std::vector<float>& chunk : chunks) samples += chunk.size();
  return static_cast<double>(samples) / SampleSource::kSampleRate;
}

Material gather_material(const std::vector<Recording>& recordings,
                         const std::function<void(const std::string&)>& on_failure, const Progress& progress) {
  const bool keeps_apart = recordings.size() >= kFewestToKeepApart;
  const bool has_transcripts = std::ranges::any_of(recordings, [](const Recording& each) { return !!each.transcript; });
  // Short parts bring more voices, but only a whole recording has its transcript.
  const int length = (keeps_apart && has_transcripts ? 13 : 4) * 60;
  std::vector<std::size_t> waiting(recordings.size());
  std::iota(waiting.begin(), waiting.end(), 0);
  std::ranges::shuffle(waiting, std::mt19937());

  std::map<std::pair<std::size_t, int>, Material::Side> groups;
  double minutes = 0;
  for (int first = 0; !waiting.empty(); first += length) {
    for (const std::size_t at : std::exchange(waiting, {})) {
      if (minutes >= kMostSpeechMinutes) break;
      try {
        Excerpt excerpt = read_excerpt(recordings[at], first, length);
        if (excerpt.has_more) waiting.push_back(at);
        if (excerpt.chunks.empty()) continue;
        Material::Side speech{{std::move(excerpt.recording)}, std::move(excerpt.chunks)};
        minutes += speech.seconds() / 60;
        add(groups[{at, keeps_apart ? 0 : first}], std::move(speech));
      } catch (const Error& error) {
        on_failure(fmt::format("{}: {}", recordings[at].label, error.what()));
      }
      progress(std::min(1.0, minutes / kMostSpeechMinutes));
    }
  }
  if (minutes < kLeastSpeechMinutes) {
    throw Error(ErrorCode::usage,
                "the recordings have {:.1f} minutes of speech, and a fit needs {}; give half an hour of typical ones",
                minutes, kLeastSpeechMinutes);
  }
  std::vector<Material::Side> all;
  all.reserve(groups.size());
  for (auto& [key, group] : groups) all.push_back(std::move(group));
  Material material = divide(std::move(all));
  if (material.held_out.seconds() < 60) {
    throw Error(ErrorCode::usage,
                "nearly all the speech is in one recording, which leaves too little to check a fit "
                "on; give that one alone, or more like it");
  }
  return material;
}

}  // namespace voxmill::fit
