#include "jobs/provenance.h"

#include <sys/stat.h>

#include <cerrno>

#include "hub/file_hash.h"
#include "hub/url.h"
#include "jobs/input.h"

namespace voxmill {

std::uint64_t recipe_of(const std::string& model, const TranscribeOptions& options) {
  return short_hash(model + identity_of(options));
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
