#pragma once

#include <functional>
#include <map>
#include <memory>

#include "graph/backend.h"
#include "graph/builder.h"

namespace voxmill {

using BackendMaker = std::function<std::unique_ptr<Backend>(const Program&)>;

std::vector<float> random_values(int count, std::size_t seed, float least, float most);

// Of the expected values over the errors. Not a number if they are all zeros, and so prove nothing.
double decibels_of(std::span<const float> expected, std::span<const float> found);

// A program of one graph, with seeded random weights and inputs.
class RandomProgram {
 public:
  // Each space has room for so many more rows than it is given.
  explicit RandomProgram(int spare_rows = 0) : spare_rows_(spare_rows) { g.begin("random"); }

  Space space_of(const std::vector<int>& lengths);
  Value input(Space rows, int columns) { return g.input(new_name(), rows, columns); }
  Value indices(Space rows, int columns, const std::function<int(int row, int column)>& index_at);
  Weight weight(int rows, int columns, float least = -0.3F, float most = 0.3F);
  Affine layer(int rows, int columns, int biases) { return {new_name(), weight(rows, columns), weight(1, biases)}; }

  // Sets the lengths and writes the inputs, which a run may overwrite.
  // Each turn has other values, and the sequences in another order.
  void feed(Executor& executor, int turn = 0) const;

  // The first output. Work is split as it would be among `team_width` threads, though one does it all.
  // There is one for each turn, all of one executor.
  std::vector<std::vector<float>> run(const BackendMaker& make_backend, int team_width, int turns = 1) const;

  Program program;
  Builder g{program};

 private:
  std::string new_name() { return std::to_string(++names_); }

  int rows_of(Value value) const { return program[value].rows - spare_rows_; }

  int spare_rows_;
  std::vector<std::vector<int>> lengths_;
  std::map<int, std::vector<int>> indices_;  // by tensor
  std::size_t names_ = 100;
};

}  // namespace voxmill
