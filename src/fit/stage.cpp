#include "fit/stage.h"

#include <algorithm>
#include <atomic>
#include <numeric>

#include "backends/cpu/cpu_backend.h"
#include "base/cores.h"
#include "fit/parallel.h"

namespace voxmill::fit {

Eigen::Map<Dense> Rows::resize(Eigen::Index rows, Eigen::Index columns) {
  values_.reserve(rows * columns);
  values_.resize(std::max<std::size_t>(values_.size(), rows * columns));
  rows_ = rows;
  columns_ = columns;
  return **this;
}

Stage::Stage(int most_rows, const Layers& layers) {
  Builder g(program_);
  g.begin("stage");
  layers(g, g.space(most_rows));
  backend_ = make_cpu_backend(program_, PackedWeights(program_, Precision::int8), chosen_kernels());
}

void Stage::for_each_chunk(int count, const std::function<void(int, Executor&)>& task) const {
  std::atomic<int> next = 0;
  in_parallel(std::min(count, usable_cores()), 1, [&](int /*first*/, int /*end*/) {
    ThreadTeam alone;
    const std::unique_ptr<Executor> executor = backend_->make_executor(alone, {});
    for (int chunk = next++; chunk < count; chunk = next++) task(chunk, *executor);
  });
}

void Stage::run(std::span<const int> lengths, const std::vector<const Rows*>& inputs,
                const std::vector<Rows*>& outputs) const {
  const Graph& graph = program_.graphs.front();
  std::vector<Eigen::Index> starts(lengths.size() + 1);
  std::partial_sum(lengths.begin(), lengths.end(), starts.begin() + 1);
  for (std::size_t at = 0; at < outputs.size(); ++at) {
    if (outputs[at] != nullptr) outputs[at]->resize(starts.back(), graph.outputs[at].columns);
  }
  for_each_chunk(static_cast<int>(lengths.size()), [&](int chunk, Executor& executor) {
    executor.set_lengths({0}, lengths.subspan(chunk, 1));
    for (std::size_t at = 0; at < inputs.size(); ++at) {
      const auto rows = (**inputs[at]).middleRows(starts[chunk], lengths[chunk]);
      executor.write(graph.inputs[at], 0, {rows.data(), static_cast<std::size_t>(rows.size())});
    }
    executor.run({0});
    for (std::size_t at = 0; at < outputs.size(); ++at) {
      if (outputs[at] == nullptr) continue;
      std::ranges::copy(executor.read(graph.outputs[at]), (**outputs[at]).row(starts[chunk]).data());
    }
  });
}

}  // namespace voxmill::fit
