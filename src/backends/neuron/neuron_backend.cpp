#include "backends/neuron/neuron_backend.h"

#include <algorithm>
#include <bit>
#include <mutex>
#include <numeric>
#include <optional>

#include "backends/neuron/batching.h"
#include "backends/neuron/compiler.h"
#include "backends/neuron/core.h"
#include "backends/neuron/lowering.h"
#include "base/error.h"

namespace voxmill::neuron {
namespace {

// Layers of one shape lower to the same HLO, so a model needs few.
class LateNeffs {
 public:
  const std::string& of(const std::string& hlo, const Target& target) {
    const std::lock_guard lock(mutex_);
    if (!compiler_) compiler_.emplace(target);
    std::string& neff = neffs_[hlo];
    if (neff.empty()) neff = compiler_->compile(hlo);
    return neff;
  }

 private:
  std::mutex mutex_;
  std::optional<Compiler> compiler_;
  std::map<std::string, std::string> neffs_;
};

// Inputs and outputs are kept packed on the host, and are padded on their way to a module.
class NeuronExecutor final : public Executor {
 public:
  NeuronExecutor(const Program& program, const Bundle& bundle, LateNeffs& late, int core, std::stop_token stop)
      : program_(program),
        bundle_(bundle),
        late_(late),
        stop_(std::move(stop)),
        core_(core, program, bundle),
        modules_(program.graphs.size()),
        buckets_(program.graphs.size()),
        packed_(program.tensors.size()) {
    for (const Module& module : bundle.modules) {
      modules_[module.graph.id].push_back(core_.bind(module, module.code));
      buckets_[module.graph.id].push_back(module.bucket);
    }
  }

  void set_lengths(Space space, std::span<const int> lengths) override {
    lengths_[space.id].assign(lengths.begin(), lengths.end());
  }

  void write(Value input, int first_row, std::span<const float> values) override {
    const std::span<float> rows = packed(input.tensor);
    const std::size_t first = static_cast<std::size_t>(first_row) * input.columns;
    if (first_row < 0 || first + values.size() > rows.size()) {
      throw Error(ErrorCode::internal, "too many values for {}", program_[input].name);
    }
    std::ranges::copy(values, rows.subspan(first).begin());
  }

  void write_indices(Value input, std::span<const int> indices) override {
    const std::span<float> rows = packed(input.tensor);
    if (indices.size() != rows.size()) {
      throw Error(ErrorCode::internal, "the wrong number of indices for {}", program_[input].name);
    }
    std::ranges::transform(indices, rows.begin(), [](int index) { return std::bit_cast<float>(index); });
  }

  void run(GraphId graph) override {
    if (modules_[graph.id].empty()) {
      const Bucket bucket = bucket_around(lengths_, spaces_of(program_, program_.graphs[graph.id].nodes));
      return run_late(lower_graph(program_, bundle_.weights.precision(), graph, bucket));
    }
    for (const Group& group : plan_groups(lengths_, buckets_[graph.id])) {
      execute(modules_[graph.id][group.bucket], group.sequences);
    }
  }

  void run_node(GraphId graph, int node) override {
    const Bucket bucket = bucket_around(lengths_, spaces_of(program_, {&program_.graphs[graph.id].nodes[node], 1}));
    run_late(lower_node(program_, bundle_.weights.precision(), graph, node, bucket));
  }

  std::span<const float> read(Value output) override { return packed(output.tensor); }

 private:
  std::span<float> packed(int id) {
    const Tensor& tensor = program_.tensors[id];
    const std::vector<int>& lengths = lengths_[tensor.space.id];
    const std::size_t size = std::reduce(lengths.begin(), lengths.end(), std::size_t{0}) * tensor.columns;
    if (packed_[id].size() < size) packed_[id].resize(size);
    return std::span(packed_[id]).first(size);
  }

