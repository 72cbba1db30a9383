#include "backends/neuron/hlo.h"

#include <fmt/format.h>

#include <numeric>
#include <utility>

namespace voxmill::neuron {
namespace {

// The fields of XLA's other messages.
enum ShapeField { kElementType = 2, kSizes = 3, kTupleShapes = 4, kLayout = 5, kIsDynamic = 6 };
enum LayoutField { kMinorToMajor = 1, kTailPadding = 16 };
enum InstructionField { kName = 1, kOpcode = 2, kShape = 3, kMetadata = 7, kInstructionId = 35, kOperands = 36 };
enum SignatureField { kParameterShapes = 1, kResultShape = 2, kParameterNames = 3 };
enum ComputationField { kInstructions = 2, kSignature = 4, kId = 5, kRoot = 6 };
enum ModuleField { kEntryName = 2, kComputations = 3, kEntry = 6, kAliases = 8 };
enum AliasField { kAliasEntries = 1, kAliasOutput = 1, kAliasParameter = 2, kAliasKind = 4 };

constexpr int kTupleType = 13;
// One buffer is bound to both sides, so the compiler may not treat the alias as a hint.
constexpr int kMustAlias = 2;

// The names under which a NEFF lists its tensors, as AWS's own front ends give them.
Message named_in_neff(Message attributes, std::string_view key, std::string_view names) {
  constexpr int kFrontendAttributes = 68;
  return attributes.message(kFrontendAttributes, Message().message(1, Message().text(1, key).text(2, names)));
}

}  // namespace

Message encoded(const Shape& shape) {
  Dims minor_to_major(shape.dims.size());
  std::iota(minor_to_major.rbegin(), minor_to_major.rend(), 0);
  return Message()
      .number(kElementType, static_cast<int>(shape.type))
      .numbers(kSizes, shape.dims)
      .message(kLayout, Message().numbers(kMinorToMajor, minor_to_major).number(kTailPadding, 1))
      .numbers(kIsDynamic, Dims(shape.dims.size()));
}

int Hlo::append(std::string_view opcode, const Message& shape, const std::vector<Array>& operands, Message attributes) {
  const int id = ++last_id_;
  attributes.text(kName, fmt::format("{}.{}", opcode, id)).text(kOpcode, opcode).message(kShape, shape);
  attributes.message(kMetadata, {}).number(kInstructionId, id);
  for (const Array& operand : operands) attributes.number(kOperands, operand.id);
  open_.body.message(kInstructions, attributes);
  return id;
}

Array Hlo::add(std::string_view opcode, Shape shape, const std::vector<Array>& operands, Message attributes) {
  const int id = append(opcode, encoded(shape), operands, std::move(attributes));
  return {std::move(shape), this, id};
}

Array Hlo::parameter(Shape shape) {
  const int number = open_.parameters++;
  const std::string name = fmt::format("input{}", number);
  open_.signature.message(kParameterShapes, encoded(shape)).text(kParameterNames, name);
  Message attributes = Message().number(kParameterNumber, number);
  if (!open_.is_combiner) attributes = named_in_neff(attributes, "neff_input_names", name);
  return add("parameter", std::move(shape), {}, attributes);
}

int Hlo::close(const std::string& name, int root, const Message& result) {
  const int id = ++last_id_;
  open_.signature.message(kResultShape, result);
  open_.body.text(kName, name).message(kSignature, open_.signature).number(kId, id).number(kRoot, root);
  module_.message(kComputations, open_.body);
  return id;
}

int Hlo::combiner(const std::string& opcode, Type type) {
  int& id = combiners_[{opcode, type}];
  if (id != 0) return id;
  Computation outer = std::exchange(open_, {});
  open_.is_combiner = true;
  const Shape scalar{type, {}};
  const Array first = parameter(scalar);
  const Array second = parameter(scalar);
  const Array root = opcode == "copy" ? second : add(opcode, scalar, {first, second});
  id = close(fmt::format("{}_of_two.{}", opcode, first.id), root.id, encoded(scalar));
  open_ = std::move(outer);
  return id;
}

std::string Hlo::finish(const std::vector<Array>& outputs, const std::map<int, int>& aliases) {
  Message tuple;
  tuple.number(kElementType, kTupleType);
  for (const Array& output : outputs) tuple.message(kTupleShapes, encoded(output));
  std::string names = "output0";
  for (std::size_t number = 1; number < outputs.size(); ++number) names += fmt::format(",output{}", number);
  const int entry =
      close("main", append("tuple", tuple, outputs, named_in_neff({}, "neff_output_names", names)), tuple);
  Message entries;
  for (const auto& [output, parameter] : aliases) {
    entries.message(
        kAliasEntries,
        Message().number(kAliasOutput, output).number(kAliasParameter, parameter).number(kAliasKind, kMustAlias));
  }
  module_.text(kName, "voxmill").text(kEntryName, "main").message(kSignature, open_.signature);
  return module_.number(kId, entry).number(kEntry, entry).message(kAliases, entries).bytes();
}

}  // namespace voxmill::neuron
