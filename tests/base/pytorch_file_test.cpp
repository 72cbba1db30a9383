#include "base/pytorch_file.h"

#include <random>

#include "support/errors.h"
#include "support/pytorch_writer.h"

namespace voxmill {
namespace {

std::string pytorch_file_of(const std::string& pickle) {
  std::string storage;
  for (int value = 1; value <= 8; ++value) storage += test::bytes_of(static_cast<float>(value));
  return test::stored_zip({{"data.pkl", pickle}, {"data/w", storage}});
}

std::string file_with(const std::string& tensors) { return pytorch_file_of(test::pickled_state(tensors)); }

TEST(PyTorchFile, GivesATensorFromItsPlaceInItsStorage) {
  const std::string bytes = file_with(test::pickled_tensor("w", {2, 3}, 2));
  EXPECT_THAT(read_pytorch({"a.pt", bytes}).read_floats("w", {2, 3}), testing::ElementsAre(3, 4, 5, 6, 7, 8));
}

TEST(PyTorchFile, NamesWhatItCannotRead) {
  const std::string whole = file_with(test::pickled_tensor("w", {8}));
  const std::pair<std::string, const char*> cases[] = {
      {"", "no ZIP archive"},
      {whole.substr(0, whole.size() - 30), "cut short"},
      {file_with(test::pickled_tensor("w", {3, 3})), "larger than its storage"},
      {file_with(test::pickled_tensor("w", {2, 3}, 3)), "larger than its storage"},
      {file_with(test::pickled_tensor("w", {1 << 30, 1 << 30, 16}, 0, {0, 16, 1})), "larger than its storage"},
      {file_with(test::pickled_tensor("w", {2}, -1)), "record is damaged"},
      {file_with(test::pickled_tensor("w", {2, 3}, 0, {1, 2})), "not contiguous"},
      {file_with(test::pickled_tensor("v", {2})), "no data/v"},
      {file_with(test::pickled_text("x") + "cos\nabort\n)R" + test::pickled_tensor("w", {8})), "names os.abort"},
      {pytorch_file_of("K\x01."), "no state_dict"},
      {pytorch_file_of("(ios\nabort\n."), "opcode 0x69"},
      {pytorch_file_of(std::string(5 << 20, 'N')), "over 4 MiB"},
  };
  for (const auto& each : cases) {
    const auto read = [&] { read_pytorch({"a.pt", each.first}); };
    EXPECT_THAT(read, test::FailsWith(ErrorCode::bad_model, each.second));
  }
}

TEST(PyTorchFile, NestingCostsNoStack) {
  const std::string bytes = file_with(test::pickled_text("x") + ')' + std::string(200'000, '\x85'));
  EXPECT_THAT(read_pytorch({"a.pt", bytes}).entries(), testing::IsEmpty());
}

// The sanitizers judge this one too.
TEST(PyTorchFile, AMutatedFileIsRefusedOrHasItsTensorsWithinIt) {
  const std::string whole = file_with(test::pickled_tensor("w", {2, 2}, 1) + test::pickled_tensor("w", {8}));
  std::mt19937 random(1);
  int accepted = 0;
  constexpr int kRounds = 20'000;
  for (int round = 0; round < kRounds; ++round) {
    std::string bytes = whole;
    for (int edits = 1 + round % 4; edits > 0; --edits) {
      const char choices[] = {static_cast<char>(random()), whole[random() % whole.size()], '\xff', '\0'};
      bytes[random() % bytes.size()] = choices[random() % 4];
    }
    try {
      const TensorFile file = read_pytorch({"a.pt", bytes});
      for (const auto& [name, entry] : file.entries()) ASSERT_LE(entry.offset + entry.bytes, bytes.size());
      ++accepted;
    } catch (const Error& error) {
      ASSERT_EQ(error.code(), ErrorCode::bad_model);
    }
  }
  EXPECT_THAT(accepted, testing::AllOf(testing::Gt(kRounds / 20), testing::Lt(kRounds * 19 / 20)));
}

}  // namespace
}  // namespace voxmill
