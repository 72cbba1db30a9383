#include "backends/cuda/runtime/cuda_executor.h"

#include <algorithm>
#include <set>

#include "backends/cuda/narrow_numbers.h"
#include "base/error.h"

namespace voxmill::cuda {
namespace {

std::size_t most_input_bytes(const Layout& layout) {
  std::size_t most = 0;
  for (const Graph& graph : layout.program().graphs) {
    std::size_t bytes = 0;
    for (const Value input : graph.inputs) bytes += aligned_bytes(layout[input]);
    most = std::max(most, bytes);
  }
  return most;
}

std::vector<Space> spaces_that_size(const Program& program, const Graph& graph) {
  std::set<int> ids;
  for (const Node& node : graph.nodes) ids.insert(space_of(program, node).id);
  std::vector<Space> spaces(ids.size());
  std::ranges::transform(ids, spaces.begin(), [](int id) { return Space{id}; });
  return spaces;
}

}  // namespace

CudaExecutor::CudaExecutor(const Layout& layout, std::span<const GraphGuards> guards,
                           std::shared_ptr<const WeightsOnGpu> weights, std::stop_token stop)
    : layout_(layout),
      program_(layout.program()),
      guards_(guards),
      weights_(std::move(weights)),
      stop_(std::move(stop)),
      stream_(make_stream()),
      memory_(allocate_on_gpu(layout.replica_bytes())),
      uploader_(stream_.get(), most_input_bytes(layout)),
      spaces_(program_, stream_.get()),
      launcher_(layout, weights_->memory.get(), memory_.get(), spaces_),
      replayer_(stream_.get()) {
  std::size_t most_output_bytes = 0;
  for (int id = 0; id < std::ssize(program_.graphs); ++id) {
    sizing_spaces_.push_back(spaces_that_size(program_, program_.graphs[id]));
    std::size_t bytes = 0;
    for (const Value output : program_.graphs[id].outputs) {
      mirrors_[output.tensor] = {id, bytes};
      bytes += aligned_bytes(layout[output]);
    }
    most_output_bytes = std::max(most_output_bytes, bytes);
  }
  mirror_memory_ = allocate_pinned(most_output_bytes);
  if (const std::size_t bytes = layout.cache_offset() - layout.state_offset(); bytes > 0) {
    check(cudaMemsetAsync(memory_.get() + layout.state_offset(), 0, bytes, stream_.get()), "clearing the states");
  }
}

// Queued work still uses the memory that is about to be freed.
CudaExecutor::~CudaExecutor() {
  kept_gpu_.emplace();
  cudaSetDevice(weights_->gpu);
  cudaStreamSynchronize(stream_.get());
}

// One thread may drive executors on several GPUs in turn.
void CudaExecutor::begin_work() {
  use_gpu(weights_->gpu);
  is_idle_ = false;
  mirrored_graph_ = -1;
  fetched_.clear();
}

void CudaExecutor::set_lengths(Space space, std::span<const int> lengths) {
  use_gpu(weights_->gpu);
  is_idle_ = false;
  spaces_.set_lengths(space, lengths, uploader_);
}

void CudaExecutor::write(Value input, int first_row, std::span<const float> values) {
  const Placement& place = layout_[input];
  const std::size_t columns = program_[input].columns;
  const bool is_dense = place.row_bytes() == columns * sizeof(float) && place.format == Format::float32;
  if (first_row < 0 || first_row > rows_of(input) || values.size() > (rows_of(input) - first_row) * columns ||
      (!is_dense && values.size() % columns != 0)) {
    throw Error(ErrorCode::internal, "the wrong number of values for {}", program_[input].name);
  }
  std::span<const std::byte> bytes = std::as_bytes(values);
  std::vector<std::byte> encoded;
  if (!is_dense) {
    encoded.resize(values.size() / columns * place.row_bytes());
    for (std::size_t row = 0; row < values.size() / columns; ++row) {
      encode(values.subspan(row * columns, columns), place.format, &encoded[row * place.row_bytes()]);
    }
    bytes = encoded;
  }
  use_gpu(weights_->gpu);
  uploader_.queue(bytes, address(input) + first_row * place.row_bytes());
  begin_work();  // only now, because the values may be ones that were read
}

void CudaExecutor::write_indices(Value input, std::span<const int> indices) {
  if (std::ssize(indices) != std::ptrdiff_t{rows_of(input)} * input.columns) {
    throw Error(ErrorCode::internal, "the wrong number of indices for {}", program_[input].name);
  }
  begin_work();
  indices_[input.tensor].assign(indices.begin(), indices.end());
  uploader_.queue(std::as_bytes(indices), address(input));
}

void CudaExecutor::begin_run(GraphId graph) {
  if (stop_.stop_requested()) throw Error(ErrorCode::cancelled, "cancelled");
  guards_[graph.id].check_inputs(spaces_, indices_);
  begin_work();
}

void CudaExecutor::queue_outputs(const Graph& graph) {
  for (const Value output : graph.outputs) {
    const std::size_t bytes = spaces_.launch(program_[output].space).most_rows * layout_[output].row_bytes();
    if (bytes == 0) continue;
    check(cudaMemcpyAsync(mirror_memory_.get() + mirrors_.at(output.tensor).offset, address(output), bytes,
                          cudaMemcpyDeviceToHost, stream_.get()),
          "downloading");
  }
}

void CudaExecutor::run(GraphId graph) {
  begin_run(graph);
  buckets_.assign(1, graph.id);
  for (const Space space : sizing_spaces_[graph.id]) {
    const Launch launch = spaces_.launch(space);
    buckets_.insert(buckets_.end(), {launch.most_rows, launch.most_sequences});
  }
  replayer_.queue(buckets_, [this, graph] {
    for (const Node& node : program_.graphs[graph.id].nodes) launcher_.queue_node(node);
    queue_outputs(program_.graphs[graph.id]);
  });
  mirrored_graph_ = graph.id;
}

void CudaExecutor::run_node(GraphId graph, int node) {
  begin_run(graph);
  launcher_.queue_node(program_.graphs[graph.id].nodes[node]);
}

std::vector<double> CudaExecutor::run_timed(GraphId graph) {
  begin_run(graph);
  const std::vector<Node>& nodes = program_.graphs[graph.id].nodes;
  while (marks_.size() <= nodes.size()) marks_.push_back(make_event(cudaEventDefault));
  for (std::size_t at = 0; at <= nodes.size(); ++at) {
    check(cudaEventRecord(marks_[at].get(), stream_.get()), "timing a node");
    if (at < nodes.size()) launcher_.queue_node(nodes[at]);
  }
  queue_outputs(program_.graphs[graph.id]);
  mirrored_graph_ = graph.id;
  finish();
  std::vector<double> seconds(nodes.size());
  for (std::size_t at = 0; at < nodes.size(); ++at) {
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, marks_[at].get(), marks_[at + 1].get()), "timing a node");
    seconds[at] = milliseconds / 1000.0;
  }
  return seconds;
}

