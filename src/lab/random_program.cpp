#include "lab/random_program.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace voxmill {

std::vector<float> random_values(int count, std::size_t seed, float least, float most) {
  std::mt19937 random(seed);
  std::vector<float> values(count);
  for (float& value : values) value = std::uniform_real_distribution(least, most)(random);
  return values;
}

double decibels_of(std::span<const float> expected, std::span<const float> found) {
  if (found.size() != expected.size()) return NAN;
  double signal = 0;
  double noise = 0;
  for (std::size_t at = 0; at < expected.size(); ++at) {
    signal += std::pow(expected[at], 2);
    noise += std::pow(expected[at] - found[at], 2);
  }
  return 10 * std::log10(signal / noise);
}

Space RandomProgram::space_of(const std::vector<int>& lengths) {
  lengths_.push_back(lengths);
  return g.space(std::reduce(lengths.begin(), lengths.end()) + spare_rows_);
}

Value RandomProgram::indices(Space rows, int columns, const std::function<int(int row, int column)>& index_at) {
  const Value value = input(rows, columns);
  for (int at = 0; at < rows_of(value) * columns; ++at) {
    indices_[value.tensor].push_back(index_at(at / columns, at % columns));
  }
  return value;
}

Weight RandomProgram::weight(int rows, int columns, float least, float most) {
  return {new_name(), rows, columns, [=, seed = names_] { return random_values(rows * columns, seed, least, most); }};
}

void RandomProgram::feed(Executor& executor, int turn) const {
  for (int id = 0; id < std::ssize(lengths_); ++id) {
    std::vector<int> lengths = lengths_[id];
    std::rotate(lengths.begin(), lengths.begin() + turn % std::ssize(lengths), lengths.end());
    executor.set_lengths({id}, lengths);
  }
  for (const Value input : program.graphs[0].inputs) {
    if (indices_.contains(input.tensor)) {
      executor.write_indices(input, indices_.at(input.tensor));
    } else {
      executor.write(input, 0, random_values(rows_of(input) * input.columns, input.tensor + 1000 * turn, -1, 1));
    }
  }
}

std::vector<std::vector<float>> RandomProgram::run(const BackendMaker& make_backend, int team_width, int turns) const {
  const std::unique_ptr<Backend> backend = make_backend(program);
  ThreadTeam team(team_width);
  const std::unique_ptr<Executor> executor = backend->make_executor(team, {});
  std::vector<std::vector<float>> results;
  for (int turn = 0; turn < turns; ++turn) {
    feed(*executor, turn);
    executor->run({0});
    const std::span<const float> result = executor->read(program.graphs[0].outputs[0]);
    results.emplace_back(result.begin(), result.end());
  }
  return results;
}

}  // namespace voxmill
