#include "lab/verify.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <thread>

#include "backends/reference/reference_backend.h"
#include "base/cores.h"
#include "lab/layer_meter.h"

namespace voxmill {
namespace {

// The least signal over noise, in dB. docs/internals/verify.md has the measurements behind them.
struct Tolerance {
  double accumulated;
  double alone;
};
constexpr Tolerance kFloat32{.accumulated = 70, .alone = 90};
constexpr Tolerance kInt8{.accumulated = 6, .alone = 22};
constexpr Tolerance kBfloat16{.accumulated = 15, .alone = 32};
constexpr Tolerance kFloat16{.accumulated = 30, .alone = 48};
constexpr double kInt16Alone = 55;
constexpr double kAgainstDump = 60;

// A dump of another model may share a few names with this one.
constexpr double kLeastShareDumped = 0.9;

// A team, and threads that do nothing but help it.
class StaffedTeam {
 public:
  StaffedTeam() : team_(std::min(usable_cores(), ThreadTeam::kWidest)) {
    while (std::ssize(helpers_) + 1 < team_.width()) {
      helpers_.emplace_back([this](const std::stop_token& stop) {
        for (unsigned turns = 0; !stop.stop_requested();) {
          if (!team_.help()) spin(turns);
        }
      });
    }
  }

  std::unique_ptr<Executor> executor_of(const Backend& backend) { return backend.make_executor(team_, {}); }

 private:
  ThreadTeam team_;
  std::vector<std::jthread> helpers_;
};

Tolerance tolerance_of(Precision precision) {
  if (precision == Precision::float32) return kFloat32;
  return precision == Precision::float16 ? kFloat16 : precision == Precision::bfloat16 ? kBfloat16 : kInt8;
}

void require_same_layers(const Program& reference, const Program& device) {
  const auto same = [](const Tensor& a, const Tensor& b) {
    return a.name == b.name && a.kind == b.kind && a.rows == b.rows && a.columns == b.columns;
  };
  if (!std::ranges::equal(reference.tensors, device.tensors, same)) {
    throw Error(ErrorCode::bad_model, "it has other layers than the compiled model; give that one's own checkpoint");
  }
}

std::string describe_failure(const LayerCheck& layer) {
  const auto of = [&](const char* measure, Closeness score) {
    return fmt::format("the first layer past its tolerance is {}: {:.1f} dB {}, and it needs {:.0f}", layer.name,
                       score.decibels, measure, score.least);
  };
  if (!layer.alone.passed()) return of("alone", layer.alone);
  if (!layer.accumulated.passed()) return of("accumulated", layer.accumulated);
  return of("against the dump", layer.against.value_or(Closeness{}));
}

class Verifier {
 public:
  Verifier(const LoadedModel& loaded, const Probe& probe, const VerifyOptions& options)
      : loaded_(loaded), probe_(probe), options_(options) {}

  Verification run(const std::filesystem::path& checkpoint) && {
    if (!loaded_.is_intact) fail("the compiled file's checksum is wrong; copy or compile it again");
    compare_layers(checkpoint);
    try {
      compare_tokens();
    } catch (const Error& error) {
      if (error.code() != ErrorCode::bad_model) throw;
      fail("the model could not finish: {}", error.what());
    }
    return std::move(result_);
  }

 private:
  template <typename... Args>
  void fail(fmt::format_string<Args...> sentence, Args&&... args) {
    result_.failures.push_back(fmt::format(sentence, std::forward<Args>(args)...));
  }

  void announce(std::string_view step) const {
    if (options_.on_step) options_.on_step(step);
  }

  void compare_layers(const std::filesystem::path& checkpoint) {
    announce("loading the reference");
    const NetworkMaker make = open_checkpoint(checkpoint, host_device());
    const std::shared_ptr<const Network> model = make(loaded_.capacity);
    const Program& program = model->program();
    require_same_layers(program, loaded_.network->program());
    const std::unique_ptr<Backend> backend = make_reference_backend(program);

    announce("comparing layers");
    StaffedTeam team;
    const std::unique_ptr<Executor> reference = team.executor_of(*backend);
    const std::unique_ptr<Executor> free_running = team.executor_of(*loaded_.backend);
    const std::unique_ptr<Executor> corrected = team.executor_of(*loaded_.backend);
    LayerMeter meter(program, *reference, *free_running, *corrected, options_.dump);
    result_.reference = probe_.run(*model, meter);

    judge_layers(program, meter.layers());
    if (options_.dump != nullptr) judge_dump(*options_.dump, meter.layers());
  }

