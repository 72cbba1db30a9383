#include "speech/open_input.h"

#include <gtest/gtest.h>

#include <future>

namespace voxmill {
namespace {

// A reader has queued one chunk, and waits for the language before it queues the next.
class AwaitingLanguage : public testing::Test {
 protected:
  Outcome outcome_;
  OpenInput input_{"model", {.on_done = [this](Outcome outcome) { outcome_ = std::move(outcome); }}};
  std::size_t first_ = input_.add_chunk(30);
  std::stop_source stop_;
  std::future<std::string> heard_ = std::async([this] { return input_.await_language(stop_.get_token()); });
};

TEST_F(AwaitingLanguage, EndsAsSoonAsAChunkIsSure) {
  input_.settle_language(first_, "de");
  input_.settle_language(first_, "nl");
  EXPECT_EQ(heard_.get(), "de");
}

TEST_F(AwaitingLanguage, EndsWithNoneIfTheChunkIsNeverSureAndTheFirstWordsGuessStands) {
  input_.finish_chunk(first_, {{}, "jw"});
  EXPECT_EQ(heard_.get(), "");
  for (const char* guess : {"de", "nl"}) input_.finish_chunk(input_.add_chunk(60), {{{"ja"}}, guess});
  input_.finish_reading(60, {});
  EXPECT_EQ(std::get<Transcript>(outcome_).language, "de");
}

TEST_F(AwaitingLanguage, EndsIfTheChunkFails) {
  input_.fail_part({ErrorCode::bad_model, "damaged"});
  EXPECT_EQ(heard_.get(), "");
}

TEST_F(AwaitingLanguage, EndsOnAStop) {
  stop_.request_stop();
  EXPECT_EQ(heard_.get(), "");
}

}  // namespace
}  // namespace voxmill
