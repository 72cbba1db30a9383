#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <memory>
#include <numeric>
#include <oneapi/dnnl/dnnl.hpp>

#include "forms.h"

namespace voxmill::bench {
namespace {

using dnnl::algorithm;
using dnnl::memory;
using Tag = memory::format_tag;
using Type = memory::data_type;
using Arguments = std::unordered_map<int, memory>;

const dnnl::engine& cpu() {
  static const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  return engine;
}

void execute(const dnnl::primitive& primitive, const Arguments& arguments) {
  static dnnl::stream stream(cpu());
  primitive.execute(stream, arguments);
  stream.wait();
}

memory view(const memory::desc& shape, const void* data) { return {shape, cpu(), const_cast<void*>(data)}; }
memory::desc floats(const memory::dims& sizes, Tag tag) { return {sizes, Type::f32, tag}; }

// Where it has no tuned kernel, oneDNN quietly takes a plain one, and beating that would prove nothing.
template <typename Choice>
const Choice& tuned(const Choice& choice) {
  const std::string name = choice.impl_info_str();
  if (name.starts_with("ref")) throw std::runtime_error("oneDNN has only its reference kernel here: " + name);
  return choice;
}

// Holds its memory in our kind of buffer.
class Store {
 public:
  memory allocate(const memory::desc& shape) {
    return view(shape, buffers_.emplace_back(shape.get_size() / sizeof(float) + 1).at());
  }

  memory reordered(const memory& from, const memory::desc& shape) {
    memory to = allocate(shape);
    execute(dnnl::reorder(from, to), {{DNNL_ARG_FROM, from}, {DNNL_ARG_TO, to}});
    return to;
  }

 private:
  std::deque<Buffer> buffers_;
};

// To 128 + value / scale. oneDNN has no primitive that finds a scale for each row. It is spared our rotation.
[[gnu::target_clones("arch=x86-64-v4", "avx2", "default")]] void quantize(const float* input, int rows, int depth,
                                                                          float limit, std::uint8_t* bytes,
                                                                          float* scales) {
  for (int row = 0; row < rows; ++row, input += depth, bytes += depth) {
    float largest = 1e-30F;
#pragma omp simd reduction(max : largest)
    for (int k = 0; k < depth; ++k) largest = std::abs(input[k]) > largest ? std::abs(input[k]) : largest;
    const float factor = limit / largest;
    scales[row] = largest / limit;
#pragma omp simd
    for (int k = 0; k < depth; ++k) bytes[k] = static_cast<std::uint8_t>(static_cast<int>(input[k] * factor + 128.5F));
  }
}

class Int8Layer {
 public:
  Int8Layer(const std::vector<float>& matrix, int outputs, int depth, float factor)
      : outputs_(outputs), depth_(depth), weights_(matrix.size()), weight_scales_(outputs) {
    // Without VNNI its sums of pairs saturate, unless one side has seven bits.
    const bool has_vnni = dnnl::get_effective_cpu_isa() != dnnl::cpu_isa::avx2 &&
                          dnnl::get_effective_cpu_isa() != dnnl::cpu_isa::avx512_core;
    quantize(matrix.data(), outputs, depth, has_vnni ? 127 : 63, weights_.data(), weight_scales_.data());
    for (std::uint8_t& byte : weights_) byte ^= 0x80;
    // The rows' 128 comes back out as a bias, which is quicker for oneDNN than a zero point.
    for (int row = 0; row < outputs; ++row) {
      const auto* first = reinterpret_cast<const std::int8_t*>(weights_.data()) + std::ptrdiff_t{row} * depth;
      weight_scales_[row] *= factor;
      offsets_.push_back(-128 * static_cast<float>(std::accumulate(first, first + depth, 0)) * weight_scales_[row]);
    }
  }

  void round(const float* input, int rows) {
    quantize(input, rows, depth_, 127, reinterpret_cast<std::uint8_t*>(bytes_.at()), row_scales_.at());
  }

