#include "backends/cpu/packed_weights.h"

#include <algorithm>

#include "backends/cpu/cpu_backend.h"
#include "base/bfloat16.h"
#include "kernels/packing.h"

namespace voxmill {
namespace {

// Every entry is whole cache lines, so every entry starts on one.
constexpr std::int64_t kAlignedFloats = 16;

bool is_int8(const Tensor& tensor, Precision precision) {
  return tensor.kind == TensorKind::matrix && precision == Precision::int8;
}

bool is_bfloat16(const Tensor& tensor, Precision precision) {
  return tensor.kind == TensorKind::table && precision == Precision::int8;
}

bool is_plain(const Tensor& tensor) { return tensor.kind == TensorKind::elements || tensor.kind == TensorKind::table; }

// The floats come first.
std::vector<TensorEntry> entries_of(const Tensor& tensor, Precision precision) {
  if (!tensor.is_weight()) return {};
  const std::int64_t count = std::int64_t{tensor.rows} * tensor.columns;
  if (is_bfloat16(tensor, precision)) return {entry_of(tensor.name, "BF16", {round_up(count, 2 * kAlignedFloats)})};
  if (is_plain(tensor)) return {entry_of(tensor.name, "F32", {round_up(count, kAlignedFloats)})};
  const int outputs = round_up(tensor.rows, kernels::kBlockOutputs);
  const int panels = outputs / kernels::kPanelOutputs;
  if (!is_int8(tensor, precision)) {
    return {entry_of(tensor.name, "F32", {panels, tensor.columns, kernels::kPanelOutputs})};
  }
  return {entry_of(tensor.name + ".scales", "F32", {outputs}),
          entry_of(tensor.name, "U8", {panels, kernels::padded_depth(tensor.columns) / 4, kernels::kPanelOutputs, 4})};
}

void write_weight(const Tensor& tensor, Precision precision, std::vector<float> values,
                  const WeightEncoding::Sink& sink) {
  if (is_bfloat16(tensor, precision)) {
    std::vector<std::uint16_t> narrow(round_up<std::size_t>(values.size(), 2 * kAlignedFloats));
    std::ranges::transform(values, narrow.begin(), to_bfloat16);
    return sink(raw_bytes(narrow));
  }
  if (is_plain(tensor)) {
    values.resize(round_up<std::size_t>(values.size(), kAlignedFloats));
    return sink(raw_bytes(values));
  }
  const ConstMatrix matrix{values.data(), tensor.rows, tensor.columns, tensor.columns};
  if (!is_int8(tensor, precision)) return sink(raw_bytes(kernels::pack_floats(matrix, tensor.is_paired)));
  const kernels::PackedInt8 packed = kernels::pack_int8(chosen_kernels(), matrix, tensor.is_paired);
  sink(raw_bytes(packed.scales));
  sink(raw_bytes(packed.panels));
}

}  // namespace

void write_packed_weights(const Program& program, Precision precision, const Metadata& metadata, AtomicFile& file,
                          const StepObserver& observer) {
  const auto entries = [&](const Tensor& tensor) { return entries_of(tensor, precision); };
  const auto write = [&](const Tensor& tensor, std::vector<float> values, const WeightEncoding::Sink& sink) {
    write_weight(tensor, precision, std::move(values), sink);
  };
  write_weight_file(program, {entries, write}, metadata, file, observer);
}

PackedWeights::PackedWeights(const Program& program, Precision precision)
    : precision_(precision), floats_(program.tensors.size()), bytes_(program.tensors.size()), is_intact_(true) {
  std::size_t size = 0;
  for (const Tensor& tensor : program.tensors) {
    for (const TensorEntry& entry : entries_of(tensor, precision)) size += entry.bytes;
  }
  mapping_ = Mapping::of_zeros(size);
  char* next = reinterpret_cast<char*>(mapping_.data());
  for (std::size_t id = 0; id < program.tensors.size(); ++id) {
    const Tensor& tensor = program.tensors[id];
    if (!tensor.is_weight()) continue;
    floats_[id] = reinterpret_cast<const float*>(next);
    if (is_int8(tensor, precision)) {
      bytes_[id] = reinterpret_cast<const std::uint8_t*>(next + entries_of(tensor, precision)[0].bytes);
    }
    write_weight(tensor, precision, tensor.load(),
                 [&](std::string_view bytes) { next += bytes.copy(next, bytes.size()); });
  }
}

PackedWeights::PackedWeights(const Program& program, Precision precision, const Safetensors& file)
    : precision_(precision),
      mapping_(file.file().map()),
      floats_(program.tensors.size()),
      bytes_(program.tensors.size()) {
  for (std::size_t id = 0; id < program.tensors.size(); ++id) {
    const std::vector<TensorEntry> entries = entries_of(program.tensors[id], precision);
    if (!entries.empty()) floats_[id] = reinterpret_cast<const float*>(address_of(entries[0], file, mapping_));
    if (entries.size() > 1) bytes_[id] = reinterpret_cast<const std::uint8_t*>(address_of(entries[1], file, mapping_));
  }
  is_intact_ = has_right_checksum(file, mapping_);
}

}  // namespace voxmill