  // Calls visit(packed rows, their offset in the padded tensor) for each sequence, and returns where the last ends.
  std::size_t for_each_sequence(int id, const Bucket& bucket, std::span<const int> sequences, const auto& visit) {
    const Tensor& tensor = program_.tensors[id];
    const std::vector<int>& lengths = lengths_[tensor.space.id];
    const std::size_t columns = tensor.columns;
    std::size_t end = 0;
    for (std::size_t offset = 0; const int sequence : sequences) {
      const int first = std::reduce(lengths.begin(), lengths.begin() + sequence);
      const std::span<float> rows = packed(id).subspan(first * columns, lengths.at(sequence) * columns);
      visit(rows, offset);
      end = offset + rows.size();
      offset += bucket.rows.at(tensor.space.id) * columns;
    }
    return end;
  }

  // Padding is zeros, which as indices are within every table.
  void send(Port port, const Bucket& bucket, std::span<const int> sequences, DeviceTensor& to) {
    if (port.role == Role::lengths) {
      padded_.assign(bucket.sequences, 0);
      std::ranges::transform(sequences, padded_.begin(),
                             [&](int sequence) { return std::bit_cast<float>(lengths_[port.id].at(sequence)); });
    } else if (port.role == Role::rows) {
      const Tensor& tensor = program_.tensors[port.id];
      padded_.assign(static_cast<std::size_t>(bucket.sequences) * bucket.rows.at(tensor.space.id) * tensor.columns, 0);
      for_each_sequence(port.id, bucket, sequences,
                        [&](std::span<float> rows, std::size_t at) { std::ranges::copy(rows, padded_.data() + at); });
    } else {
      return;
    }
    to.write(padded_.data(), padded_.size() * sizeof(float));
  }

  void receive(Port port, const Bucket& bucket, std::span<const int> sequences, const DeviceTensor& from) {
    if (port.role != Role::rows) return;
    padded_.resize(for_each_sequence(port.id, bucket, sequences, [](auto... /*unused*/) {}));
    if (padded_.empty()) return;
    from.read(padded_.data(), padded_.size() * sizeof(float));
    for_each_sequence(port.id, bucket, sequences, [&](std::span<float> rows, std::size_t at) {
      std::copy_n(padded_.data() + at, rows.size(), rows.begin());
    });
  }

  void execute(const BoundModule& bound, std::span<const int> sequences) {
    if (stop_.stop_requested()) throw Error(ErrorCode::cancelled, "cancelled");
    const Module& module = *bound.module;
    for (std::size_t at = 0; const Port port : module.inputs) send(port, module.bucket, sequences, *bound.inputs[at++]);
    bound.neff->execute();
    for (std::size_t at = 0; const Port port : module.outputs) {
      receive(port, module.bucket, sequences, *bound.outputs[at++]);
    }
  }

  void run_late(const Module& module) {
    std::vector<int> all(module.bucket.sequences);
    std::iota(all.begin(), all.end(), 0);
    execute(core_.bind(module, late_.of(module.code, bundle_.target)), all);
  }

  const Program& program_;
  const Bundle& bundle_;
  LateNeffs& late_;
  std::stop_token stop_;
  Core core_;
  std::vector<std::vector<BoundModule>> modules_;  // by graph
  std::vector<std::vector<Bucket>> buckets_;       // theirs
  Lengths lengths_;
  std::vector<std::vector<float>> packed_;  // by tensor
  std::vector<float> padded_;
};

class NeuronBackend final : public Backend {
 public:
  NeuronBackend(const Program& program, Bundle bundle) : program_(program), bundle_(std::move(bundle)) {}

  std::unique_ptr<Executor> make_executor(ThreadTeam& /*team*/, std::stop_token stop) const override {
    return std::make_unique<NeuronExecutor>(program_, bundle_, late_, executors_++ % visible_cores(), std::move(stop));
  }

 private:
  const Program& program_;
  Bundle bundle_;
  mutable LateNeffs late_;
  mutable std::atomic<int> executors_{0};
};

}  // namespace

std::unique_ptr<Backend> make_backend(const Program& program, Bundle bundle) {
  const Target& built = bundle.target;
  if (const int set = checked({built.chip}).logical_cores; set != built.logical_cores) {
    throw Error(ErrorCode::no_device,
                "the model was compiled for logical cores of {0}, and the runtime's are of {1}; set "
                "NEURON_LOGICAL_NC_CONFIG={0}, or compile it with --logical-nc-config {1}",
                built.logical_cores, set);
  }
  return std::make_unique<NeuronBackend>(program, std::move(bundle));
}

}  // namespace voxmill::neuron
