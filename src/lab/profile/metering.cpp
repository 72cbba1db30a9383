#include "lab/profile/metering.h"

#include <algorithm>
#include <utility>

#include "lab/tee_executor.h"

namespace voxmill {
namespace {

class MeteredExecutor final : public TeeExecutor {
 public:
  // `gpu_turn` is null on the CPU.
  MeteredExecutor(const LoadedModel& model, std::unique_ptr<Executor> inner, ThreadTeam& team, Ledger& ledger,
                  std::mutex* gpu_turn)
      : TeeExecutor(model.network->program(), {inner.get()}),
        inner_(std::move(inner)),
        team_(team),
        ledger_(ledger),
        gpu_turn_(gpu_turn),
        page_(ledger.new_replica()),
        counter_(program_, *model.identity.device, model.identity.precision) {
    team.time_helpers();
    for (const Graph& graph : program_.graphs) {
      std::vector<Cost*>& costs = costs_.emplace_back();
      for (const Node& node : graph.nodes) costs.push_back(&cost_of(graph, node));
    }
  }

  void use_variant(const KernelVariant& variant) override { inner_->use_variant(variant); }

  void set_lengths(Space space, std::span<const int> lengths) override {
    inner_->set_lengths(space, lengths);
    counter_.set_lengths(space, lengths);
  }

  void write_indices(Value input, std::span<const int> indices) override {
    inner_->write_indices(input, indices);
    counter_.note_indices(input, indices);
  }

  void run(GraphId graph) override { gpu_turn_ != nullptr ? run_on_gpu(graph) : run_on_cpu(graph); }

  // A GPU's replica spends a while on taking its memory.
  void note_start_up(double seconds) { page_.cost("starting replicas", CostKind::loading).seconds += seconds; }

  // What a stage spends outside the nodes is the host's part of the search.
  void run_stage(const char* name, const std::function<void()>& step) override {
    const Moment start;
    ledger_.add_wait(page_, start.wall);
    in_nodes_ = 0;
    step();
    const Moment end;
    if (gpu_turn_ != nullptr) {
      page_.beside_gpu += end.wall - start.wall - in_nodes_;
    } else {
      page_.cost("search on the host", CostKind::search).seconds += end.core - start.core - in_nodes_;
      page_.preempted += (end.wall - start.wall) - (end.core - start.core);
    }
    page_.free_since = end.wall;
    ledger_.add_stage(page_, {name, start.wall, end.wall});
  }

 private:
  void run_on_cpu(GraphId graph) {
    Moment start;
    for (int index = 0; index < std::ssize(costs_[graph.id]); ++index) {
      const double helped_before = team_.helped_seconds();
      inner_->run_node(graph, index);
      const Moment end;
      const double helped = team_.helped_seconds() - helped_before;
      add_call(graph, index, end.core - start.core + helped, start.wall, end.wall);
      in_nodes_ += end.core - start.core;
      if (ledger_.is_reading()) page_.helped_early += helped;
      start = end;
    }
  }

  // The replicas of a GPU take turns, or each node's time would hold some of the others' work.
  void run_on_gpu(GraphId graph) {
    const double asked = wall_seconds();
    std::unique_lock turn(*gpu_turn_);
    double start = wall_seconds();
    const std::vector<double> seconds = inner_->run_timed(graph);
    const double end = wall_seconds();
    turn.unlock();
    for (int index = 0; index < std::ssize(seconds); ++index) {
      // The GPU's clock gives lengths alone, so the timeline has the nodes end to end.
      const double next = std::min(end, start + seconds[index]);
      add_call(graph, index, seconds[index], start, next);
      start = next;
    }
    page_.cost("launches and copies", CostKind::launches).seconds += end - start;
    in_nodes_ += end - asked;
  }

  void add_call(GraphId graph, int index, double seconds, double start, double end) {
    const Node& node = program_.graphs[graph.id].nodes[index];
    const Demand demand = counter_.demand_of(node);
    Cost& cost = *costs_[graph.id][index];
    cost.seconds += seconds;
    cost.demand += demand;
    ++cost.calls;
    ledger_.add_node(page_, {node.name, start, end, static_cast<int>(demand.rows)});
  }

