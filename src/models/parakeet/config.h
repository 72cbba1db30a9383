#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "models/log_mel.h"

namespace voxmill {
class Settings;
}

namespace voxmill::parakeet {

inline constexpr int kMaxVocabulary = 1 << 18;

// Three convolutions of stride 2 make an encoder row of eight mel frames.
inline constexpr int kHalvings = 3;

enum class Head { ctc, rnnt, tdt };

struct Config {
  Head head = Head::tdt;
  MelConfig mel;

  int size = 0;
  int layers = 0;
  int heads = 0;
  int feed_forward_size = 0;
  int conv_taps = 0;
  int subsampling_channels = 0;
  bool scales_input = false;
  bool has_attention_bias = false;  // the feed-forward layers follow it
  bool has_conv_bias = false;

  int vocabulary_size = 0;  // with the blank
  int blank = 0;

  // Of a transducer.
  int decoder_size = 0;
  int decoder_layers = 0;
  int max_symbols_per_row = 0;
  std::vector<int> durations;  // none for RNN-T

  // Normalising needs two frames, so fewer count as none.
  int frames_for(std::size_t samples) const {
    const int frames = static_cast<int>(samples / mel.hop);
    return frames < 2 ? 0 : frames;
  }
  int rows_for(std::size_t samples) const { return halved(frames_for(samples), kHalvings); }
  double row_seconds() const { return static_cast<double>(mel.hop << kHalvings) / mel.sample_rate; }
};

Config read_config(const Settings& model, const Settings& features);

// The text of each token, from tokenizer.json. A token that is no speech has none.
std::vector<std::string> pieces_of(const nlohmann::json& tokenizer, int vocabulary_size);

}  // namespace voxmill::parakeet
