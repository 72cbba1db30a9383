#include "models/whisper/token_times.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "models/whisper/config.h"

namespace voxmill::whisper {
namespace {

constexpr int kFilterWidth = 7;

using Grid = std::vector<std::vector<float>>;  // [token][row]

std::vector<float> softmax(const float* scores, int count) {
  const float top = *std::max_element(scores, scores + count);
  std::vector<float> weights(count);
  float total = 0;
  for (int at = 0; at < count; ++at) total += weights[at] = std::exp(scores[at] - top);
  for (float& weight : weights) weight /= total;
  return weights;
}

// Across the tokens, for each row. Rows that no token attends to stay small, or long music would outvote the speech.
void standardise(Grid& grid) {
  const std::size_t rows = grid[0].size();
  const float even_weight = 1 / static_cast<float>(rows);
  const auto count = static_cast<float>(grid.size());
  std::vector<float> means(rows);
  std::vector<float> deviations(rows);
  for (const std::vector<float>& line : grid) {
    for (std::size_t row = 0; row < rows; ++row) means[row] += line[row] / count;
  }
  for (std::vector<float>& line : grid) {
    for (std::size_t row = 0; row < rows; ++row) {
      line[row] -= means[row];
      deviations[row] += line[row] * line[row] / count;
    }
  }
  for (float& deviation : deviations) deviation = std::sqrt(deviation) + even_weight;
  for (std::vector<float>& line : grid) {
    for (std::size_t row = 0; row < rows; ++row) line[row] /= deviations[row];
  }
}

// Sorts all the rows' neighbourhoods at once, by exchanges that the compiler can do in vectors.
void add_median_filtered(const std::vector<float>& line, Grid& neighbours, std::vector<float>& sums) {
  const int rows = static_cast<int>(line.size());
  for (int offset = 0; offset < kFilterWidth; ++offset) {
    for (int row = 0; row < rows; ++row) {
      const int source = std::abs(row + offset - kFilterWidth / 2);
      neighbours[offset][row] = line[source < rows ? source : std::max(0, 2 * (rows - 1) - source)];
    }
  }
  for (int round = 0; round < kFilterWidth; ++round) {
    for (int offset = round % 2; offset + 1 < kFilterWidth; offset += 2) {
      float* low = neighbours[offset].data();
      float* high = neighbours[offset + 1].data();
      for (int row = 0; row < rows; ++row) {
        const float a = low[row];
        const float b = high[row];
        low[row] = a < b ? a : b;
        high[row] = a > b ? a : b;
      }
    }
  }
  for (int row = 0; row < rows; ++row) sums[row] += neighbours[kFilterWidth / 2][row];
}

// Dynamic time warping: the row at which the path of the largest sum enters each token.
std::vector<int> entry_rows(const Grid& gains) {
  const std::size_t rows = gains[0].size();
  Grid best(gains.size() + 1, std::vector(rows + 1, -std::numeric_limits<float>::infinity()));
  best[0][0] = 0;
  for (std::size_t token = 1; token < best.size(); ++token) {
    for (std::size_t row = 1; row <= rows; ++row) {
      best[token][row] =
          gains[token - 1][row - 1] + std::max({best[token - 1][row - 1], best[token - 1][row], best[token][row - 1]});
    }
  }
  std::vector<int> entries(gains.size());
  for (std::size_t token = gains.size(), row = rows; token > 0 && row > 0;) {
    entries[token - 1] = static_cast<int>(row) - 1;
    const float both = best[token - 1][row - 1];
    const float token_only = best[token - 1][row];
    const float row_only = best[token][row - 1];
    const bool keeps_row = token_only > std::max(both, row_only);
    if (keeps_row || both > row_only) --token;
    if (!keeps_row) --row;
  }
  return entries;
}

}  // namespace

std::vector<double> token_times(std::span<const ConstMatrix> heads, int first_token, int rows) {
  const int tokens = heads[0].rows;
  Grid gains(tokens - first_token, std::vector<float>(rows));
  Grid neighbours(kFilterWidth, std::vector<float>(rows));
  Grid weights(tokens);
  for (const ConstMatrix& head : heads) {
    for (int token = 0; token < tokens; ++token) weights[token] = softmax(head[token], rows);
    standardise(weights);
    for (int token = first_token; token < tokens; ++token)
      add_median_filtered(weights[token], neighbours, gains[token - first_token]);
  }
  std::vector<double> times;
  for (const int row : entry_rows(gains)) times.push_back(row * kRowSeconds);
  return times;
}

}  // namespace voxmill::whisper