  Cost& cost_of(const Graph& graph, const Node& node) {
    if (node.name.starts_with("features.")) return page_.cost("features", CostKind::kernel);
    Cost& cost = page_.cost(graph.name + "/" + counter_.kernel_name(node), CostKind::kernel);
    cost.is_quantized = counter_.is_quantized(node);
    cost.is_in_int16 = counter_.is_in_int16(node);
    cost.is_linear = std::holds_alternative<op::Linear>(node.op);
    return cost;
  }

  std::unique_ptr<Executor> inner_;
  ThreadTeam& team_;
  Ledger& ledger_;
  std::mutex* gpu_turn_;
  Page& page_;
  DemandCounter counter_;
  std::vector<std::vector<Cost*>> costs_;  // by graph and node
  double in_nodes_ = 0;
};

class MeteredBackend final : public Backend {
 public:
  MeteredBackend(LoadedModel inner, Ledger& ledger)
      : inner_(std::move(inner)), ledger_(ledger), gpu_turns_(inner_.gpus.size()) {}

  std::unique_ptr<Executor> make_executor(ThreadTeam& team, std::stop_token stop) const override {
    // The back end gives each executor the GPU that has fewest, so they go round.
    std::mutex* turn = gpu_turns_.empty() ? nullptr : &gpu_turns_[executors_++ % gpu_turns_.size()];
    const double start = wall_seconds();
    auto executor = std::make_unique<MeteredExecutor>(inner_, inner_.backend->make_executor(team, std::move(stop)),
                                                      team, ledger_, turn);
    // They start one after another, while every GPU waits.
    if (turn != nullptr) executor->note_start_up((wall_seconds() - start) * inner_.gpu_count());
    return executor;
  }

 private:
  LoadedModel inner_;
  Ledger& ledger_;
  mutable std::vector<std::mutex> gpu_turns_;
  mutable std::atomic<std::size_t> executors_{0};
};

// From a source's opening to its end, its reader is either decoding or cutting chunks.
class ReaderMeter {
 public:
  explicit ReaderMeter(Ledger& ledger) : ledger_(ledger), page_(ledger.this_reader()) {}
  ReaderMeter(const ReaderMeter&) = delete;
  ReaderMeter& operator=(const ReaderMeter&) = delete;

  ~ReaderMeter() {
    start_decoding();
    ledger_.finish_reading_one();
  }

  void start_decoding() { lap(cutting_); }

  void stop_decoding() {
    const double start = last_.wall;
    lap(decoding_);
    ledger_.add_stage(page_, {"read audio", start, last_.wall});
  }

 private:
  void lap(Cost& cost) {
    const Moment before = std::exchange(last_, Moment());
    cost.seconds += last_.core - before.core;
  }

  Ledger& ledger_;
  Page& page_;
  Cost& decoding_ = page_.cost("decoding audio", CostKind::audio);
  Cost& cutting_ = page_.cost("cutting chunks", CostKind::audio);
  Moment last_;
};

class MeteredSource final : public SampleSource {
 public:
  MeteredSource(const Engine::SourceOpener& open, Ledger& ledger) : meter_(ledger), inner_(open()) {
    meter_.stop_decoding();
  }

  std::size_t read(std::span<float> samples) override {
    meter_.start_decoding();
    const std::size_t count = inner_->read(samples);
    meter_.stop_decoding();
    return count;
  }

  int channels() const override { return inner_->channels(); }
  void start_channel(int channel) override { inner_->start_channel(channel); }

 private:
  ReaderMeter meter_;
  std::unique_ptr<SampleSource> inner_;
};

}  // namespace

LoadedModel metered(const LoadedModel& model, Ledger& ledger) {
  LoadedModel copy = model;
  copy.backend = std::make_shared<MeteredBackend>(model, ledger);
  return copy;
}

Engine::SourceOpener metered(Engine::SourceOpener open, Ledger& ledger) {
  return [open = std::move(open), &ledger] { return std::make_unique<MeteredSource>(open, ledger); };
}

}  // namespace voxmill
