#include "lab/random_program.h"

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
  return g.space(std::reduce(lengths.begin(), lengths.end()));
}

Value RandomProgram::indices(Space rows, int columns, const std::function<int(int row, int column)>& index_at) {
  const Value value = input(rows, columns);
  for (int at = 0; at < program[value].rows * columns; ++at) {
    indices_[value.tensor].push_back(index_at(at / columns, at % columns));
  }
  return value;
}

Weight RandomProgram::weight(int rows, int columns, float least, float most) {
  return {new_name(), rows, columns, [=, seed = names_] { return random_values(rows * columns, seed, least, most); }};
}

void RandomProgram::feed(Executor& executor) const {
  for (int id = 0; id < std::ssize(lengths_); ++id) executor.set_lengths({id}, lengths_[id]);
  for (const Value input : program.graphs[0].inputs) {
    if (indices_.contains(input.tensor)) {
      executor.write_indices(input, indices_.at(input.tensor));
    } else {
      executor.write(input, 0, random_values(program[input].rows * input.columns, input.tensor, -1, 1));
    }
  }
}

std::vector<float> RandomProgram::run(const BackendMaker& make_backend, int team_width) const {
  const std::unique_ptr<Backend> backend = make_backend(program);
  ThreadTeam team(team_width);
  const std::unique_ptr<Executor> executor = backend->make_executor(team, {});
  feed(*executor);
  executor->run({0});
  const std::span<const float> result = executor->read(program.graphs[0].outputs[0]);
  return {result.begin(), result.end()};
}

}  // namespace voxmill
