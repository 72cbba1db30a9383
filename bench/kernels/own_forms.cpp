#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

#include "backends/cpu/cpu_backend.h"
#include "backends/cpu/scratch_sizes.h"
#include "forms.h"
#include "graph/builder.h"
#include "kernels/packing.h"
#include "lab/uncached.h"

namespace voxmill::bench {
namespace {

using kernels::block_count;
using kernels::QuantizedRows;

Matrix rows_of(const Buffer& buffer, int first, int count, int columns) {
  return {buffer.at(first, columns), count, columns, columns};
}

std::shared_ptr<Buffer> copy_of(const void* bytes, std::size_t count) {
  auto buffer = std::make_shared<Buffer>(count / sizeof(float));
  std::memcpy(buffer->at(), bytes, count);
  return buffer;
}

std::shared_ptr<Buffer> float_panels(const std::vector<float>& matrix, int depth) {
  const std::vector<float> panels =
      kernels::pack_floats({matrix.data(), static_cast<int>(matrix.size()) / depth, depth, depth}, false);
  return copy_of(panels.data(), panels.size() * sizeof(float));
}

class Int8Layer {
 public:
  Int8Layer(const std::vector<float>& matrix, int outputs, int depth)
      : packed_(kernels::pack_int8(kernels_, {matrix.data(), outputs, depth, depth}, false)) {
    for (auto& copy : copies_) copy = copy_of(packed_.panels.data(), packed_.panels.size());
  }

  QuantizedRows quantize(ConstMatrix input) const {
    const QuantizedRows rows{reinterpret_cast<std::int8_t*>(quantized_.at()), input.rows, input.columns};
    kernels_.quantize(input, kernels::kActivationLimits, rows, scratch_.at());
    return rows;
  }

  void multiply(QuantizedRows rows, const Epilogue& epilogue, Matrix output, const KernelVariant& variant = {}) {
    const auto* panels = reinterpret_cast<const std::uint8_t*>(copies_[++passes_ % kWeightCopies]->at());
    kernels_.linear_int8(rows, {panels, packed_.scales.data()}, epilogue, output, {0, block_count(output.columns)},
                         variant);
  }

