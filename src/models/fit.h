#pragma once

// A fit: a narrower copy of a model's encoder for one kind of audio, and a guard that tells such audio from any other.

#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <vector>

#include "models/branch.h"
#include "models/module.h"

namespace voxmill {

class Settings;

struct Fit {
  // A row's novelty is how far its hidden values lie from those that were fitted to, in their own deviations: the
  // squared Mahalanobis distance. It is estimated from this many random directions.
  static constexpr int kNoveltyDirections = 128;

  std::vector<int> widths;  // the units that each branch keeps
  double most_novelty = 0;  // of a chunk that stays with the fit

  // The branches that run before the guard decides. A chunk that it turns away has wasted them.
  static std::size_t guarded_branches(const BranchedEncoder& encoder);
};

nlohmann::json json_of(const Fit& fit);
Fit read_fit(const Settings& settings, const BranchedEncoder& encoder);

// Where a branch's own tensors lie in the checkpoint of a fitted model.
struct FittedModules {
  FittedModules(const Module& root, const Branch& branch)
      : kept(root / kFitPrefix / branch.name / "kept"),
        output(root / kFitPrefix / branch.name / "output"),
        novelty(root / kFitPrefix / branch.name / "novelty") {}

  Module kept, output, novelty;
};

// The fitted encoder in two parts: up to the guard, and from there.
struct Guarded {
  Value x;
  Value novelties;  // a row's columns add up to its novelty
};
Guarded fitted_front(Builder& g, Value x, const Module& root, const BranchedEncoder& encoder, const Fit& fit);
Value fitted_back(Builder& g, Value x, const Module& root, const BranchedEncoder& encoder, const Fit& fit);

// Of a chunk that has rows: the highest geometric mean over about three seconds. A click hardly moves that, and one
// sentence in another language does.
double novelty_of(std::span<const float> novelties, int columns);

}  // namespace voxmill
