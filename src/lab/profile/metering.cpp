#include "lab/profile/metering.h"

#include <utility>

#include "lab/tee_executor.h"

namespace voxmill {
namespace {

class MeteredExecutor final : public TeeExecutor {
 public:
  MeteredExecutor(const LoadedModel& model, std::unique_ptr<Executor> inner, Team& team, Ledger& ledger)
      : TeeExecutor(model.model->program(), {inner.get()}),
        inner_(std::move(inner)),
        team_(team),
        ledger_(ledger),
        page_(ledger.new_replica()),
        counter_(program_, model.identity.precision == Precision::int8) {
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

  void run(GraphId graph) override {
    Moment start;
    for (int index = 0; const Node& node : program_.graphs[graph.id].nodes) {
      const double helped_before = team_.helped_seconds();
      inner_->run_node(graph, index);
      const Moment end;
      const double helped = team_.helped_seconds() - helped_before;
      const Demand demand = counter_.demand_of(node);
      Cost& cost = *costs_[graph.id][index++];
      cost.seconds += end.core - start.core + helped;
      cost.demand += demand;
      ++cost.calls;
      in_nodes_ += end.core - start.core;
      if (ledger_.is_reading()) page_.helped_early += helped;
      ledger_.add_node(page_, {node.name, start.wall, end.wall, static_cast<int>(demand.rows)});
      start = end;
    }
  }

  // What a step of the recognizer spends outside the nodes is the host's part of the search.
  template <typename Step>
  void time_stage(const char* name, const Step& step) {
    const Moment start;
    ledger_.add_wait(page_, start.wall);
    in_nodes_ = 0;
    step();
    const Moment end;
    page_.cost("search on the host", CostKind::search).seconds += end.core - start.core - in_nodes_;
    page_.preempted += (end.wall - start.wall) - (end.core - start.core);
    page_.free_since = end.wall;
    ledger_.add_stage(page_, {name, start.wall, end.wall});
  }

 private:
  Cost& cost_of(const Graph& graph, const Node& node) {
    if (node.name.starts_with("features.")) return page_.cost("features", CostKind::kernel);
    Cost& cost = page_.cost(graph.name + "/" + counter_.kernel_name(node), CostKind::kernel);
    cost.is_int8 = counter_.uses_int8(node);
    cost.is_linear = std::holds_alternative<op::Linear>(node.op);
    return cost;
  }

  std::unique_ptr<Executor> inner_;
  Team& team_;
  Ledger& ledger_;
  Page& page_;
  DemandCounter counter_;
  std::vector<std::vector<Cost*>> costs_;  // by graph and node
  double in_nodes_ = 0;
};

class MeteredRecognizer final : public Recognizer {
 public:
  MeteredRecognizer(std::unique_ptr<Recognizer> inner, MeteredExecutor& executor)
      : inner_(std::move(inner)), executor_(executor) {}

  void encode(std::span<const ChunkRequest> chunks) override {
    executor_.time_stage("encode", [&] { inner_->encode(chunks); });
  }

  std::vector<Recognized> search() override {
    std::vector<Recognized> results;
    executor_.time_stage("search", [&] { results = inner_->search(); });
    return results;
  }

 private:
  std::unique_ptr<Recognizer> inner_;
  MeteredExecutor& executor_;
};

class MeteredModel final : public SpeechModel, public Backend {
 public:
  MeteredModel(LoadedModel inner, Ledger& ledger) : inner_(std::move(inner)), ledger_(ledger) {}

  const Program& program() const override { return inner_.model->program(); }
  BatchLimits limits() const override { return inner_.model->limits(); }
  int rows_for(std::size_t samples) const override { return inner_.model->rows_for(samples); }
  bool detects_language() const override { return inner_.model->detects_language(); }
  bool takes_language() const override { return inner_.model->takes_language(); }
  bool has_rough_times() const override { return inner_.model->has_rough_times(); }
  void check(const RecognitionOptions& options) const override { inner_.model->check(options); }

  std::unique_ptr<Recognizer> make_recognizer(Executor& executor) const override {
    return std::make_unique<MeteredRecognizer>(inner_.model->make_recognizer(executor),
                                               dynamic_cast<MeteredExecutor&>(executor));
  }

  std::unique_ptr<Executor> make_executor(Team& team, std::stop_token stop) const override {
    return std::make_unique<MeteredExecutor>(inner_, inner_.backend->make_executor(team, std::move(stop)), team,
                                             ledger_);
  }

 private:
  LoadedModel inner_;
  Ledger& ledger_;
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

 private:
  ReaderMeter meter_;
  std::unique_ptr<SampleSource> inner_;
};

}  // namespace

LoadedModel metered(const LoadedModel& model, Ledger& ledger) {
  const auto both = std::make_shared<const MeteredModel>(model, ledger);
  return {model.identity, both, both};
}

Engine::SourceOpener metered(Engine::SourceOpener open, Ledger& ledger) {
  return [open = std::move(open), &ledger] { return std::make_unique<MeteredSource>(open, ledger); };
}

}  // namespace voxmill
