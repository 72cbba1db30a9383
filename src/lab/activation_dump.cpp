#include "lab/activation_dump.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "models/speech_model.h"

namespace voxmill {
namespace {

constexpr const char* kSamples = "samples";
constexpr double kLeastCorrelation = 0.9;

Error refusal(const std::filesystem::path& path, std::string_view cause) {
  return {ErrorCode::usage, "cannot use the activations {}: {}; bench/dump-activations writes such a file",
          path.string(), cause};
}

Safetensors open_dump(const std::filesystem::path& path) {
  try {
    return Safetensors(path);
  } catch (const Error& error) {
    throw refusal(path, error.what());
  }
}

}  // namespace

ActivationDump::ActivationDump(const std::filesystem::path& path) : path_(path), file_(open_dump(path)) {
  if (file_.contains(kSamples)) samples_ = values(kSamples, 0, kMaxChunkSamples + 1);
  const bool are_finite = std::ranges::all_of(samples_, [](float sample) { return std::isfinite(sample); });
  if (samples_.empty() || samples_.size() > kMaxChunkSamples || !are_finite) {
    throw refusal(path_, "it needs a tensor `samples` with up to 30 s of finite numbers");
  }
}

std::string ActivationDump::language() const {
  const auto found = file_.metadata().find("language");
  return found != file_.metadata().end() ? found->second : "";
}

bool ActivationDump::is_of(std::span<const float> recording) const {
  double product = 0;
  double own_energy = 0;
  double other_energy = 0;
  for (std::size_t at = 0; at < samples_.size(); ++at) {
    const double own = samples_[at];
    const double other = at < recording.size() ? recording[at] : 0;
    product += own * other;
    own_energy += own * own;
    other_energy += other * other;
  }
  return product > kLeastCorrelation * std::sqrt(own_energy * other_energy);
}

std::vector<std::int64_t> ActivationDump::shape_of(const std::string& layer) const {
  return file_.contains(layer) ? file_.entry(layer).shape : std::vector<std::int64_t>();
}

std::vector<float> ActivationDump::values(const std::string& layer, std::size_t first, std::size_t count) const {
  const TensorEntry& entry = file_.entry(layer);
  if (entry.dtype != "F32") throw refusal(path_, fmt::format("{} is {:.20}, not F32", layer, entry.dtype));
  const std::size_t stored = entry.bytes / sizeof(float);
  std::vector<float> values(std::min(count, stored - std::min(first, stored)));
  file_.file().read(entry.offset + first * sizeof(float), values.data(), values.size() * sizeof(float));
  return values;
}

}  // namespace voxmill
