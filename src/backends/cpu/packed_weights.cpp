#include "backends/cpu/packed_weights.h"

#include <algorithm>

#include "base/bfloat16.h"
#include "base/checksum.h"
#include "base/error.h"
#include "kernels/instruction_sets.h"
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

TensorEntry entry_of(const std::string& name, const std::string& dtype, const std::vector<std::int64_t>& shape) {
  std::uint64_t bytes = dtype == "F32" ? sizeof(float) : dtype == "BF16" ? 2 : 1;
  for (const std::int64_t size : shape) bytes *= size;
  return {name, dtype, shape, bytes};
}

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

// The last tensor. It covers every byte before it, the header included.
TensorEntry checksum_entry() { return entry_of("checksum", "U8", {sizeof(Checksum)}); }

struct SummedFile {
  AtomicFile& file;
  Checksum checksum;
};

template <typename Values>
std::uint64_t write_values(SummedFile& to, const Values& values) {
  const std::string_view bytes(reinterpret_cast<const char*>(values.data()), values.size() * sizeof values[0]);
  to.file.write(bytes);
  to.checksum.add(bytes);
  return bytes.size();
}

std::uint64_t write_weight(const Tensor& tensor, Precision precision, SummedFile& file) {
  std::vector<float> values = tensor.load();
  if (std::ssize(values) != std::int64_t{tensor.rows} * tensor.columns) {
    throw Error(ErrorCode::internal, "the weight {} was loaded at the wrong size", tensor.name);
  }
  if (is_bfloat16(tensor, precision)) {
    std::vector<std::uint16_t> narrow(round_up<std::size_t>(values.size(), 2 * kAlignedFloats));
    std::ranges::transform(values, narrow.begin(), to_bfloat16);
    return write_values(file, narrow);
  }
  if (is_plain(tensor)) {
    values.resize(round_up<std::size_t>(values.size(), kAlignedFloats));
    return write_values(file, values);
  }
  const ConstMatrix matrix{values.data(), tensor.rows, tensor.columns, tensor.columns};
  if (!is_int8(tensor, precision)) return write_values(file, kernels::pack_floats(matrix, tensor.is_paired));
  const kernels::PackedInt8 packed = kernels::pack_int8(*kernels::best_kernels(), matrix, tensor.is_paired);
  const std::uint64_t scale_bytes = write_values(file, packed.scales);
  return scale_bytes + write_values(file, packed.panels);
}

}  // namespace

void write_packed_weights(const Program& program, Precision precision, const Metadata& metadata, AtomicFile& file,
                          const StepObserver& observer) {
  std::vector<TensorEntry> entries;
  StepProgress progress{.step = "compiling the model"};
  for (const Tensor& tensor : program.tensors) {
    for (const TensorEntry& entry : entries_of(tensor, precision))
      progress.total_bytes += entries.emplace_back(entry).bytes;
  }
  entries.push_back(checksum_entry());
  SummedFile summed{file, {}};
  write_values(summed, safetensors_header(entries, metadata));
  for (const Tensor& tensor : program.tensors) {
    if (!tensor.is_weight()) continue;
    progress.done_bytes += write_weight(tensor, precision, summed);
    if (observer) observer(progress);
  }
  file.write(summed.checksum.bytes());
}

PackedWeights::PackedWeights(const Program& program, Precision precision, const Safetensors& file)
    : precision_(precision),
      mapping_(file.file().map()),
      floats_(program.tensors.size()),
      bytes_(program.tensors.size()) {
  const auto address_of = [&](const TensorEntry& expected) {
    const TensorEntry& found = file.entry(expected.name);
    if (found.dtype != expected.dtype || found.shape != expected.shape || found.bytes != expected.bytes ||
        found.offset % sizeof(float) != 0) {
      throw Error(ErrorCode::bad_model, "the tensor {} in {} is damaged", expected.name, file.file().name());
    }
    return mapping_.data() + found.offset;
  };
  for (std::size_t id = 0; id < program.tensors.size(); ++id) {
    const std::vector<TensorEntry> entries = entries_of(program.tensors[id], precision);
    if (!entries.empty()) floats_[id] = reinterpret_cast<const float*>(address_of(entries[0]));
    if (entries.size() > 1) bytes_[id] = reinterpret_cast<const std::uint8_t*>(address_of(entries[1]));
  }
  const auto* stored = reinterpret_cast<const char*>(address_of(checksum_entry()));
  const Checksum checksum = Checksum::of({reinterpret_cast<const char*>(mapping_.data()), stored});
  is_intact_ = checksum.bytes() == std::string_view(stored, sizeof checksum);
}

}  // namespace voxmill
