#include "base/pytorch_file.h"

#include <algorithm>

#include "base/byte_reader.h"
#include "base/pickle.h"

namespace voxmill {
namespace {

using Pickled = Pickle::Item;

constexpr std::uint64_t kMostIndexBytes = 4 << 20;  // of the pickle, and of the archive's directory
constexpr std::size_t kLongestName = 500;
constexpr std::size_t kMostDimensions = 8;
constexpr std::string_view kRebuildTensor = "torch._utils\n_rebuild_tensor_v2";

void require_that(bool holds, const char* otherwise) {
  if (!holds) throw Error(ErrorCode::bad_model, "{}", otherwise);
}

struct Extent {
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
};

// PyTorch compresses nothing, so a tensor can be read where it lies.
class StoredZip {
 public:
  explicit StoredZip(const ModelFile& file) : file_(file) {
    const std::uint64_t tail_bytes = std::min<std::uint64_t>(file.size(), 22 + UINT16_MAX);
    const std::string tail = read({file.size() - tail_bytes, tail_bytes});
    const std::size_t end_record = tail.rfind("PK\5\6");
    require_that(end_record != std::string::npos, "it is cut short, or is no ZIP archive from PyTorch 1.6 or later");
    const std::string directory = read(directory_in(tail, end_record));
    for (ByteReader in(directory); !in.left().empty();) add_member(in);
  }

  // Without the folder that holds them all.
  Extent find(const std::string& name) const {
    const auto found = headers_.find(name);
    if (found == headers_.end()) throw Error(ErrorCode::bad_model, "it has no {:.60}", name);
    const auto [offset, bytes] = found->second;
    const std::string header = read({offset, 30});
    ByteReader in(header);
    require_that(in.take(26).starts_with("PK\3\4"), "its archive is damaged");
    const std::uint64_t name_bytes = in.take<std::uint16_t>();
    const Extent extent{offset + header.size() + name_bytes + in.take<std::uint16_t>(), bytes};
    require_within(extent);
    return extent;
  }

  std::string read(Extent extent) const {
    require_within(extent);
    require_that(extent.bytes <= kMostIndexBytes, "its list of tensors is over 4 MiB");
    std::string bytes(extent.bytes, '\0');
    file_.read(extent.offset, bytes.data(), bytes.size());
    return bytes;
  }

 private:
  void require_within(Extent extent) const {
    require_that(extent.offset <= file_.size() && extent.bytes <= file_.size() - extent.offset,
                 "its archive is damaged");
  }

  // A number that is too large for its field is in one of ZIP64's.
  Extent directory_in(std::string_view tail, std::size_t end_record) const {
    constexpr std::size_t kLocatorBytes = 20;
    ByteReader record(tail.substr(end_record));
    record.take(12);
    const auto bytes = record.take<std::uint32_t>();
    const auto offset = record.take<std::uint32_t>();
    if (offset != UINT32_MAX || end_record < kLocatorBytes) return {offset, bytes};
    ByteReader locator(tail.substr(end_record - kLocatorBytes + 8));
    const std::string wide_record = read({locator.take<std::uint64_t>(), 56});
    ByteReader wide(std::string_view(wide_record).substr(40));
    const auto wide_bytes = wide.take<std::uint64_t>();
    return {wide.take<std::uint64_t>(), wide_bytes};
  }

  static ByteReader wide_fields_in(ByteReader extras) {
    while (extras.left().size() >= 4) {
      const auto kind = extras.take<std::uint16_t>();
      const ByteReader fields(extras.take(extras.take<std::uint16_t>()));
      if (kind == 1) return fields;
    }
    return ByteReader("");
  }

  void add_member(ByteReader& in) {
    require_that(in.take(10).starts_with("PK\1\2"), "its archive is damaged");
    require_that(in.take<std::uint16_t>() == 0, "it is compressed; use the file as PyTorch saved it");
    in.take(8);
    const auto packed_bytes = in.take<std::uint32_t>();
    const auto bytes = in.take<std::uint32_t>();
    const auto name_bytes = in.take<std::uint16_t>();
    const std::size_t extra_bytes = in.take<std::uint16_t>();
    const std::size_t comment_bytes = in.take<std::uint16_t>();
    in.take(8);
    const auto offset = in.take<std::uint32_t>();
    const std::string_view name = in.take(name_bytes);
    ByteReader wide = wide_fields_in(ByteReader(in.take(extra_bytes)));
    in.take(comment_bytes);
    const auto widened = [&](std::uint64_t number) {
      return number == UINT32_MAX ? wide.take<std::uint64_t>() : number;
    };
    const std::uint64_t size = widened(bytes);
    require_that(widened(packed_bytes) == size, "its archive is damaged");
    headers_[std::string(name.substr(name.find('/') + 1))] = {widened(offset), size};
  }

