#include "nemo/import.h"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "base/ascii.h"
#include "base/atomic_file.h"
#include "base/checkpoint.h"
#include "base/json_text.h"
#include "base/pytorch_file.h"
#include "nemo/archive.h"
#include "nemo/model_config.h"
#include "nemo/tensor_names.h"
#include "nemo/vocabulary.h"
#include "nemo/yaml.h"

namespace voxmill::nemo {
namespace {

namespace fs = std::filesystem;

constexpr const char* kWeights = "model_weights.ckpt";
constexpr std::uint64_t kMostSmallBytes = 16 << 20;
constexpr std::uint64_t kMostWeightBytes = std::uint64_t{16} << 30;

void write_json(const fs::path& path, const nlohmann::json& value) {
  AtomicFile file(path);
  file.write(json_text(value));
  file.commit();
}

// The open file outlives its name.
TensorFile unpack_weights(const fs::path& archive, const fs::path& path, const StepObserver& observer) {
  AtomicFile file(path);
  StepProgress progress{.step = "unpacking the archive"};
  read_member(archive, kWeights, kMostWeightBytes, [&](std::string_view block, std::uint64_t size) {
    file.write(block);
    progress.done_bytes += block.size();
    progress.total_bytes = size;
    if (observer) observer(progress);
  });
  file.commit();
  std::error_code ignored;
  try {
    TensorFile weights = read_pytorch(ModelFile(path));
    check_zip(path);
    fs::remove(path, ignored);
    return weights;
  } catch (...) {
    fs::remove(path, ignored);
    throw;
  }
}

void write_renamed(const TensorFile& weights, const fs::path& path, const StepObserver& observer) {
  std::map<std::string, TensorEntry> renamed;
  for (const auto& [name, entry] : weights.entries()) {
    if (const std::string own = name_in_transformers(name); !own.empty()) (renamed[own] = entry).name = own;
  }
  std::vector<TensorEntry> entries;
  StepProgress progress{.step = "importing the weights"};
  for (const auto& [name, entry] : renamed) progress.total_bytes += entries.emplace_back(entry).bytes;
  // Tensors may share their storage, but few do.
  if (progress.total_bytes > 2 * weights.file().size()) {
    throw Error(ErrorCode::bad_model, "the tensors of {} are far larger than the file", kWeights);
  }
  AtomicFile file(path);
  file.write(safetensors_header(entries, {{"format", "pt"}}));
  std::string block;
  for (const TensorEntry& entry : entries) {
    for (std::uint64_t done = 0; done < entry.bytes; done += block.size()) {
      block.resize(std::min<std::uint64_t>(entry.bytes - done, 1 << 20));
      weights.file().read(entry.offset + done, block.data(), block.size());
      file.write(block);
    }
    progress.done_bytes += entry.bytes;
    if (observer) observer(progress);
  }
  file.commit();
}

}  // namespace

bool has_archive_name(const fs::path& path) { return ascii_lower_case(path.extension().native()) == ".nemo"; }

void check_start_of_archive(const fs::path& start) {
  std::string text;
  try {
    text = read_member(start, kModelConfig, kMostSmallBytes);
  } catch (const Error&) {
    return;  // it may come after the weights
  }
  translate_config(parse_yaml(text, kModelConfig));
}

void import_archive(const fs::path& archive, const fs::path& folder, const StepObserver& observer) {
  const ModelFile is_regular(archive);  // since it is read several times
  const TranslatedConfig config =
      translate_config(parse_yaml(read_member(archive, kModelConfig, kMostSmallBytes), kModelConfig));
  const nlohmann::json tokenizer = tokenizer_of(read_member(archive, config.tokenizer, kMostSmallBytes));
  const TensorFile weights = unpack_weights(archive, folder / kWeights, observer);
  write_json(folder / kCheckpointConfig, config.model);
  write_json(folder / kCheckpointProcessor, {{"feature_extractor", config.features}});
  write_json(folder / kCheckpointTokenizer, tokenizer);
  write_renamed(weights, folder / kCheckpointWeights, observer);
}

}  // namespace voxmill::nemo
