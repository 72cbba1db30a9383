#include "jobs/progress_meter.h"

#include <gtest/gtest.h>
#include <sys/stat.h>

#include "support/temp_folder.h"

namespace voxmill {
namespace {

TEST(ProgressMeter, LearnsHowLongUnopenedFilesAreFromOpenedOnes) {
  ProgressMeter meter;
  meter.set_total({.inputs = 4, .seconds = 7, .bytes = 3000});
  EXPECT_EQ(meter.read().remaining_seconds, std::nullopt);

  const Workload first{.inputs = 1, .bytes = 1000};
  meter.update(0, first, {.done_seconds = 100, .expected_seconds = 500});
  EXPECT_EQ(meter.read().done_seconds, 100);
  EXPECT_EQ(meter.read().remaining_seconds, 400 + 1000 + 7);

  meter.finish(0, first, Transcript{.duration = 250});
  meter.finish(1, {.inputs = 1, .seconds = 7}, Error(ErrorCode::not_audio, "noise"));
  const JobProgress progress = meter.read();
  EXPECT_EQ(progress.finished_inputs, 2U);
  EXPECT_EQ(progress.total_inputs, 4U);
  EXPECT_EQ(progress.done_seconds, 250);
  EXPECT_EQ(progress.remaining_seconds, 500);
}

TEST(ProgressMeter, DoesNotGuessTheLengthOfAStream) {
  ProgressMeter meter;
  meter.set_total({.inputs = 1});
  meter.update(0, {.inputs = 1}, {.done_seconds = 30});
  EXPECT_EQ(meter.read().remaining_seconds, std::nullopt);
}

TEST(Workload, CountsStatedSecondsOrElseBytes) {
  const test::TempFolder folder;
  folder.write("a.wav", "12345");
  const std::string manifest = folder.write("m.jsonl", "{\"audio_filepath\": \"a.wav\", \"duration\": 9}\nbad row");
  const Workload total = measure_workload({folder.path(), manifest}, {}, {}, {}).value();
  EXPECT_EQ(total.inputs, 3U);
  EXPECT_EQ(total.seconds, 9);
  EXPECT_EQ(total.bytes, 5);
}

TEST(Workload, LeavesAManifestInAPipeUnread) {
  const test::TempFolder folder;
  ASSERT_EQ(::mkfifo((folder / "m.jsonl").c_str(), 0600), 0);
  EXPECT_FALSE(measure_workload({folder / "m.jsonl"}, {}, {}, {}));
}

}  // namespace
}  // namespace voxmill
