#pragma once

#include <algorithm>
#include <deque>
#include <span>
#include <vector>

#include "speech/sound_frame.h"

namespace voxmill {

// Frames that wait for later ones, and the measures of those and of some before them. They are counted from zero.
class FrameWindow {
 protected:
  using Measures = SoundFrame::Measures;

  // It keeps the measures of so many frames that have left.
  explicit FrameWindow(int memory) : memory_(memory) {}

  void enter(const SoundFrame& frame) {
    waiting_.push_back(frame);
    measures_.push_back(frame.measures);
    ++entered_;
  }

  SoundFrame leave() {
    SoundFrame frame = waiting_.front();
    waiting_.pop_front();
    frame.measures = at(left_);
    if (++left_ - first_ > std::int64_t{2} * memory_) {
      measures_.erase(measures_.begin(), measures_.begin() + (left_ - memory_ - first_));
      first_ = left_ - memory_;
    }
    return frame;
  }

  std::int64_t entered() const { return entered_; }
  std::int64_t left() const { return left_; }
  const SoundFrame& waiting(std::int64_t frame) const { return waiting_[frame - left_]; }
  Measures& at(std::int64_t frame) { return measures_[frame - first_]; }
  const Measures& at(std::int64_t frame) const { return measures_[frame - first_]; }

  // Those within reach of a frame, as far as the recording goes.
  std::span<const Measures> around(std::int64_t frame, int before, int after) const {
    return {measures_.begin() + (std::max(first_, frame - before) - first_),
            measures_.begin() + (std::min(entered_, frame + after + 1) - first_)};
  }

  float highest(float Measures::*measure, std::int64_t frame, int reach) const {
    const std::span<const Measures> near = around(frame, reach, reach);
    return (*std::ranges::max_element(near, {}, measure)).*measure;
  }

  int count(bool Measures::*measure, std::int64_t frame, int reach) const {
    return static_cast<int>(std::ranges::count_if(around(frame, reach, reach), measure));
  }

 private:
  int memory_;
  std::deque<SoundFrame> waiting_;
  std::vector<Measures> measures_;
  std::int64_t first_ = 0;  // that is still in measures_
  std::int64_t left_ = 0;
  std::int64_t entered_ = 0;
};

}  // namespace voxmill
