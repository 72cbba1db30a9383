#include "text/scoring/error_rate.h"

#include <algorithm>
#include <random>
#include <utility>

namespace voxmill {
namespace {

constexpr std::size_t kResamples = 2000;
constexpr std::size_t kResamplesInEachTail = kResamples / 40;

void add(RateSample& total, const RateSample& sample) {
  total.errors += sample.errors;
  total.words += sample.words;
}

double percent(const RateSample& total) {
  return 100 * static_cast<double>(total.errors) / static_cast<double>(total.words);
}

// Whole recordings are drawn, since the errors within one are not independent.
Rate::Interval bootstrap(const std::vector<RateSample>& samples) {
  // The standard fixes this generator's numbers, but not those of its distributions.
  std::mt19937_64 random;
  std::vector<double> rates;
  while (rates.size() < kResamples) {
    RateSample total;
    for (std::size_t draw = 0; draw < samples.size(); ++draw) {
      add(total, samples[(random() >> 32) * samples.size() >> 32]);
    }
    if (total.words > 0) rates.push_back(percent(total));
  }
  std::ranges::sort(rates);
  return {rates[kResamplesInEachTail], rates[kResamples - 1 - kResamplesInEachTail]};
}

}  // namespace

ErrorCounts ErrorCounts::of(std::span<const Edit> edits) {
  const std::int64_t insertions = std::ranges::count(edits, Edit::insertion);
  return {.words = std::ssize(edits) - insertions,
          .substitutions = std::ranges::count(edits, Edit::substitution),
          .deletions = std::ranges::count(edits, Edit::deletion),
          .insertions = insertions};
}

ErrorCounts& ErrorCounts::operator+=(const ErrorCounts& other) {
  words += other.words;
  substitutions += other.substitutions;
  deletions += other.deletions;
  insertions += other.insertions;
  return *this;
}

Rate estimate_rate(std::vector<RateSample> samples) {
  RateSample total;
  for (const RateSample& sample : samples) add(total, sample);
  if (total.words == 0) return {};
  Rate rate{.value = percent(total)};
  if (std::ranges::count_if(samples, [](const RateSample& sample) { return sample.words > 0; }) > 1) {
    std::ranges::sort(samples, {}, [](const RateSample& sample) { return std::pair(sample.errors, sample.words); });
    rate.interval = bootstrap(samples);
  }
  return rate;
}

}  // namespace voxmill
