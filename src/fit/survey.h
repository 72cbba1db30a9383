#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "fit/pruning.h"
#include "fit/stage.h"
#include "models/speech_model.h"

namespace voxmill::fit {

// The samples of each.
using Chunks = std::vector<std::vector<float>>;

// Hears what share of a step is done.
using Progress = std::function<void(double)>;

// Speech as the stem hands it to the first branch.
struct Stemmed {
  Stemmed(const SpeechModel& model, const BranchedEncoder& encoder, const Chunks& chunks);

  std::vector<int> lengths;  // of the chunks
  Rows rows;
};

// What the published encoder does with some speech, and so where it can be narrowed.
struct Survey {
  struct BranchFacts {
    std::unique_ptr<Stage> published;  // from x to the hidden values, the sum and the next x
    Ranking ranking;
    double effect = 0;  // the squared error of the encoder's output for each of this branch's
  };

  // It ranks the units by `taught`. A minute of `unseen` shows what dropping them costs, since the speech that chose
  // them would flatter the choice. The model must be one that can be fitted, and must outlive this.
  Survey(const SpeechModel& model, const Chunks& taught_chunks, const Chunks& unseen_chunks, const Progress& progress);

  // The widths that are expected to harm least, within a share of the branches' work.
  std::vector<int> widths_within(double share) const;
  double share_of(std::span<const int> widths) const;

  // A stage whose input is x.
  Stage stage(const std::function<void(Builder&, Value x, Space rows)>& layers) const;

  BranchedEncoder encoder;
  int most_rows;  // of a chunk
  Stemmed taught, unseen;
  std::vector<BranchFacts> branches;
};

Dense dense_of(const Weight& weight);

}  // namespace voxmill::fit
