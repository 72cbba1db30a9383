#include "lab/driver/row_count.h"

#include <numeric>
#include <utility>

#include "lab/tee_executor.h"

namespace voxmill::driver {
namespace {

class CountingExecutor final : public TeeExecutor {
 public:
  CountingExecutor(const Program& program, std::unique_ptr<Executor> inner, RowCount& count)
      : TeeExecutor(program, {inner.get()}),
        inner_(std::move(inner)),
        count_(count),
        rows_(program.space_capacities.size()) {}

  void set_lengths(Space space, std::span<const int> lengths) override {
    rows_[space.id] = std::accumulate(lengths.begin(), lengths.end(), 0);
    inner_->set_lengths(space, lengths);
  }

  void run(GraphId id) override {
    const Graph& graph = program_.graphs[id.id];
    count_.add(graph.name, rows_[program_[graph.inputs.front()].space.id]);
    inner_->run(id);
  }

 private:
  std::unique_ptr<Executor> inner_;
  RowCount& count_;
  std::vector<int> rows_;  // by space
};

class CountingBackend final : public Backend {
 public:
  CountingBackend(LoadedModel inner, RowCount& count) : inner_(std::move(inner)), count_(count) {}

  std::unique_ptr<Executor> make_executor(ThreadTeam& team, std::stop_token stop) const override {
    return std::make_unique<CountingExecutor>(inner_.network->program(),
                                              inner_.backend->make_executor(team, std::move(stop)), count_);
  }

 private:
  LoadedModel inner_;
  RowCount& count_;
};

}  // namespace

LoadedModel RowCount::counting(LoadedModel model) {
  model.backend = std::make_shared<CountingBackend>(model, *this);
  return model;
}

void RowCount::add(const std::string& graph, int rows) {
  const std::lock_guard lock(mutex_);
  rows_[graph] += rows;
}

std::map<std::string, std::size_t> RowCount::take() {
  const std::lock_guard lock(mutex_);
  return std::exchange(rows_, {});
}

}  // namespace voxmill::driver
