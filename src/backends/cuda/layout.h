#pragma once

#include <cstddef>
#include <vector>

#include "backends/cuda/format.h"
#include "backends/device.h"

namespace voxmill::cuda {

Format format_of(Precision precision);

struct Placement {
  Format format = Format::float32;
  int stride = 0;          // in numbers
  int rows = 0;            // with those that pad it
  int margin = 0;          // rows of zeros before it, and as many after
  float scale = 1;         // that a bias has been multiplied by
  std::size_t offset = 0;  // of its first row: among the weights, or else in a replica's memory

  std::size_t row_bytes() const { return static_cast<std::size_t>(stride) * size_of(format); }
  std::size_t bytes() const { return row_bytes() * (rows + 2 * margin); }
};

// How a Linear is computed. The scratch memory holds a packed input, and after it a raw product.
struct ProductPlan {
  bool packs_input = false;  // it has not the weight's format, or is not aligned
  bool is_fused = false;     // cuBLASLt's epilogue does all the rest; otherwise a kernel finishes the raw product
  Placement packed, raw;
};

// The format and the place of each tensor on a GPU. It needs no GPU, so it also says how much memory one must have.
// A temporary is narrow if all its readers would narrow it anyway. Sums over layers, features and scores stay float32.
class Layout {
 public:
  Layout(const Program& program, Format narrow);

  const Placement& operator[](Value value) const { return places_[value.tensor]; }
  const Program& program() const { return program_; }
  Format narrow() const { return narrow_; }

  ProductPlan plan_of(const op::Linear& op, Value result) const;

  // Two images in turn, each with a row for every pixel that the first stage makes.
  Placement image_of(const op::Subsample& op, Value result) const;

  bool is_fused(const op::Attention& op) const;
  bool narrows(const Node& node) const;

  std::size_t weight_bytes() const { return weight_bytes_; }

  // A replica's memory is the temporaries, the scratch memory, the states and the caches, in this order.
  std::size_t scratch_offset() const { return scratch_offset_; }
  std::size_t state_offset() const { return state_offset_; }
  std::size_t cache_offset() const { return cache_offset_; }
  std::size_t replica_bytes() const { return replica_bytes_; }

 private:
  void choose_temporaries(const Graph& graph);
  void choose_weights(const Node& node);
  std::size_t scratch_bytes(const Node& node) const;
  void assign_offsets();
  bool is_aligned(Value value) const;

  const Program& program_;
  Format narrow_;
  std::vector<Placement> places_;  // by tensor
  std::size_t weight_bytes_ = 0;
  std::size_t scratch_offset_ = 0;
  std::size_t state_offset_ = 0;
  std::size_t cache_offset_ = 0;
  std::size_t replica_bytes_ = 0;
};

// Every tensor starts on such a boundary, as cuBLASLt would have it.
inline constexpr std::size_t kTensorAlignment = 256;

inline std::size_t aligned_bytes(const Placement& place) { return round_up(place.bytes(), kTensorAlignment); }

}  // namespace voxmill::cuda
