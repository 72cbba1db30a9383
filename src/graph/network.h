#pragma once

#include <functional>
#include <map>
#include <memory>

#include "base/error.h"
#include "graph/program.h"

namespace voxmill {

// In rows of the first graph's last space. A chunk is one sequence, of audio or of text.
struct BatchLimits {
  int pass_rows = 0;     // encoded at once; the longest chunk fits
  int batch_rows = 0;    // encoded and waiting for the search
  int chunks = 0;        // searched together
  int usual_chunks = 0;  // unless the user sets a batch size
};

// What a network's graphs are sized for. It changes no weight.
struct Capacity {
  static constexpr int kMostChunks = 256;

  int chunks = 0;  // in one replica's batch; none means the sizes that suit a CPU
};

// The rows that one chunk takes, by space.
using ChunkShape = std::map<int, int>;

// A program whose first graph encodes chunks. Any other goes on with that in the same spaces, or takes steps over a
// batch of them.
class Network {
 public:
  virtual ~Network() = default;

  virtual const Program& program() const = 0;
  virtual BatchLimits limits() const = 0;

  // Of some usual lengths, the longest first. A device with static shapes pads every chunk to one of them.
  virtual std::vector<ChunkShape> shapes() const = 0;

  template <typename Kind>
  bool is() const {
    return dynamic_cast<const Kind*>(this) != nullptr;
  }

  template <typename Kind>
  const Kind& as() const {
    if (const auto* kind = dynamic_cast<const Kind*>(this)) return *kind;
    throw Error(ErrorCode::unsupported, "this needs {}, and the model is of another kind", Kind::kKind);
  }
};

using NetworkMaker = std::function<std::shared_ptr<const Network>(Capacity)>;

}  // namespace voxmill