 private:
  const kernels::Kernels& kernels_ = chosen_kernels();
  kernels::PackedInt8 packed_;
  std::shared_ptr<Buffer> copies_[kWeightCopies];
  Buffer quantized_{std::size_t{KernelVariant::kMostSlabRows} * kWide};
  Buffer scratch_{kWide};
  std::size_t passes_ = 0;
};

// Row i of `patches` is the nine places around output i, each `channels` wide.
void im2col(const float* image, int frames, int bins, int channels, float* patches) {
  for (int frame = -1; frame < frames - 1; frame += 2) {
    for (int bin = -1; bin < bins - 1; bin += 2) {
      for (int tap = 0; tap < kTaps; ++tap, patches += channels) {
        const std::ptrdiff_t y = frame + tap / 3;
        const std::ptrdiff_t x = bin + tap % 3;
        if (y < 0 || x < 0) {
          std::fill_n(patches, channels, 0.0F);
        } else {
          std::copy_n(image + (y * bins + x) * channels, channels, patches);
        }
      }
    }
  }
}

[[gnu::target_clones("avx512f", "avx2", "default")]] void sum_patches(const float* patches, const float* taps,
                                                                      const float* bias, Matrix output) {
  for (int row = 0; row < output.rows; ++row, patches += std::ptrdiff_t{kTaps} * kChannels) {
#pragma omp simd
    for (int c = 0; c < kChannels; ++c) {
      float sum = bias[c];
      for (int tap = 0; tap < kTaps; ++tap) sum += patches[tap * kChannels + c] * taps[tap * kChannels + c];
      output[row][c] = sum;
    }
  }
}

}  // namespace

Form own_feed_forward(const Operands& operands, int clips_in_pass, bool prefetches) {
  const auto widen = std::make_shared<Int8Layer>(operands.widen, kWide, kSize);
  const auto narrow = std::make_shared<Int8Layer>(operands.narrow, kSize, kWide);
  const auto wide = std::make_shared<Buffer>(clips_in_pass * kRows * kWide);
  const KernelVariant variant{.prefetch_blocks = prefetches ? 1 : 0};
  return {clips_in_pass > 1 ? "voxmill" : "a pass for each clip", [=, &operands](int clips) {
            for (int first = 0; first < clips; first += clips_in_pass) {
              const int rows = std::min(clips_in_pass, clips - first) * kRows;
              const Matrix input = rows_of(operands.input, first * kRows, rows, kSize);
              const Matrix hidden = rows_of(*wide, 0, rows, kWide);
              widen->multiply(widen->quantize(input), {.activation = Activation::silu}, hidden, variant);
              narrow->multiply(narrow->quantize(hidden), {.scale = 0.5F, .residual = input},
                               rows_of(operands.output, first * kRows, rows, kSize), variant);
            }
          }};
}

Form own_product(const Operands& operands) {
  const auto layer = std::make_shared<Int8Layer>(operands.widen, kWide, kSize);
  const QuantizedRows rows = layer->quantize(rows_of(operands.input, 0, 4 * kRows, kSize));
  return {"voxmill", [=, &operands](int clips) {
            for (int first = 0; first < clips; first += 4)
              layer->multiply(rows, {}, rows_of(operands.output, 0, rows.rows, kWide));
          }};
}

Form own_depthwise(const Operands& operands) {
  const auto taps = copy_of(operands.taps.data(), operands.taps.size() * sizeof(float));
  return {"voxmill", [=, &operands, &kernels = chosen_kernels()](int clips) {
            for (int first = 0; first < clips * kRows; first += kRows) {
              kernels.depthwise_conv1d(rows_of(operands.input, first, kRows, kSize), rows_of(*taps, 0, kTaps, kSize),
                                       operands.bias.data(), 0, rows_of(operands.output, first, kRows, kSize));
            }
          }};
}

// Each channel has a banded matrix that gives 64 steps from 72, and its input's rows are windows that overlap in
// place. Time must lie along the rows for that, so 16 channels at a time are turned there and back.
Form depthwise_as_product(const Operands& operands) {
  constexpr int kSteps = kernels::kBlockOutputs;
  constexpr int kDepth = kSteps + kTaps - 1;
  constexpr int kSlot = round_up(kRows + kTaps - 1, kSteps);
  constexpr int kLine = kMostClips * kSlot + 80;
  constexpr int kGroup = 16;
  std::vector<float> bands(std::size_t{kSize} * kSteps * kDepth);
  for (int row = 0; row < kSize * kSteps; ++row) {
    for (int tap = 0; tap < kTaps; ++tap)
      bands[row * kDepth + row % kSteps + tap] = operands.taps[tap * kSize + row / kSteps];
  }
  const auto panels = float_panels(bands, kDepth);
  const auto lines = std::make_shared<Buffer>(2 * kGroup * kLine);
  return {"implicit product", [=, &operands, &kernels = chosen_kernels()](int clips) {
            const auto for_each_place = [&](const auto& visit) {
              for (int row = 0; row < clips * kRows; ++row) {
                for (int c = 0; c < kGroup; ++c) visit(row, c, row / kRows * kSlot + row % kRows);
              }
            };
            const int windows = clips * kSlot / kSteps;
            for (int first = 0; first < kSize; first += kGroup) {
              for_each_place([&](int row, int c, int at) {
                lines->at(c, kLine)[at + kTaps / 2] = operands.input.at(row, kSize)[first + c];
              });
              for (int c = 0; c < kGroup; ++c) {
                std::array<float, kSteps> bias{};
                bias.fill(operands.bias[first + c]);
                kernels.linear_float({lines->at(c, kLine), windows, kDepth, kSteps},
                                     panels->at(first + c, std::ptrdiff_t{kSteps} * kDepth),
                                     {bias.data(), Activation::silu},
                                     {lines->at(kGroup + c, kLine), windows, kSteps, kSteps}, {0, 1});
              }
              for_each_place([&](int row, int c, int at) {
                operands.output.at(row, kSize)[first + c] = lines->at(kGroup + c, kLine)[at];
              });
            }
          }};
}

Form own_subsampling(const Operands& operands) {
  struct Running {
    Program program;
    ThreadTeam team;
    std::unique_ptr<Backend> backend;
    std::unique_ptr<Executor> executor;
  };
  const auto running = std::make_shared<Running>();
  auto layer = [&, number = 0](const std::vector<float>& values) mutable {
    const std::string name = std::to_string(++number);
    return Affine{name,
                  {name + ".weight", static_cast<int>(values.size()) / kChannels, kChannels, [&] { return values; }},
                  Weight{name + ".bias", 1, kChannels,
                         [&] { return std::vector(operands.bias.data(), operands.bias.data() + kChannels); }}};
  };
  Builder g(running->program);
  const GraphId graph = g.begin("subsampling");
  const Space frames = g.space(kFrames);
  const Space rows = g.space(kRows);
  const Value image = g.input("image", frames, kBins);
  const Value result = g.output(g.subsample(image, rows, layer(operands.image_taps[0]),
                                            {{layer(operands.image_taps[1]), layer(operands.mixes[0])},
                                             {layer(operands.image_taps[2]), layer(operands.mixes[1])}}));
  running->backend = make_uncached_backend(running->program, Precision::float32);
  running->executor = running->backend->make_executor(running->team, {});
  running->executor->set_lengths(frames, std::array{kFrames});
  running->executor->set_lengths(rows, std::array{kRows});
  const auto run = [=, &operands](int clips) {
    for (int clip = 0; clip < clips; ++clip) {
      running->executor->write(
          image, 0, {operands.input.at(clip, std::ptrdiff_t{kFrames} * kBins), std::size_t{kFrames} * kBins});
      running->executor->run(graph);
      std::ranges::copy(running->executor->read(result), operands.output.at(clip, std::ptrdiff_t{kRows} * kWide));
    }
  };
  return {"voxmill", run, scratch_sizes_of(running->program).thread_floats * sizeof(float)};
}

// A clip at a time, which is quicker than a whole batch and needs that much less scratch.
Form im2col_subsampling(const Operands& operands) {
  constexpr std::size_t kImageFloats = std::size_t{kFrames} * kBins / 4 * kChannels;
  constexpr std::size_t kPatchFloats = kImageFloats / 4 * kTaps;
  std::vector<float> spreading(operands.image_taps[0].size());
  for (int at = 0; at < kTaps * kChannels; ++at)
    spreading[at] = operands.image_taps[0][at % kTaps * kChannels + at / kTaps];
  const std::array panels{float_panels(spreading, kTaps), float_panels(operands.mixes[0], kChannels),
                          float_panels(operands.mixes[1], kChannels)};
  const auto image = std::make_shared<Buffer>(kImageFloats);
  const auto patches = std::make_shared<Buffer>(kPatchFloats);
  const auto halfway = std::make_shared<Buffer>(kImageFloats / 4);
  const auto run = [=, &operands, &kernels = chosen_kernels()](int clips) {
    for (int clip = 0; clip < clips; ++clip) {
      for (int layer = 0; layer < 3; ++layer) {
        const int places = (kFrames * kBins) >> (2 * layer + 2);
        im2col(layer == 0 ? operands.input.at(clip, std::ptrdiff_t{kFrames} * kBins) : image->at(), kFrames >> layer,
               kBins >> layer, layer == 0 ? 1 : kChannels, patches->at());
        const Matrix rows = layer == 0 ? rows_of(*patches, 0, places, kTaps) : rows_of(*halfway, 0, places, kChannels);
        if (layer > 0) sum_patches(patches->at(), operands.image_taps[layer].data(), operands.bias.data(), rows);
        const Matrix result = layer < 2 ? rows_of(*image, 0, places, kChannels)
                                        : rows_of(operands.output, clip * places, places, kChannels);
        kernels.linear_float(rows, panels[layer]->at(), {operands.bias.data(), Activation::relu}, result,
                             {0, block_count(kChannels)});
      }
    }
  };
  return {"im2col", run, (kImageFloats + kPatchFloats + kImageFloats / 4) * sizeof(float)};
}

}  // namespace voxmill::bench
