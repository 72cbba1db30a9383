#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <array>
#include "graph/backend.h"
#include "graph/network.h"
#include "models/branch.h"
#include "models/recognition_options.h"
#include "transcript/transcript.h"

namespace voxmill {

// The most samples that a model is given at once: 30 s at 16 kHz.
inline constexpr int kMaxChunkSamples = 480000;

// Chunks of 30, 15, 7.5 and 2.5 s.
inline constexpr std::array kUsualChunkSamples{kMaxChunkSamples, kMaxChunkSamples / 2, kMaxChunkSamples / 4,
                                               kMaxChunkSamples / 12};

// How speech that came back without words is heard again.
struct RetryPolicy {
  int rounds = 2;
  int most_retries = 6;           // of one chunk, which bounds what noise and music can cost
  double least_confidence = 0.7;  // a model that is asked twice about a noise finds a word in it, but no confident one
  bool has_rough_times = false;   // they are estimated by a pass of their own, and do not come with the words
  double window_seconds = 0;      // what each try costs, however short
};

struct ChunkRequest {
  std::size_t ticket = 0;  // the caller's name for it
  std::span<const float> samples;
  RecognitionOptions options;  // checked by the model; a language is a code
  // Hears the code of the language as soon as the model is sure of it, which may be never. It may be empty.
  std::function<void(const std::string&)> on_language;
};

enum class Doubt {
  none,
  bad_text,   // it loops, is improbable or is cut short
  no_speech,  // the model's text was dropped
};

// A fitted model has two.
enum class EncoderUsed { only, fitted, published };

struct Recognized {
  std::size_t ticket = 0;
  std::vector<int> tokens;
  std::vector<Word> words;  // timed from the chunk's start
  Doubt doubt = Doubt::none;
  std::string language;  // that it was decoded in, if the model has such a thing
  EncoderUsed encoder = EncoderUsed::only;
};

// One replica's batch. A chunk's words depend on its samples and options alone.
class Recognizer {
 public:
  virtual ~Recognizer() = default;

  // Adds chunks to the batch, within the model's limits. It keeps no reference to them.
  virtual void encode(std::span<const ChunkRequest> chunks) = 0;

  // Searches until one or more chunks are done, and takes those out of the batch, which must not be empty.
  virtual std::vector<Recognized> search() = 0;
};

class SpeechModel : public Network {
 public:
  static constexpr const char* kKind = "a speech model";

  virtual int rows_for(std::size_t samples) const = 0;
  virtual bool detects_language() const = 0;

  // Otherwise a language that is given only limits the alphabet.
  virtual bool takes_language() const = 0;

  // It has no branches if it cannot be fitted. It refers to this model.
  virtual BranchedEncoder branched_encoder() const { return {}; }

  virtual RetryPolicy retry_policy() const { return {}; }

  // Throws `unsupported` for what the model cannot do, and names a model that can. A language is a code.
  virtual void check(const RecognitionOptions& options) const = 0;

  virtual std::unique_ptr<Recognizer> make_recognizer(Executor& executor) const = 0;
};

}  // namespace voxmill
