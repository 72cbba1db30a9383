#include "base/tensor_file.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace voxmill {
namespace {

std::vector<std::int64_t> without_ones(std::vector<std::int64_t> shape) {
  std::erase(shape, 1);
  return shape;
}

float from_bfloat16(std::uint16_t bits) { return std::bit_cast<float>(std::uint32_t{bits} << 16); }

float from_float16(std::uint16_t bits) {
  // Moved into a float's fields, the number is short by the difference of the two exponent biases.
  const float size = (bits & 0x7C00) == 0x7C00 ? INFINITY : std::bit_cast<float>((bits & 0x7FFFU) << 13) * 0x1p112F;
  return (bits & 0x8000) != 0 ? -size : size;
}

}  // namespace

Error bad_tensor(const std::string& name, const ModelFile& file, const std::string& cause) {
  return {ErrorCode::bad_model, "the tensor {:.200} in {} {}", name, file.name(), cause};
}

const TensorEntry& TensorFile::entry(const std::string& name) const {
  const auto found = entries_.find(name);
  if (found == entries_.end()) throw Error(ErrorCode::bad_model, "{} has no tensor {}", file_.name(), name);
  return found->second;
}

void TensorFile::expect_floats(const std::string& name, const std::vector<std::int64_t>& shape) const {
  const TensorEntry& tensor = entry(name);
  if (without_ones(tensor.shape) != without_ones(shape)) {
    throw bad_tensor(name, file_,
                     fmt::format("has the shape [{:.200}], but the configuration needs [{}]",
                                 fmt::to_string(fmt::join(tensor.shape, ", ")), fmt::join(shape, ", ")));
  }
  if (tensor.dtype != "F32" && tensor.dtype != "F16" && tensor.dtype != "BF16") {
    throw bad_tensor(name, file_, fmt::format("is {:.20}, not F32, F16 or BF16", tensor.dtype));
  }
}

std::vector<float> TensorFile::read_floats(const std::string& name, const std::vector<std::int64_t>& shape) const {
  expect_floats(name, shape);
  const TensorEntry& tensor = entry(name);
  const bool is_quantized = tensor.dtype != "F32";
  const std::size_t count = tensor.bytes / (is_quantized ? 2 : 4);
  std::vector<float> values(count);
  if (is_quantized) {
    std::vector<std::uint16_t> narrow(count);
    file_.read(tensor.offset, narrow.data(), tensor.bytes);
    std::ranges::transform(narrow, values.begin(), tensor.dtype == "F16" ? from_float16 : from_bfloat16);
  } else {
    file_.read(tensor.offset, values.data(), tensor.bytes);
  }
  if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) {
    throw bad_tensor(name, file_, "holds a value that is not a finite number");
  }
  // Some programs give a download its full size first, and an unfinished one then ends in zeros.
  if (without_ones(shape).size() > 1 && std::ranges::all_of(values, [](float value) { return value == 0; })) {
    throw bad_tensor(name, file_, "is all zeros; the file may be an unfinished copy");
  }
  return values;
}

}  // namespace voxmill