  // A layer is used with SiLU always or never, and so with a residual.
  void multiply(int rows, bool has_silu, const float* residual, float* output) {
    // Its tuned kernel takes a factor for each row only if there are three axes.
    const memory::desc input({1, rows, depth_}, Type::u8, Tag::abc);
    const memory::desc result = floats({1, rows, outputs_}, Tag::abc);
    const memory::desc row_scales = floats({1, rows, 1}, Tag::abc);
    const memory::desc bias = floats({1, 1, outputs_}, Tag::abc);
    if (!plans_.contains(rows)) {
      dnnl::post_ops after;
      after.append_binary(algorithm::binary_mul, row_scales);
      if (has_silu) after.append_eltwise(algorithm::eltwise_swish, 1, 0);
      if (residual != nullptr) after.append_binary(algorithm::binary_add, result);
      dnnl::primitive_attr attributes;
      attributes.set_scales_mask(DNNL_ARG_WEIGHTS, 4);
      attributes.set_post_ops(after);
      plan(rows, {cpu(), input, {{1, depth_, outputs_}, Type::s8, Tag::any}, bias, result, attributes});
    }
    const Plan& chosen = plans_.at(rows);
    Arguments arguments{
        {DNNL_ARG_SRC, view(input, bytes_.at())},
        {DNNL_ARG_WEIGHTS, chosen.copies[++passes_ % kWeightCopies]},
        {DNNL_ARG_BIAS, view(bias, offsets_.data())},
        {DNNL_ARG_ATTR_SCALES | DNNL_ARG_WEIGHTS, view(floats({outputs_}, Tag::a), weight_scales_.data())},
        {DNNL_ARG_ATTR_MULTIPLE_POST_OP(0) | DNNL_ARG_SRC_1, view(row_scales, row_scales_.at())},
        {DNNL_ARG_DST, view(result, output)}};
    if (residual != nullptr) arguments[DNNL_ARG_ATTR_MULTIPLE_POST_OP(1) | DNNL_ARG_SRC_1] = view(result, residual);
    execute(chosen.product, arguments);
  }

 private:
  struct Plan {
    dnnl::matmul product;
    std::vector<memory> copies;
  };

  void plan(int rows, const dnnl::matmul::primitive_desc& choice) {
    Plan& made = plans_[rows] = {dnnl::matmul(tuned(choice))};
    const memory plain = view({{1, depth_, outputs_}, Type::s8, Tag::acb}, weights_.data());
    while (made.copies.size() < kWeightCopies) made.copies.push_back(store_.reordered(plain, choice.weights_desc()));
  }

