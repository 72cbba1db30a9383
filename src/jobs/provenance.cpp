#include "jobs/provenance.h"

#include <sys/stat.h>

#include <cerrno>

#include "hub/file_hash.h"
#include "hub/url.h"
#include "jobs/file_input.h"
#include "models/languages.h"

namespace voxmill {

std::uint64_t recipe_of(const Job& job, const std::string& model, const RecognitionOptions& recognition) {
  std::string recipe = model;
  const auto add = [&](std::string_view name, const std::string& value) {
    if (!value.empty()) recipe += fmt::format("\n{} {} {}", name, value.size(), value);
  };
  add("language", language_code(recognition.language).value_or(recognition.language));
  add("translate", recognition.translate ? "yes" : "");
  add("prompt", recognition.prompt);
  add("beam-size", recognition.beam_size > 1 ? std::to_string(recognition.beam_size) : "");
  for (const auto& terms : recognition.key_terms) add("keyterms", std::to_string(terms->digest()));
  add("numerals", job.rules.numerals ? "yes" : "");
  add("dictation", job.rules.dictation ? "yes" : "");
  for (const auto& phrases : job.rules.replacements) add("replace", std::to_string(phrases->digest()));
  add("redact", job.rules.redacts_numbers ? "numbers" : "");
  add("multichannel", job.audio.keeps_channels_apart ? "yes" : "");
  add("track", job.audio.track > 0 ? std::to_string(job.audio.track) : "");
  for (const std::string& name : job.channel_names) add("channel-name", name);
  if (const auto& raw = job.audio.raw)
    add("raw", fmt::format("{} {} {}", raw->encoding, raw->sample_rate, raw->channels));
  return short_hash(recipe);
}

bool is_same_place(const Provenance& a, const Provenance& b) {
  return a.place == b.place && (a.query == b.query || a.query == 0 || b.query == 0);
}

bool is_same_audio(const Provenance& a, const Provenance& b) {
  return a.range == b.range && a.content == b.content && (a.is_of_file() || is_same_place(a, b));
}

std::optional<Provenance> AudioWitness::glance_at(const AudioInput& audio) {
  Provenance glance{
      .range = short_hash(fmt::format("{:.3f} {:.3f}", audio.offset_seconds, audio.length_seconds.value_or(0)))};
  if (!audio.url.empty()) {
    glance.place = short_hash(public_url(audio.url));
    glance.query = short_hash(unsigned_query(audio.url));
    return glance;
  }
  if (!audio.path) return std::nullopt;
  glance.place = short_hash(std::filesystem::absolute(*audio.path).lexically_normal().native());
  struct stat status {};
  if (::stat(audio.path->c_str(), &status) != 0) throw path_error(errno);
  if (!S_ISREG(status.st_mode)) return std::nullopt;
  glance.bytes = status.st_size;
  glance.modified = static_cast<std::uint64_t>(status.st_mtim.tv_sec) * 1'000'000'000 + status.st_mtim.tv_nsec;
  return glance;
}

void AudioWitness::study(const AudioInput& audio, Provenance& glance) {
  // The rows of a manifest may be ranges of a few long files, in any order.
  constexpr std::size_t kMostRemembered = 50'000;
  if (!audio.path) return;
  const std::tuple key(audio.path->native(), glance.bytes, glance.modified);
  if (!contents_.contains(key)) {
    if (contents_.size() == kMostRemembered) contents_.clear();
    const std::string hash = hash_file(*audio.path, HashKind::sha256, [](std::uint64_t) {});
    contents_[key] = std::stoull(hash.substr(0, 16), nullptr, 16);
  }
  glance.content = contents_[key];
}

bool AudioWitness::is_unchanged(const AudioInput& audio, Provenance& glance, const Provenance& before) {
  if (glance.range != before.range || glance.bytes != before.bytes) return false;
  if (is_same_place(glance, before) && glance.modified == before.modified) return true;
  study(audio, glance);
  return is_same_audio(glance, before);
}

}  // namespace voxmill
