#pragma once

#include "models/module.h"
#include "models/speech_model.h"
#include "models/whisper/config.h"

namespace voxmill::whisper {

// Which tokens the decoder may choose from.
enum class Mask { text, first_text, languages, none };

// With one more than the widest beam, the end of the text cannot crowd out a continuation.
inline constexpr int kChoices = RecognitionOptions::kMaxBeamSize + 1;

// A slot holds a window's cross-attention keys and values, and a lane those of one hypothesis's tokens.
struct Graphs {
  // One window in. Its rows go to `cache_indices` in the cross-attention caches.
  struct Encoder {
    GraphId id;
    Space sample_space, heard_space, frame_space, row_space;  // the frames after those heard are silent
    Value samples, positions, cache_indices;
  };

  // A row for each token, of any window and at any position. Rows see those before them in the same run.
  struct Decoder {
    GraphId id;
    Space row_space, pick_space, timed_space;
    Value tokens, positions, cache_indices, histories, windows;
    Value picked_rows, masks, choices;
    Value timed_rows, timed_windows;
    std::vector<Value> scores;  // of the alignment heads, layer by layer
  };

  BatchLimits limits;  // a slot for each chunk
  int lanes = 0;
  int most_picks = 0;  // rows of one run that may ask for choices; each holds a whole vocabulary of logits
  int decoder_rows = 0;
  Program program;
  Encoder encoder;
  Decoder decoder;
};

Graphs build_graphs(const Module& root, const Config& config, Capacity capacity);

}  // namespace voxmill::whisper
