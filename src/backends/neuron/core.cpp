#include "backends/neuron/core.h"

#include <fmt/format.h>

#include <algorithm>

namespace voxmill::neuron {

DeviceTensor& Core::resident(int id) {
  const Tensor& tensor = program_.tensors[id];
  const std::size_t bytes = bytes_of(resident_shape(tensor, bundle_.weights.precision()));
  const auto [place, is_new] = residents_.try_emplace(id, number_, bytes);
  DeviceTensor& made = place->second;
  if (!is_new) return made;
  if (tensor.is_weight()) {
    made.write(bundle_.weights[id].data, bytes);
    return made;
  }
  const std::vector<char> zeros(std::min<std::size_t>(bytes, 16 << 20));
  for (std::size_t at = 0; at < bytes; at += zeros.size())
    made.write(zeros.data(), std::min(zeros.size(), bytes - at), at);
  return made;
}

BoundModule Core::bind(const Module& module, const std::string& neff) {
  BoundModule bound{&module, &neffs_.try_emplace(&neff, number_, neff, bundle_.target).first->second};
  std::map<std::string, DeviceTensor*> named;
  const auto place = [&](const char* side, const std::vector<Port>& ports, std::vector<DeviceTensor*>& tensors) {
    for (const Port port : ports) {
      const std::string name = fmt::format("{}{}", side, tensors.size());
      if (port.role == Role::weight || port.role == Role::state) {
        tensors.push_back(&resident(port.id));
      } else {
        const std::size_t bytes = bytes_of(shape_of(port, module.bucket, program_, bundle_.weights.precision()));
        tensors.push_back(&transfers_.try_emplace({name, bytes}, number_, bytes).first->second);
      }
      named[name] = tensors.back();
    }
  };
  place("input", module.inputs, bound.inputs);
  place("output", module.outputs, bound.outputs);
  bound.neff->bind(named);
  return bound;
}

}  // namespace voxmill::neuron
