#pragma once

#include <optional>

#include "models/fit.h"
#include "models/module.h"
#include "models/parakeet/config.h"
#include "models/speech_model.h"
#include "models/terms/term_search.h"

namespace voxmill::parakeet {

// Of the predictor's state: enough for the paths of one step and of the next. Only key terms use more than the first.
inline constexpr int kSlotsPerChunk = 2 * TermSearch::kMostPaths;

// CTC has only an encoder, and a transducer all three graphs. What one leaves for another stays in state, and the host
// passes only indices.
struct Graphs {
  // The best tokens, and the best that has letters, all of a row's alphabets.
  struct TokenChoices {
    Value alphabets, best, best_in_alphabets;
  };

  // Samples in. CTC chooses a token for each result row. A transducer stores it at its place among the batch's rows.
  struct Encoder {
    GraphId id;
    Space sample_space, frame_space, row_space;
    Value samples, places;
    TokenChoices tokens;
    Value sources;  // in place of samples, for a graph that takes some of the stem's rows further
  };

  // After the stem, a chunk goes through the first of the fitted layers to the guard. From there it goes on through the
  // rest of them or, if it is unlike what they were fitted to, starts again in the published ones.
  struct Fitted {
    double most_novelty = 0;
    Encoder stem, guard, rest, published;
    Value novelties;
  };

  // Steps the LSTM on a token, from one slot's state to another's.
  struct Predictor {
    GraphId id;
    Space space;
    Value tokens, from_slots, to_slots;
  };

  // Chooses a token, and for TDT a duration, for an encoded row and a slot's prediction.
  struct Joint {
    GraphId id;
    Space space;
    Value places, slots, duration_choices;
    TokenChoices tokens;
  };

  // A slot that is never written, so a new chunk starts from it.
  int zero_slot() const { return limits.chunks * kSlotsPerChunk; }

  BatchLimits limits;
  Program program;
  Encoder encoder;  // the one that takes samples
  Predictor predictor;
  Joint joint;
  std::optional<Fitted> fitted;
};

Graphs build_graphs(const Module& root, const Config& config, std::span<const std::string> pieces, Capacity capacity,
                    const std::optional<Fit>& fit = std::nullopt);

}  // namespace voxmill::parakeet
