#include "text/scoring/alignment.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "base/error.h"

namespace voxmill {
namespace {

using WordSpan = std::span<const std::string>;
using Bits = std::uint64_t;

// The table of edit distances has a row for each word of the reference, and a column for each of the hypothesis. A cell
// differs from the one above by at most 1, so a column takes two bits a row.
struct Column {
  struct Block {
    Bits rises = ~Bits{0};
    Bits falls = 0;
  };
  std::vector<Block> blocks;

  bool rises_at(std::size_t word) const { return (blocks[word / 64].rises >> word % 64 & 1) != 0; }
  bool falls_at(std::size_t word) const { return (blocks[word / 64].falls >> word % 64 & 1) != 0; }
};

// Myers's bit-parallel edit distance, which fills 64 cells at a time.
class DistanceTable {
 public:
  explicit DistanceTable(WordSpan reference) : matches_((reference.size() + 63) / 64) {
    for (std::size_t row = 0; row < reference.size(); ++row) rows_of_[reference[row]].push_back(row);
  }

  Column first_column() const { return {std::vector<Column::Block>(matches_.size())}; }

  void advance(Column& column, std::string_view word) {
    if (const auto found = rows_of_.find(word); found != rows_of_.end()) {
      for (const std::size_t row : found->second) matches_[row / 64] |= Bits{1} << row % 64;
    }
    // Whether the cell above a block is more or less than the one to its left.
    Bits top_gains = 1;
    Bits top_loses = 0;
    for (std::size_t index = 0; index < matches_.size(); ++index) {
      auto& [rises, falls] = column.blocks[index];
      const Bits seeds = std::exchange(matches_[index], 0) | top_loses;
      const Bits equals_diagonal = (((seeds & rises) + rises) ^ rises) | seeds | falls;
      const Bits gains = falls | ~(equals_diagonal | rises);
      const Bits loses = equals_diagonal & rises;
      const Bits gains_above = gains << 1 | std::exchange(top_gains, gains >> 63);
      const Bits loses_above = loses << 1 | std::exchange(top_loses, loses >> 63);
      rises = loses_above | ~(equals_diagonal | gains_above);
      falls = gains_above & equals_diagonal;
    }
  }

 private:
  std::unordered_map<std::string_view, std::vector<std::size_t>> rows_of_;
  std::vector<Bits> matches_;
};

// Appends the edits, last first. Only every so many columns are kept, and the way back computes those between again.
void trace_back(WordSpan reference, WordSpan hypothesis, std::vector<Edit>& edits) {
  DistanceTable table(reference);
  const std::size_t stride = static_cast<std::size_t>(std::sqrt(hypothesis.size())) + 1;
  std::vector<Column> kept;
  Column last = table.first_column();
  for (std::size_t column = 0; column < hypothesis.size(); ++column) {
    if (column % stride == 0) kept.push_back(last);
    table.advance(last, hypothesis[column]);
  }

  std::size_t row = reference.size();
  std::size_t column = hypothesis.size();
  std::vector<Column> stretch(stride + 1);
  for (; row > 0 && column > 0; kept.pop_back()) {
    const std::size_t start = (kept.size() - 1) * stride;
    stretch[0] = std::move(kept.back());
    for (std::size_t step = 0; start + step < column; ++step) {
      stretch[step + 1] = stretch[step];
      table.advance(stretch[step + 1], hypothesis[start + step]);
    }
    // Ties are broken in jiwer's order, so the errors split into the same three counts.
    while (row > 0 && column > start) {
      if (stretch[column - start].rises_at(row - 1)) {
        --row;
        edits.push_back(Edit::deletion);
      } else if (stretch[--column - start].falls_at(row - 1)) {
        edits.push_back(Edit::insertion);
      } else {
        --row;
        edits.push_back(reference[row] == hypothesis[column] ? Edit::match : Edit::substitution);
      }
    }
  }
  edits.insert(edits.end(), row, Edit::deletion);
  edits.insert(edits.end(), column, Edit::insertion);
}

}  // namespace

std::vector<Edit> align(const std::vector<std::string>& reference, const std::vector<std::string>& hypothesis) {
  if (std::max(reference.size(), hypothesis.size()) > kMaxAlignedWords) {
    throw Error(ErrorCode::limit_exceeded,
                R"(a text has over {} words or characters; split the row with "offset" and "duration")",
                kMaxAlignedWords);
  }
  const std::size_t head = std::ranges::mismatch(reference, hypothesis).in1 - reference.begin();
  const WordSpan said = WordSpan(reference).subspan(head);
  const WordSpan heard = WordSpan(hypothesis).subspan(head);
  const std::size_t tail =
      std::mismatch(said.rbegin(), said.rend(), heard.rbegin(), heard.rend()).first - said.rbegin();
  std::vector<Edit> edits(tail, Edit::match);
  trace_back(said.first(said.size() - tail), heard.first(heard.size() - tail), edits);
  edits.insert(edits.end(), head, Edit::match);
  std::ranges::reverse(edits);
  return edits;
}

}  // namespace voxmill
