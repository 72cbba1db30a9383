#include "models/fit.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "models/settings.h"

namespace voxmill {
namespace {

// It adds to `novelties` unless that is null.
Value fitted_branch(Builder& g, Value x, const Module& root, const Branch& branch, int width, Value* novelties) {
  const FittedModules modules(root, branch);
  const Value hidden = branch.hidden(g, x, {width, branch.units, modules.kept.loader({width})});
  if (novelties != nullptr && branch.shows_novelty) {
    *novelties = g.linear(hidden, modules.novelty.dense(Fit::kNoveltyDirections, hidden.columns),
                          {.activation = Activation::power, .residual = *novelties});
  }
  return branch.finished(g, branch.sum(g, x, hidden, modules.output.dense(x.columns, hidden.columns)));
}

}  // namespace

// Just over a quarter of them, which is where the layers begin to tell languages apart.
std::size_t Fit::guarded_branches(const BranchedEncoder& encoder) {
  const std::vector<Branch>& branches = encoder.branches;
  const auto from = branches.begin() + std::ssize(branches) / 4;
  return std::ranges::find(from, branches.end(), true, &Branch::shows_novelty) - branches.begin() + 1;
}

nlohmann::json json_of(const Fit& fit) { return {{"widths", fit.widths}, {"most_novelty", fit.most_novelty}}; }

Fit read_fit(const Settings& settings, const BranchedEncoder& encoder) {
  Fit fit{settings.integers("widths", 1, 1 << 20), settings.number("most_novelty", 0, 1e30)};
  const auto is_within = [](int width, const Branch& branch) { return width <= branch.units; };
  if (!std::ranges::equal(fit.widths, encoder.branches, is_within)) {
    settings.refuse("widths", "one within its size for each branch");
  }
  return fit;
}

Guarded fitted_front(Builder& g, Value x, const Module& root, const BranchedEncoder& encoder, const Fit& fit) {
  Value novelties;
  for (std::size_t at = 0; at < Fit::guarded_branches(encoder); ++at) {
    x = fitted_branch(g, x, root, encoder.branches[at], fit.widths[at], &novelties);
  }
  return {x, novelties};
}

Value fitted_back(Builder& g, Value x, const Module& root, const BranchedEncoder& encoder, const Fit& fit) {
  for (std::size_t at = Fit::guarded_branches(encoder); at < encoder.branches.size(); ++at) {
    x = fitted_branch(g, x, root, encoder.branches[at], fit.widths[at], nullptr);
  }
  return x;
}

double novelty_of(std::span<const float> novelties, int columns) {
  constexpr std::size_t kWindowRows = 40;
  std::vector<double> sums{0};  // of the logarithms, before each row
  for (auto row = novelties.begin(); row != novelties.end(); row += columns) {
    sums.push_back(sums.back() + std::log(std::accumulate(row, row + columns, 1e-9)));
  }
  const std::size_t window = std::min(kWindowRows, sums.size() - 1);
  double most = sums[window];
  for (std::size_t end = window; end < sums.size(); ++end) most = std::max(most, sums[end] - sums[end - window]);
  return std::exp(most / static_cast<double>(window));
}

}  // namespace voxmill