void CudaExecutor::finish() {
  if (is_idle_) return;
  use_gpu(weights_->gpu);
  wait_for(stream_.get());
  is_idle_ = true;
}

std::span<const float> CudaExecutor::read(Value output) {
  const auto mirror = mirrors_.find(output.tensor);
  if (mirror == mirrors_.end() || mirror->second.graph != mirrored_graph_) return fetch(output);
  finish();
  return {reinterpret_cast<const float*>(mirror_memory_.get() + mirror->second.offset),
          static_cast<std::size_t>(rows_of(output)) * output.columns};
}

std::span<const float> CudaExecutor::fetch(Value value) {
  const Placement& place = layout_[value];
  const std::size_t rows = rows_of(value);
  if (rows == 0) return {};
  std::vector<std::byte> bytes(rows * place.row_bytes());
  use_gpu(weights_->gpu);
  check(cudaMemcpyAsync(bytes.data(), address(value), bytes.size(), cudaMemcpyDeviceToHost, stream_.get()),
        "downloading");
  wait_for(stream_.get());
  std::vector<float>& values = fetched_[value.tensor];
  values.resize(rows * value.columns);
  for (std::size_t row = 0; row < rows; ++row) {
    decode(&bytes[row * place.row_bytes()], place.format,
           std::span(values).subspan(row * value.columns, value.columns));
  }
  return values;
}

}  // namespace voxmill::cuda
