#pragma once

// An encoder as a chain of residual branches, which is all that fitting knows of a model.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "graph/builder.h"

namespace voxmill {

// The units that a branch keeps: neurons, channels or heads. It cuts the others out of a weight as that is loaded.
struct KeptUnits {
  int count = 0;
  int of = 0;
  WeightLoader indices;  // rising; it is not called if all are kept

  // The weight's rows or columns are `parts` runs, each of which goes through all the units in turn.
  Weight rows(Weight weight, int parts = 1) const;
  Weight columns(Weight weight, int parts = 1) const;
  Affine outputs(Affine layer, int parts = 1) const;
};

// Turns x into finish(x + scale * output(hidden(x))).
struct Branch {
  std::string name;
  int units = 0;
  int step = 1;          // a width is a multiple of this many units
  double unit_work = 0;  // multiply-adds for each row
  std::function<Value(Builder&, Value x, const KeptUnits&)> hidden;
  Affine output;
  float scale = 1;
  bool shows_novelty = false;                        // its hidden values tell one kind of audio from another
  std::function<Value(Builder&, Value sum)> finish;  // it may be empty

  int unit_columns() const { return output.weight.columns / units; }
  KeptUnits all() const { return {units, units}; }

  Value sum(Builder& g, Value x, Value its_hidden, const Affine& its_output) const {
    return g.linear(its_hidden, its_output, {.scale = scale, .residual = x});
  }
  Value finished(Builder& g, Value its_sum) const { return finish ? finish(g, its_sum) : its_sum; }
};

struct BranchedEncoder {
  int size = 0;  // of a row between branches
  std::function<int(std::size_t samples)> frames_for;
  std::function<Value(Builder&, Value samples, Space frames, Space rows)> stem;
  std::vector<Branch> branches;

  // As published.
  Value through_branches(Builder& g, Value x) const;
};

// Begins the name of every weight that is a fit's own.
inline constexpr const char* kFitPrefix = "fit";

}  // namespace voxmill
