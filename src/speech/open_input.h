#pragma once

#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <optional>
#include <vector>

#include "speech/chunk_attempts.h"
#include "speech/listener.h"
#include "speech/sample_source.h"

namespace voxmill {

// One input between its submission and its outcome. Its chunks finish in any order, on any thread. The listener hears
// the outcome once the reading and every chunk have ended.
class OpenInput {
 public:
  OpenInput(std::string model, Listener listener) : listener_(std::move(listener)) {
    transcript_.model = std::move(model);
  }

  // For the thread that reads it. add_chunk takes the time at which the chunk ends, and returns its number.
  void start_reading(const SampleSource& source);
  void start_channel(const SampleSource& source);
  std::size_t add_chunk(double end_seconds);
  void finish_reading(double duration, std::vector<Warning> warnings);
  bool has_failed();

  // Waits until this channel's language is settled or no chunk is left that could settle it. Returns that language,
  // or else an earlier channel's, or nothing.
  std::string await_language(const std::stop_token& stop);

  // The first chunk to call it settles its channel's language.
  void settle_language(std::size_t number, const std::string& code);

  // The one that the user gave.
  void set_language(const std::string& code);

  // If no language is ever set, that of the first words stands. Each of the text's pieces must then be finished too.
  void finish_chunk(std::size_t number, ChunkText text);
  void finish_piece(std::size_t chunk, std::size_t piece, std::vector<float> embedding);

  // Ends the reading, a chunk or a piece, in place of its finish.
  void fail_part(const Error& error);

  // Makes this the outcome, unless there is one already. Chunks that have not begun are then dropped.
  void abandon(const Error& error);

 private:
  struct ChunkResult {
    double seconds = 0;  // of the recording, with the pauses before it
    int channel = 0;
    ChunkText text;
  };

  struct Channel {
    double start_seconds = 0;
    std::string language;  // once it is settled
  };

  void end_part(std::unique_lock<std::mutex> lock);
  void join_chunks();

  std::mutex mutex_;
  std::condition_variable_any changed_;
  Listener listener_;
  Transcript transcript_;
  InputProgress progress_;
  std::vector<Channel> channels_{1};
  bool starts_late_ = false;
  int expected_channels_ = 1;
  double chunked_seconds_ = 0;  // of the channel being read
  std::vector<ChunkResult> chunks_;
  std::size_t unfinished_parts_ = 1;  // the chunks, their pieces, and the reading
  std::optional<Error> error_;
};

}  // namespace voxmill
