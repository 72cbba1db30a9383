#include "base/safetensors.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "base/error.h"
#include "base/json_text.h"
#include "base/matrix.h"

namespace voxmill {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors files are little-endian");

constexpr const char* kMetadataKey = "__metadata__";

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

Safetensors::Safetensors(const std::filesystem::path& path) : file_(path) {
  std::uint64_t header_bytes = 0;
  if (file_.size() >= sizeof header_bytes) file_.read(0, &header_bytes, sizeof header_bytes);
  if (header_bytes == 0 || header_bytes > kMaxModelJsonBytes) {
    throw Error(ErrorCode::bad_model, "{} is not a safetensors file", file_.name());
  }
  std::string text(header_bytes, '\0');
  file_.read(sizeof header_bytes, text.data(), text.size());
  const nlohmann::json header = parse_model_json(text, fmt::format("the header of {}", file_.name()));
  const std::uint64_t start = sizeof header_bytes + header_bytes;

  try {
    for (const auto& [name, value] : header.get_ref<const nlohmann::json::object_t&>()) {
      if (name == kMetadataKey) {
        if (!value.is_null()) metadata_ = value.get<Metadata>();
        continue;
      }
      const auto [first, end] = value.at("data_offsets").get<std::pair<std::uint64_t, std::uint64_t>>();
      if (first > end || end > file_.size() - start) throw Error(ErrorCode::bad_model, "{} is cut short", file_.name());
      entries_[name] = {name, value.at("dtype").get<std::string>(), value.at("shape").get<std::vector<std::int64_t>>(),
                        end - first, start + first};
    }
  } catch (const nlohmann::json::exception&) {
    throw Error(ErrorCode::bad_model, "the header of {} is damaged", file_.name());
  }
}

const TensorEntry& Safetensors::entry(const std::string& name) const {
  const auto found = entries_.find(name);
  if (found == entries_.end()) throw Error(ErrorCode::bad_model, "{} has no tensor {}", file_.name(), name);
  return found->second;
}

std::vector<float> Safetensors::read_floats(const std::string& name, const std::vector<std::int64_t>& shape) const {
  const TensorEntry& tensor = entry(name);
  const auto refuse = [&](const std::string& cause) {
    return Error(ErrorCode::bad_model, "the tensor {} in {} {}", name, file_.name(), cause);
  };
  if (without_ones(tensor.shape) != without_ones(shape)) {
    throw refuse(fmt::format("has the shape [{}], but the configuration needs [{}]", fmt::join(tensor.shape, ", "),
                             fmt::join(shape, ", ")));
  }
  const bool is_narrow = tensor.dtype == "F16" || tensor.dtype == "BF16";
  if (!is_narrow && tensor.dtype != "F32") throw refuse(fmt::format("is {}, not F32, F16 or BF16", tensor.dtype));
  std::size_t count = 1;
  for (const std::int64_t size : shape) count *= size;
  if (tensor.bytes != count * (is_narrow ? 2 : 4)) throw refuse("has a size that does not match its shape");

  std::vector<float> values(count);
  if (is_narrow) {
    std::vector<std::uint16_t> narrow(count);
    file_.read(tensor.offset, narrow.data(), tensor.bytes);
    std::ranges::transform(narrow, values.begin(), tensor.dtype == "F16" ? from_float16 : from_bfloat16);
  } else {
    file_.read(tensor.offset, values.data(), tensor.bytes);
  }
  if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) {
    throw refuse("holds a value that is not a finite number");
  }
  // Some programs give a download its full size first, and an unfinished one then ends in zeros.
  if (without_ones(shape).size() > 1 && std::ranges::all_of(values, [](float value) { return value == 0; })) {
    throw refuse("is all zeros; the file may be an unfinished copy");
  }
  return values;
}

std::string safetensors_header(std::span<const TensorEntry> entries, const Metadata& metadata) {
  nlohmann::json header = {{kMetadataKey, metadata}};
  std::uint64_t offset = 0;
  for (const TensorEntry& entry : entries) {
    header[entry.name] = {
        {"dtype", entry.dtype}, {"shape", entry.shape}, {"data_offsets", {offset, offset + entry.bytes}}};
    offset += entry.bytes;
  }
  std::uint64_t header_bytes = 0;
  std::string text(sizeof header_bytes, '\0');
  text += header.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  text.resize(round_up<std::size_t>(text.size(), 64), ' ');
  header_bytes = text.size() - sizeof header_bytes;
  std::memcpy(text.data(), &header_bytes, sizeof header_bytes);
  return text;
}

}  // namespace voxmill
