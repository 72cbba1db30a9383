#pragma once

// Writes XLA's HloModuleProto, which is what neuronx-cc reads.

#include <map>
#include <string>
#include <vector>

#include "backends/neuron/protobuf.h"

namespace voxmill::neuron {

// With XLA's numbers.
enum class Type { pred = 1, s32 = 4, f32 = 11, bf16 = 16 };

using Dims = std::vector<int>;

struct Shape {
  Type type = Type::f32;
  Dims dims;  // the last one varies fastest
};

class Hlo;

// The result of an instruction.
struct Array : Shape {
  Hlo* hlo = nullptr;
  int id = 0;

  int rank() const { return static_cast<int>(dims.size()); }
};

// Of HloInstructionProto, in XLA's hlo.proto.
enum Field {
  kLiteral = 8,
  kParameterNumber = 9,
  kDimensions = 14,
  kSliceDimensions = 17,
  kPadding = 21,
  kDotDimensions = 30,
  kGatherDimensions = 33,
  kGatherSliceSizes = 34,
  kCalledComputations = 38,
  kScatterDimensions = 48,
  kPrecision = 51,
  kComparisonDirection = 63,
  kComparisonType = 72,
};

Message encoded(const Shape& shape);

class Hlo {
 public:
  Hlo() = default;
  Hlo(const Hlo&) = delete;
  Hlo& operator=(const Hlo&) = delete;

  Array add(std::string_view opcode, Shape shape, const std::vector<Array>& operands, Message attributes = {});
  Array parameter(Shape shape);

  // The id of a computation that joins two scalars. "copy" gives the second.
  int combiner(const std::string& opcode, Type type);

  // `aliases` maps outputs to the parameters whose memory they take over.
  std::string finish(const std::vector<Array>& outputs, const std::map<int, int>& aliases);

 private:
  struct Computation {
    Message body;
    Message signature;
    int parameters = 0;
    bool is_combiner = false;
  };

  int append(std::string_view opcode, const Message& shape, const std::vector<Array>& operands, Message attributes);
  int close(const std::string& name, int root, const Message& result);

  Message module_;
  Computation open_;
  std::map<std::pair<std::string, Type>, int> combiners_;
  int last_id_ = 0;  // instructions and computations share one series
};

}  // namespace voxmill::neuron
