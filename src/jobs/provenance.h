#pragma once

// The hashes here are stored in users' output folders. What goes into them may only grow, and only by options that are
// left out at their defaults, or an upgrade would make outputs stale.

#include <map>
#include <tuple>

#include "jobs/input.h"
#include "jobs/journal.h"
#include "transcriber/options.h"

namespace voxmill {

// `model` is NAME@REVISION, and the options are the input's own.
std::uint64_t recipe_of(const std::string& model, const TranscribeOptions& options);

bool is_same_place(const Provenance& a, const Provenance& b);

// Both must have their content.
bool is_same_audio(const Provenance& a, const Provenance& b);

// Tells whether an input's audio is what an output was made from.
class AudioWitness {
 public:
  // Without the recipe and the content. None for a pipe, which is new each time. Throws Error.
  static std::optional<Provenance> glance_at(const AudioInput& audio);

  // Adds the content to a glance. It reads the whole file, unless it has done so lately. Throws Error.
  void study(const AudioInput& audio, Provenance& glance);

  // A copy of a file has a new time or place, so then the content decides, and is added to the glance.
  bool is_unchanged(const AudioInput& audio, Provenance& glance, const Provenance& before);

 private:
  std::map<std::tuple<std::string, std::uint64_t, std::uint64_t>, std::uint64_t> contents_;  // by path, size and time
};

}  // namespace voxmill