  const ModelFile& file_;
  std::map<std::string, Extent> headers_;  // where each member's own header starts, and the size of its content
};

const Pickled& part_of(const Pickled& whole, std::size_t index, Pickled::Kind kind) {
  require_that(index < whole.parts.size() && whole.parts[index]->kind == kind, "a tensor's record is damaged");
  return *whole.parts[index];
}

std::uint64_t count_at(const Pickled& whole, std::size_t index) {
  const std::int64_t count = part_of(whole, index, Pickled::Kind::integer).integer;
  require_that(count >= 0, "a tensor's record is damaged");
  return count;
}

struct Storage {
  std::string_view global;
  const char* dtype;
  std::uint64_t width;
};
constexpr Storage kStorages[] = {{"torch\nFloatStorage", "F32", 4},
                                 {"torch\nHalfStorage", "F16", 2},
                                 {"torch\nBFloat16Storage", "BF16", 2},
                                 {"torch\nLongStorage", "I64", 8}};

// The arguments are (storage, offset, shape, strides), in elements, and a storage is ("storage", type, key).
TensorEntry entry_of(std::string name, const Pickled& arguments, const StoredZip& archive) {
  using Kind = Pickled::Kind;
  const Pickled& storage = part_of(part_of(arguments, 0, Kind::persistent), 0, Kind::tuple);
  const Storage* type = std::ranges::find(kStorages, part_of(storage, 1, Kind::global).text, &Storage::global);
  require_that(type != std::end(kStorages), "a tensor is not of float32, float16, bfloat16 or int64");
  const Extent stored =
      archive.find("data/" + std::string(part_of(storage, 2, Kind::text).text.substr(0, kLongestName)));
  const Pickled& shape = part_of(arguments, 2, Kind::tuple);
  const Pickled& strides = part_of(arguments, 3, Kind::tuple);
  require_that(shape.parts.size() <= kMostDimensions, "a tensor has more than 8 dimensions");

  TensorEntry entry{std::move(name), type->dtype, std::vector<std::int64_t>(shape.parts.size()), type->width};
  for (std::size_t axis = shape.parts.size(); axis-- > 0;) {
    const std::uint64_t size = count_at(shape, axis);
    require_that(size <= 1 || count_at(strides, axis) * type->width == entry.bytes, "a tensor is not contiguous");
    entry.shape[axis] = static_cast<std::int64_t>(size);
    require_that((entry.bytes *= size) <= UINT32_MAX, "a tensor is larger than its storage");
  }
  const std::uint64_t skipped = count_at(arguments, 1) * type->width;
  require_that(skipped + entry.bytes <= stored.bytes, "a tensor is larger than its storage");
  entry.offset = stored.offset + skipped;
  return entry;
}

std::map<std::string, TensorEntry> entries_in(const ModelFile& file) {
  const StoredZip archive(file);
  const std::string bytes = archive.read(archive.find("data.pkl"));
  std::vector<std::string_view> globals{"collections\nOrderedDict", kRebuildTensor};
  for (const Storage& storage : kStorages) globals.push_back(storage.global);
  const Pickle pickle(bytes, globals);
  const Pickled& root = pickle.root();
  require_that(root.kind == Pickled::Kind::dictionary, "it holds no state_dict");
  std::map<std::string, TensorEntry> entries;
  for (std::size_t at = 0; at < root.parts.size(); at += 2) {
    const std::string name(root.parts[at]->text.substr(0, kLongestName));
    const Pickled& value = *root.parts[at + 1];
    if (value.kind != Pickled::Kind::call || value.parts[0]->text != kRebuildTensor) continue;
    entries[name] = entry_of(name, part_of(value, 1, Pickled::Kind::tuple), archive);
  }
  return entries;
}

}  // namespace

TensorFile read_pytorch(ModelFile file) {
  std::map<std::string, TensorEntry> entries;
  try {
    entries = entries_in(file);
  } catch (const Error& error) {
    throw Error(error.code(), "{} cannot be read as PyTorch's weights: {}", file.name(), error.what());
  }
  return {std::move(file), std::move(entries)};
}

}  // namespace voxmill
