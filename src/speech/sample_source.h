#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "transcript/transcript.h"

namespace voxmill {

// Another way into a channel of a SampleSource, for one of several threads that each read parts of it.
class PartSource {
 public:
  virtual ~PartSource() = default;

  // To so many samples after the channel's first. A lossy codec may take a few seconds to settle there.
  virtual void seek(std::int64_t sample) = 0;

  virtual std::size_t read(std::span<float> samples) = 0;

  // Whether nothing was met that depends on what came before, or that needs a warning: no damage, gap or change.
  virtual bool is_regular() const = 0;
};

// One recording as mono samples at kSampleRate, finite and nominally within [-1, 1].
class SampleSource {
 public:
  static constexpr int kSampleRate = 16000;

  // More than the speech detector and a shortened pause reach into a gap.
  static constexpr double kGapEdgeSeconds = 4;

  virtual ~SampleSource() = default;

  // Fills the front of `samples` and returns how many. Zero means the end. Throws Error.
  virtual std::size_t read(std::span<float> samples) = 0;

  // Within a gap in the file's times, passes over the silence that is further than kGapEdgeSeconds from any sound.
  // Returns how many samples that was, which is a multiple of `step`.
  virtual std::int64_t skip_gap(int /*step*/) { return 0; }

  // Whether the channel can be read in parts, and a source for those, which any thread may ask for. If the parts reach
  // its end, read() is not called.
  virtual bool has_parts() const { return false; }
  virtual std::unique_ptr<PartSource> open_parts() const { return nullptr; }

  // How many channels are to be transcribed apart. It may grow while the first is read.
  virtual int channels() const { return 1; }

  // Goes back to the first sample, in a later channel.
  virtual void start_channel(int /*channel*/) {}

  // The time in the file of this channel's first sample.
  virtual double start_seconds() const { return 0; }

  // Whether that is only because the sound starts after the picture. The duration must then still cover the words.
  virtual bool starts_late() const { return false; }

  // The length that the file claims. It is for showing progress, and may be wrong.
  virtual std::optional<double> expected_seconds() const { return std::nullopt; }

  // Complete once read() has returned zero in the last channel.
  virtual std::vector<Warning> warnings() const { return {}; }
};

}  // namespace voxmill
