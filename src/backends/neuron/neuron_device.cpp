#include <algorithm>

#include "backends/neuron/lowering.h"
#include "backends/neuron/neuron_backend.h"
#include "backends/neuron/nrt.h"

namespace voxmill::neuron {
namespace {

// 1, 8, 32, 128 and so on, and last of all `most`.
std::vector<int> counts_up_to(int most) {
  std::vector<int> counts;
  for (int count = 1; count < most; count = std::max(8, 4 * count)) counts.push_back(count);
  counts.push_back(most);
  return counts;
}

// The largest batch, up to the one asked for, whose weights and state leave half of a core's memory to the modules.
int largest_batch_of(const NetworkMaker& make, Precision precision, const CompileOptions& options) {
  int chunks = options.largest_batch;
  for (; chunks > 1; chunks /= 2) {
    const std::shared_ptr<const Network> network = make({chunks});
    std::size_t bytes = 0;
    for (const Tensor& tensor : network->program().tensors) {
      if (tensor.kind != TensorKind::temporary) bytes += bytes_of(resident_shape(tensor, precision));
    }
    if (bytes <= core_memory(checked(options.target)) / 2) break;
  }
  return chunks;
}

// HLO for each graph at each of its sizes. A network without shapes is compiled as it runs.
std::vector<Module> lower_network(const Network& network, Precision precision) {
  const Program& program = network.program();
  const BatchLimits limits = network.limits();
  std::vector<Module> modules;
  const std::vector<ChunkShape> shapes = network.shapes();
  for (int graph = 0; graph < std::ssize(program.graphs) && !shapes.empty(); ++graph) {
    const std::set<int> spaces = spaces_of(program, program.graphs[graph].nodes);
    if (shapes.front().contains(*spaces.begin())) {
      for (ChunkShape shape : shapes) {
        std::erase_if(shape, [&](const auto& rows) { return !spaces.contains(rows.first); });
        for (const int sequences : counts_up_to(limits.chunks)) {
          // A pass would leave a larger bucket mostly empty.
          if (sequences > 1 && sequences * shape.rbegin()->second >= 2 * limits.pass_rows) break;
          modules.push_back(lower_graph(program, precision, {graph}, {sequences, shape}));
        }
      }
      continue;
    }
    // A step is one sequence, with a row for each hypothesis or token.
    int most = 0;
    for (const int space : spaces) most = std::max(most, program.space_capacities[space]);
    for (const int rows : counts_up_to(most)) {
      Bucket bucket;
      for (const int space : spaces) bucket.rows[space] = std::min(rows, program.space_capacities[space]);
      modules.push_back(lower_graph(program, precision, {graph}, bucket));
    }
  }
  return modules;
}

class NeuronDevice final : public Device {
 public:
  NeuronDevice()
      : Device({.name = "neuron",
                .title = "Neuron",
                .precisions = {Precision::bfloat16, Precision::float32},
                .lacked_ops = op::kHostOnlyNames,
                .replicas_per_unit = 1,
                .has_static_shapes = true,
                .untested_on = "chips",
                .short_batch_note = "the model was compiled for batches of at most {}",
                .why_untimed = "profile and tune cannot run on Neuron; bench/neuron measures its speed and cost"}) {}

  std::vector<std::string> find() const override { return std::vector<std::string>(visible_cores(), "NeuronCore"); }

  std::string cache_key(const CompileOptions& options) const override {
    const Target target = checked(options.target);
    return fmt::format("{}-{}-lnc{}", name, target.chip, target.logical_cores);
  }

  void compile(const NetworkMaker& make, Precision precision, const CompileOptions& options, const Metadata& metadata,
               AtomicFile& file, const StepObserver& observer) const override {
    const CompileOptions built{checked(options.target), largest_batch_of(make, precision, options),
                               options.module_cache};
    const std::shared_ptr<const Network> network = make({built.largest_batch});
    write_bundle(network->program(), precision, lower_network(*network, precision), built, metadata, file, observer);
  }

  void emit(const NetworkMaker& make, Precision precision, const CompileOptions& options,
            const std::filesystem::path& folder, const StepObserver& observer) const override {
    const std::shared_ptr<const Network> network = make({largest_batch_of(make, precision, options)});
    emit_modules(network->program(), precision, lower_network(*network, precision), folder, observer);
  }

  Capacity capacity(const NetworkMaker& /*make*/, Precision /*precision*/, const Safetensors& file,
                    Replication /*wanted*/) const override {
    return {options_of_bundle(file).largest_batch};
  }

  std::unique_ptr<Backend> load(const Program& program, Precision precision, const Safetensors& file,
                                const ChecksumObserver& on_checksum) const override {
    Bundle bundle(program, precision, file);
    on_checksum(bundle.is_intact());
    return make_backend(program, std::move(bundle));
  }
};

}  // namespace

const Device& device() {
  static const NeuronDevice kDevice;
  return kDevice;
}

}  // namespace voxmill::neuron
