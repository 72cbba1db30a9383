#pragma once

// A long file's parts, for several threads to read at once.

#include <functional>
#include <optional>

#include "audio/playback.h"

namespace voxmill {

// The positions from `offset` to `end` of a downmix.
struct Stretch {
  const InputFile& file;
  std::optional<RawFormat> raw;
  Downmix downmix;
  std::int64_t offset = 0;
  std::int64_t end = 0;
  bool must_reach_end = false;
  Playback::FrameObserver on_frame;
};

class FilePartSource final : public PartSource {
 public:
  explicit FilePartSource(const Stretch& stretch);

  void seek(std::int64_t sample) override;
  std::size_t read(std::span<float> samples) override;
  bool is_regular() const override;

  Playback& playback() { return playback_; }

 private:
  InputFile file_;
  Playback playback_;
  std::int64_t start_ = 0;
  std::int64_t end_;
  bool must_reach_end_;
};

// As Playback::survey, or nothing if the stretch is short or not regular. It also gives the position that was reached.
std::optional<std::vector<Envelope>> survey_in_parts(const Stretch& stretch, double expected_seconds,
                                                     const std::function<int()>& readers, std::int64_t& reached);

}  // namespace voxmill