  void judge_layers(const Program& program, const std::vector<LayerMeasure>& measures) {
    const Tolerance tolerance = tolerance_of(loaded_.identity.precision);
    const NumberFormats formats = loaded_.identity.device->formats(program, loaded_.identity.precision);
    const auto least_alone = [&](const Node* node) {
      if (formats.narrowed.contains(node)) return tolerance.alone;
      return formats.in_int16.contains(node) ? kInt16Alone : kFloat32.alone;
    };
    for (const LayerMeasure& measure : measures) {
      const Node& node = *measure.node;
      LayerCheck& layer =
          result_.layers.emplace_back(LayerCheck{node.name,
                                                 {measure.accumulated.decibels(), tolerance.accumulated},
                                                 {measure.alone.decibels(), least_alone(&node)}});
      if (options_.dump != nullptr && !options_.dump->shape_of(node.name).empty()) {
        layer.against = {measure.against.decibels(), kAgainstDump};
      }
    }
    if (measures.empty()) fail("the input is too short for any layer to run; give a few seconds of speech");
    if (const LayerCheck* layer = result_.first_failed_layer()) result_.failures.push_back(describe_failure(*layer));
  }

  void judge_dump(const ActivationDump& dump, const std::vector<LayerMeasure>& measures) {
    const auto dumped = std::ranges::count_if(result_.layers, [](const auto& layer) { return !!layer.against; });
    if (static_cast<double>(dumped) < kLeastShareDumped * static_cast<double>(measures.size())) {
      fail("the dump has only {} of the {} layers; make it from the same model", dumped, measures.size());
    }
    for (const LayerMeasure& measure : measures) {
      const std::vector<std::int64_t> shape = dump.shape_of(measure.node->name);
      const std::vector<std::int64_t> expected{measure.rows, measure.node->result.columns};
      if (shape.empty() || shape == expected) continue;
      return fail("{} has the shape [{}] in the dump and [{}] here, so the model or its search differs",
                  measure.node->name, fmt::join(shape, ", "), fmt::join(expected, ", "));
    }
  }

  void compare_tokens() {
    announce("comparing tokens");
    StaffedTeam team;
    const std::unique_ptr<Executor> executor = team.executor_of(*loaded_.backend);
    const Recognized& found = result_.device.emplace(probe_.run(*loaded_.network, *executor));
    if (loaded_.identity.precision == Precision::float32 && found.tokens != result_.reference.tokens) {
      fail("the tokens differ from the reference's, which they must not in float32");
    }
    announce("comparing batch sizes");
    result_.batches = probe_.check_batches(*loaded_.network, *executor);
    for (const BatchCheck& batch : result_.batches) {
      // A GPU orders its sums by the shape of a product, so a few near ties may fall the other way.
      if (loaded_.gpus.empty() ? batch.differing == 0 : 4 * batch.garbled <= batch.excerpts) continue;
      fail("{} of {} excerpts change in batches of {}", batch.differing, batch.excerpts, batch.size);
    }
  }

  const LoadedModel& loaded_;
  const Probe& probe_;
  const VerifyOptions& options_;
  Verification result_;
};

}  // namespace

const LayerCheck* Verification::first_failed_layer() const {
  const auto found = std::ranges::find_if_not(layers, &LayerCheck::passed);
  return found != layers.end() ? &*found : nullptr;
}

Verification verify(const LoadedModel& loaded, const std::filesystem::path& checkpoint, const Probe& probe,
                    const VerifyOptions& options) {
  return Verifier(loaded, probe, options).run(checkpoint);
}

}  // namespace voxmill
