#include "backends/host/host_memory.h"

#include "base/error.h"

namespace voxmill {

HostMemory::HostMemory(const Program& program, const MemoryPlan& plan, std::span<const float* const> weights)
    : program_(program),
      arena_(Mapping::of_zeros(plan.arena_bytes)),
      states_(Mapping::of_zeros(plan.state_bytes)),
      starts_(program.space_capacities.size(), {0}) {
  for (std::size_t id = 0; id < program.tensors.size(); ++id) {
    const Tensor& tensor = program.tensors[id];
    if (tensor.kind == TensorKind::cache) {
      addresses_.push_back(nullptr);
      continue;
    }
    const Mapping& home = tensor.kind == TensorKind::state ? states_ : arena_;
    // The builder lets no op write to a weight.
    addresses_.push_back(tensor.is_weight() ? const_cast<float*>(weights[id])
                                            : reinterpret_cast<float*>(home.data() + plan.offsets[id]));
  }
}

void HostMemory::set_lengths(Space space, std::span<const int> lengths) {
  std::vector<int>& starts = starts_[space.id];
  starts.resize(1);
  for (const int length : lengths) {
    if (length < 0 || length > program_.space_capacities[space.id] - starts.back()) {
      throw Error(ErrorCode::internal, "more rows than the {} that were planned", program_.space_capacities[space.id]);
    }
    starts.push_back(starts.back() + length);
  }
}

Matrix HostMemory::operator[](Value value) const {
  if (!value) return {};
  const Tensor& tensor = program_[value];
  const int rows = tensor.kind == TensorKind::temporary ? starts_of(value).back() : tensor.rows;
  return {addresses_[value.tensor] + value.first_column, rows, value.columns, tensor.columns};
}

Matrix HostMemory::sequence(Value value, int index) const {
  const std::vector<int>& starts = starts_of(value);
  return (*this)[value].row_range(starts.at(index), starts.at(index + 1) - starts[index]);
}

}  // namespace voxmill
