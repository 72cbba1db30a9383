#include "lab/driver/arguments.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <sstream>

#include "lab/driver/raw_samples.h"
#include "lab/uncached.h"
#include "runtime/engine_options.h"

namespace voxmill::driver {
namespace {

template <typename Number>
Number number_within(std::string_view flag, std::string_view text, Number least, Number most) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error == std::errc() && end == text.end() && number >= least && number <= most) return number;
  throw Error(ErrorCode::usage, "{} takes a number from {} to {}, not '{}'", flag, least, most, text);
}

auto known_value(std::string_view flag, std::string_view text, auto value) {
  if (!value) throw Error(ErrorCode::usage, "{} cannot be '{}' here; see --help", flag, text);
  return value;
}

}  // namespace

Arguments::Arguments(std::span<char* const> words) {
  std::optional<std::string> precision;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string word = words[at];
    if (!word.starts_with("--")) {
      paths.push_back(word);
      continue;
    }
    const std::string value = ++at < words.size() ? words[at] : "";
    if (word == "--device") {
      device = known_value(word, value, device_named(value));
    } else if (word == "--precision") {
      precision = value;
    } else if (word == "--target") {
      compile_options.target.chip = value;
    } else if (word == "--batch-sizes") {
      std::istringstream list(value + ",");
      for (std::string size; std::getline(list, size, ',');) {
        batch_sizes.push_back(number_within(word, size, 1, EngineOptions::kMaxBatchSize));
      }
    } else if (word == "--replicas") {
      replicas = number_within(word, value, 1, EngineOptions::kMaxReplicas);
    } else if (word == "--runs") {
      runs = number_within(word, value, 1, 100);
    } else if (word == "--fills") {
      fills = number_within(word, value, 1, 100);
    } else if (word == "--seconds") {
      seconds = number_within(word, value, 0.0, 3600.0);
    } else {
      throw Error(ErrorCode::usage, "there is no option {}; see --help", word);
    }
  }
  precisions = device->precisions;
  if (precision) precisions = {*known_value("--precision", *precision, device->precision_named(*precision))};
}

LoadedModel Arguments::load_model(std::size_t place) const {
  const std::string& path = paths[place];
  const Replication wanted{replicas, batch_sizes.empty() ? 0 : std::ranges::max(batch_sizes)};
  try {
    if (std::filesystem::is_directory(path))
      return load_uncached(path, precisions.front(), *device, compile_options, wanted);
    LoadedModel loaded = load_compiled(path, *device, Damage::refuse, wanted);
    if (std::ranges::count(precisions, loaded.identity.precision) == 0) {
      throw Error(ErrorCode::bad_model, "it was compiled in {}", name_of(loaded.identity.precision));
    }
    return loaded;
  } catch (const Error& error) {
    throw naming_model(error, path);
  }
}

std::vector<std::vector<float>> Arguments::load_clips(std::size_t first_path) const {
  std::vector<std::vector<float>> clips;
  for (const std::string& path : std::span(paths).subspan(first_path)) clips.push_back(read_clip(path));
  return clips;
}

std::vector<int> Arguments::batch_sizes_within(const BatchLimits& limits) const {
  if (batch_sizes.empty()) return {limits.usual_chunks};
  std::vector<int> sizes = batch_sizes;
  if (std::erase_if(sizes, [&](int size) { return size > limits.chunks; }) > 0) {
    if (sizes.empty()) throw Error(ErrorCode::usage, "there is room for batches of at most {}", limits.chunks);
    fmt::print(stderr, "voxmill-core: there is room for batches of {}, so larger ones are left out\n", limits.chunks);
  }
  return sizes;
}

}  // namespace voxmill::driver
