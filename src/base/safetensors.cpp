#include "base/safetensors.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <functional>

#include "base/error.h"
#include "base/json_text.h"
#include "base/matrix.h"

namespace voxmill {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors files are little-endian");

constexpr const char* kMetadataKey = "__metadata__";

// A type that is not listed is never read, so any size will do.
bool size_fits_shape(const TensorEntry& tensor) {
  static const std::map<std::string, int> widths{{"F64", 8}, {"I64", 8},  {"F32", 4}, {"I32", 4},
                                                 {"F16", 2}, {"BF16", 2}, {"U8", 1}};
  const auto width = widths.find(tensor.dtype);
  if (width == widths.end()) return true;
  std::uint64_t bytes = width->second;
  for (const std::int64_t size : tensor.shape) {
    if (size < 0 || __builtin_mul_overflow(bytes, size, &bytes)) return false;
  }
  return bytes == tensor.bytes;
}

// The tensors' bytes begin at `start` in the file.
TensorEntry read_entry(const std::string& name, const nlohmann::json& value, const ModelFile& file,
                       std::uint64_t start) {
  const auto lists_sizes = [&](const char* key) {
    return value.contains(key) && value[key].is_array() &&
           std::all_of(value[key].begin(), value[key].end(), std::mem_fn(&nlohmann::json::is_number_unsigned));
  };
  if (!lists_sizes("shape") || !lists_sizes("data_offsets") || value["data_offsets"].size() != 2 ||
      !value.contains("dtype") || !value["dtype"].is_string()) {
    throw bad_tensor(name, file, "has a damaged entry in the header");
  }
  const auto [first, end] = value["data_offsets"].get<std::pair<std::uint64_t, std::uint64_t>>();
  if (first > end) throw bad_tensor(name, file, "ends before it starts");
  if (end > file.size() - start) throw bad_tensor(name, file, "lies past the end; the file may be cut short");
  TensorEntry tensor{name, value["dtype"].get<std::string>(), value["shape"].get<std::vector<std::int64_t>>(),
                     end - first, start + first};
  if (!size_fits_shape(tensor)) throw bad_tensor(name, file, "has a size that does not match its shape");
  return tensor;
}

void refuse_overlaps(const std::map<std::string, TensorEntry>& entries, const ModelFile& file) {
  std::multimap<std::uint64_t, const TensorEntry*> by_offset;
  for (const auto& [name, tensor] : entries) {
    if (tensor.bytes > 0) by_offset.emplace(tensor.offset, &tensor);
  }
  const TensorEntry* previous = nullptr;
  for (const auto& [offset, tensor] : by_offset) {
    if (previous != nullptr && previous->offset + previous->bytes > offset) {
      throw bad_tensor(tensor->name, file, fmt::format("overlaps {:.200}", previous->name));
    }
    previous = tensor;
  }
}

}  // namespace

Safetensors::Safetensors(ModelFile file) : TensorFile(std::move(file), {}) {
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
      if (name != kMetadataKey) {
        entries_[name] = read_entry(name, value, file_, start);
      } else if (!value.is_null()) {
        metadata_ = value.get<Metadata>();
      }
    }
  } catch (const nlohmann::json::exception&) {
    throw Error(ErrorCode::bad_model, "the header of {} is damaged", file_.name());
  }
  refuse_overlaps(entries_, file_);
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
  text += json_text(header);
  text.resize(round_up<std::size_t>(text.size(), 64), ' ');
  header_bytes = text.size() - sizeof header_bytes;
  std::memcpy(text.data(), &header_bytes, sizeof header_bytes);
  return text;
}

}  // namespace voxmill
