#include "models/bert/word_piece.h"

#include <gmock/gmock.h>

#include "support/seeded_check.h"

namespace voxmill {
namespace {

const bert::WordPiece& word_piece() {
  static const bert::WordPiece kTokenizer({"[UNK]", "[CLS]", "[SEP]", "a", "ab", "##b", "##c", ","});
  return kTokenizer;
}

TEST(WordPiece, TakesTheLongestPiecesAndKeepsSpecialNamesAsText) {
  std::vector<int> ids;
  const std::vector<TextChunk> chunks = word_piece().chunks_of("abbc,abx [SEP]", 128);
  for (const TextToken& token : chunks.at(0)) ids.push_back(token.id);
  EXPECT_THAT(ids, testing::ElementsAre(1, 4, 5, 6, 7, 0, 0, 0, 0, 2));
}

TEST(WordPiece, ChunksFitAndLoseNoText) {
  EXPECT_TRUE(test::seeded_check([] {
    const auto text = *rc::gen::container<std::string>(rc::gen::element('a', 'b', 'c', 'x', ',', ' ', ' '));
    const std::string longer = text + ' ' + text + ' ' + text + ' ' + text;
    std::string covered;
    for (const TextChunk& chunk : word_piece().chunks_of(longer, 128)) {
      RC_ASSERT(chunk.size() <= 128U && chunk.front().id == 1 && chunk.back().id == 2);
      for (const TextToken& token : chunk) covered += longer.substr(token.begin, token.end - token.begin);
    }
    std::string expected = longer;
    std::erase(expected, ' ');
    RC_ASSERT(covered == expected);
  }));
}

}  // namespace

}  // namespace voxmill