  int outputs_;
  int depth_;
  std::vector<std::uint8_t> weights_;
  std::vector<float> weight_scales_;
  std::vector<float> offsets_;
  Buffer bytes_{std::size_t{kMostClips} * kRows * kWide / 4};
  Buffer row_scales_{std::size_t{kMostClips} * kRows};
  Store store_;
  std::map<int, Plan> plans_;  // by rows
  std::size_t passes_ = 0;
};

struct Convolution {
  dnnl::primitive primitive;
  Arguments arguments;
};

Convolution convolution(Store& store, const memory::desc& input, const memory& weights, const float* bias,
                        const memory::desc& output, const memory::dims& strides, const memory::dims& padding,
                        algorithm activation) {
  dnnl::post_ops after;
  if (activation != algorithm::undef)
    after.append_eltwise(activation, activation == algorithm::eltwise_swish ? 1 : 0, 0);
  dnnl::primitive_attr attributes;
  attributes.set_post_ops(after);
  const memory::desc biases = floats({output.get_dims()[1]}, Tag::a);
  const dnnl::convolution_forward::primitive_desc choice(
      cpu(), dnnl::prop_kind::forward_inference, algorithm::convolution_direct, input,
      floats(weights.get_desc().get_dims(), Tag::any), biases, output, strides, padding, padding, attributes);
  return {dnnl::convolution_forward(tuned(choice)),
          {{DNNL_ARG_WEIGHTS, store.reordered(weights, choice.weights_desc())},
           {DNNL_ARG_BIAS, view(biases, bias)},
           {DNNL_ARG_DST, store.allocate(choice.dst_desc())}}};
}

}  // namespace

std::string onednn_version() {
  return fmt::format("{}.{}.{}", dnnl::version()->major, dnnl::version()->minor, dnnl::version()->patch);
}

Form onednn_feed_forward(const Operands& operands, int clips_in_pass) {
  const auto widen = std::make_shared<Int8Layer>(operands.widen, kWide, kSize, 1);
  const auto narrow = std::make_shared<Int8Layer>(operands.narrow, kSize, kWide, 0.5F);
  const auto hidden = std::make_shared<Buffer>(clips_in_pass * kRows * kWide);
  return {fmt::format("oneDNN, {} clips a pass", clips_in_pass), [=, &operands](int clips) {
            for (int first = 0; first < clips; first += clips_in_pass) {
              const int rows = std::min(clips_in_pass, clips - first) * kRows;
              const float* input = operands.input.at(first, std::ptrdiff_t{kRows} * kSize);
              widen->round(input, rows);
              widen->multiply(rows, true, nullptr, hidden->at());
              narrow->round(hidden->at(), rows);
              narrow->multiply(rows, false, input, operands.output.at(first, std::ptrdiff_t{kRows} * kSize));
            }
          }};
}

Form onednn_product(const Operands& operands) {
  const auto layer = std::make_shared<Int8Layer>(operands.widen, kWide, kSize, 1);
  layer->round(operands.input.at(), 4 * kRows);
  return {"oneDNN", [=, &operands](int clips) {
            for (int first = 0; first < clips; first += 4)
              layer->multiply(4 * kRows, false, nullptr, operands.output.at());
          }};
}

// As an image one row high, since its depthwise kernels take only two dimensions.
Form onednn_depthwise(const Operands& operands) {
  const auto store = std::make_shared<Store>();
  const auto plans = std::make_shared<std::map<int, Convolution>>();
  return {"oneDNN", [=, &operands](int clips) {
            if (!plans->contains(clips)) {
              const memory::desc rows = floats({clips, kSize, 1, kRows}, Tag::nhwc);
              const memory taps = view(floats({kSize, 1, 1, 1, kTaps}, Tag::hwigo), operands.taps.data());
              Convolution& made = (*plans)[clips] = convolution(*store, rows, taps, operands.bias.data(), rows, {1, 1},
                                                                {0, kTaps / 2}, algorithm::eltwise_swish);
              made.arguments[DNNL_ARG_SRC] = view(rows, operands.input.at());
              made.arguments[DNNL_ARG_DST] = view(rows, operands.output.at());
            }
            execute(plans->at(clips).primitive, plans->at(clips).arguments);
          }};
}

// A clip at a time, with channels last, which its depthwise kernel needs. A whole batch would need gigabytes, and leave
// the caches.
Form onednn_subsampling(const Operands& operands) {
  const auto store = std::make_shared<Store>();
  const memory::desc image = floats({1, 1, kFrames, kBins}, Tag::nhwc);
  std::vector<Convolution> layers;
  std::size_t scratch_bytes = 0;
  memory last = view(image, nullptr);
  const auto add = [&](const memory& weights, int halvings, int stride, algorithm activation) {
    const memory::desc output = floats({1, kChannels, kFrames >> halvings, kBins >> halvings}, Tag::nhwc);
    layers.push_back(convolution(*store, last.get_desc(), weights, operands.bias.data(), output, {stride, stride},
                                 {stride - 1, stride - 1}, activation));
    layers.back().arguments[DNNL_ARG_SRC] = last;
    last = layers.back().arguments[DNNL_ARG_DST];
    scratch_bytes += last.get_desc().get_size();
  };
  add(view(floats({kChannels, 1, 3, 3}, Tag::hwio), operands.image_taps[0].data()), 1, 2, algorithm::eltwise_relu);
  for (int stage = 0; stage < 2; ++stage) {
    add(view(floats({kChannels, 1, 1, 3, 3}, Tag::hwigo), operands.image_taps[stage + 1].data()), stage + 2, 2,
        algorithm::undef);
    add(view(floats({kChannels, kChannels, 1, 1}, Tag::oihw), operands.mixes[stage].data()), stage + 2, 1,
        algorithm::eltwise_relu);
  }
  scratch_bytes -= last.get_desc().get_size();
  const auto run = [store, layers, output = last, &operands](int clips) {
    for (int clip = 0; clip < clips; ++clip) {
      layers[0].arguments.at(DNNL_ARG_SRC).set_data_handle(operands.input.at(clip, std::ptrdiff_t{kFrames} * kBins));
      output.set_data_handle(operands.output.at(clip, std::ptrdiff_t{kRows} * kWide));
      for (const Convolution& layer : layers) execute(layer.primitive, layer.arguments);
    }
  };
  return {"oneDNN", run, scratch_bytes};
}

}  // namespace voxmill::bench
