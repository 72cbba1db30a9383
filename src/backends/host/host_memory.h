#pragma once

#include <span>
#include <vector>

#include "base/mapping.h"
#include "graph/program.h"

namespace voxmill {

// A program's tensors in main memory, with rows packed end to end and no padding. Caches are not among them.
class HostMemory {
 public:
  // `weights` has an address for each tensor that is one.
  HostMemory(const Program& program, const MemoryPlan& plan, std::span<const float* const> weights);

  const Program& program() const { return program_; }
  void set_lengths(Space space, std::span<const int> lengths);

  // A temporary has the rows that its space has now. An absent value is an empty matrix with no data.
  Matrix operator[](Value value) const;
  const float* data(Value value) const { return (*this)[value].data; }

  int sequence_count(Value value) const { return static_cast<int>(starts_of(value).size()) - 1; }
  Matrix sequence(Value value, int index) const;

  // Calls visit(sequence, first, end) for each sequence's part of the rows from `first` to `end`, counting from the
  // start of that sequence.
  template <typename Visit>
  void for_each_part(Value value, int first, int end, const Visit& visit) const {
    const std::vector<int>& starts = starts_of(value);
    for (int index = 0; index < sequence_count(value); ++index) {
      const int from = first > starts[index] ? first : starts[index];
      const int to = end < starts[index + 1] ? end : starts[index + 1];
      if (from < to) visit(index, from - starts[index], to - starts[index]);
    }
  }

 private:
  const std::vector<int>& starts_of(Value value) const { return starts_[program_[value].space.id]; }

  const Program& program_;
  Mapping arena_;
  Mapping states_;
  std::vector<float*> addresses_;
  std::vector<std::vector<int>> starts_;  // by space: where each sequence starts, and where the last ends
};

}  // namespace voxmill
