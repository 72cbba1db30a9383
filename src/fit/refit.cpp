#include "fit/refit.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <string_view>

#include "backends/weight_file.h"
#include "fit/parallel.h"

namespace voxmill::fit {
namespace {

struct Layer {
  Dense weight, bias;

  Affine affine() const {
    const auto weight_of = [](const char* name, const Dense& values) {
      return Weight{name, static_cast<int>(values.rows()), static_cast<int>(values.cols()),
                    [&values] { return std::vector(values.data(), values.data() + values.size()); }};
    };
    return {"layer", weight_of("weight", weight), weight_of("bias", bias)};
  }

  void store(const Module& module, ComputedTensors& tensors) const {
    tensors[(module / "weight").name()].assign(weight.data(), weight.data() + weight.size());
    tensors[(module / "bias").name()].assign(bias.data(), bias.data() + bias.size());
  }

  // Ridge regression of y on x, held towards the weights as they are by `stiffness` times the usual damping.
  void move_towards(Moments moments, float stiffness) {
    add_product(moments.yx, weight, moments.xx, -1);
    moments.xx.diagonal() += stiffness * damping_of(moments.xx);
    const Dense whitener = whitener_of(moments.xx);
    weight += product(product(moments.yx, whitener), transpose_of(whitener));
    bias = moments.y_mean - moments.x_mean * weight.transpose();
  }
};

// The squares of its outputs add up to about `share` for hidden values like those of the moments.
Layer novelty_layer(const Moments& moments, float share) {
  Dense covariance = moments.xx;
  covariance.diagonal() += 0.1F * damping_of(covariance);
  const Eigen::Index width = covariance.rows();
  const Dense weight = product(random_signs(Fit::kNoveltyDirections, width), transpose_of(whitener_of(covariance))) *
                       std::sqrt(share / static_cast<float>(Fit::kNoveltyDirections * width));
  return {weight, -moments.x_mean * weight.transpose()};
}

// Goes through the branches with the published encoder's rows and the fitted one's side by side.
class Refitter {
 public:
  Refitter(const Survey& survey, const std::vector<int>& widths)
      : survey_(survey),
        form_{{widths}},
        guarded_(Fit::guarded_branches(survey.encoder)),
        published_(survey.taught.rows),
        fitted_(survey.taught.rows),
        unseen_(survey.unseen.rows),
        novelties_(Eigen::VectorXf::Zero((*unseen_).rows())) {}

  void refit_branch(std::size_t at) {
    const Branch& branch = survey_.encoder.branches[at];
    const std::vector<int> units = survey_.branches[at].ranking.best(form_.fit.widths[at]);
    const KeptUnits kept{form_.fit.widths[at], branch.units,
                         [&units] { return std::vector<float>(units.begin(), units.end()); }};
    Layer output{dense_of(kept.columns(branch.output.weight))};

    // First the kept units take over the work of the dropped ones.
    survey_.branches[at].published->run(survey_.taught.lengths, {&published_}, {&hidden_, &sum_, &next_});
    if (kept.count < kept.of) {
      keep_columns(columns_of(units, branch.unit_columns()));
      *published_ = (*sum_ - *published_) / branch.scale;
      output.move_towards(moments_of(*kept_hidden_, *published_), 1);
    }
    std::swap(published_, next_);

    // Then they make up for earlier branches' errors. With less stiffness, so many layers would learn the rows by
    // heart.
    constexpr float kStiffness = 16;
    const Stage widen =
        survey_.stage([&](Builder& g, Value x, Space /*rows*/) { g.output(branch.hidden(g, x, kept)); });
    widen.run(survey_.taught.lengths, {&fitted_}, {&hidden_});
    *sum_ = (*sum_ - *fitted_) / branch.scale;
    const Moments moments = moments_of(*hidden_, *sum_);
    output.move_towards(moments, kStiffness);
    const Stage narrow = survey_.stage([&](Builder& g, Value x, Space rows) {
      const Value hidden = g.input("hidden", rows, static_cast<int>(output.weight.cols()));
      g.output(branch.finished(g, branch.sum(g, x, hidden, output.affine())));
    });
    narrow.run(survey_.taught.lengths, {&fitted_, &hidden_}, {&fitted_});

    const FittedModules modules(Module(nullptr), branch);
    form_.tensors[modules.kept.name()] = kept.indices();
    output.store(modules.output, form_.tensors);
    if (at >= guarded_) return;
    widen.run(survey_.unseen.lengths, {&unseen_}, {&hidden_});
    narrow.run(survey_.unseen.lengths, {&unseen_, &hidden_}, {&unseen_});
    if (!branch.shows_novelty) return;
    const auto watched =
        std::ranges::count(std::span(survey_.encoder.branches).first(guarded_), true, &Branch::shows_novelty);
    const Layer novelty = novelty_layer(moments, 1 / static_cast<float>(watched));
    novelty.store(modules.novelty, form_.tensors);
    novelties_ += (product(*hidden_, novelty.weight).rowwise() + novelty.bias.row(0)).rowwise().squaredNorm();
  }

  FittedForm finish() && {
    form_.fit.most_novelty = most_novelty();
    std::string hashes = fmt::format("{}", form_.fit.most_novelty);
    for (const auto& [name, values] : form_.tensors) {
      hashes += fmt::format(" {:x}", std::hash<std::string_view>()(raw_bytes(values)));
    }
    form_.id = fmt::format("{:012x}", std::hash<std::string>()(hashes) & 0xFFFF'FFFF'FFFF);
    return std::move(form_);
  }

 private:
  void keep_columns(const std::vector<int>& columns) {
    kept_hidden_.resize((*hidden_).rows(), std::ssize(columns));
    in_parallel(static_cast<int>((*hidden_).rows()), 256, [&](int first, int end) {
      for (int row = first; row < end; ++row) (*kept_hidden_).row(row) = (*hidden_).row(row)(columns);
    });
  }

  // A little above nearly all the unseen chunks. Other voices of one kind have 1 to 1.6 and other languages 2 or more,
  // so unseen speech of another kind must not raise it that far.
  double most_novelty() const {
    std::vector<double> of_chunks;
    for (const float* first = novelties_.data(); const int rows : survey_.unseen.lengths) {
      of_chunks.push_back(novelty_of({first, first + rows}, 1));
      first += rows;
    }
    std::ranges::sort(of_chunks);
    return std::min(1.4 * of_chunks[of_chunks.size() * 9 / 10], 1.9);
  }

  const Survey& survey_;
  FittedForm form_;
  std::size_t guarded_;
  Rows published_, fitted_, unseen_;
  Rows hidden_, kept_hidden_, sum_, next_;
  Eigen::VectorXf novelties_;  // of the unseen rows
};

}  // namespace

FittedForm refit(const Survey& survey, const std::vector<int>& widths, const Progress& progress) {
  Refitter refitter(survey, widths);
  for (std::size_t at = 0; at < widths.size(); ++at) {
    refitter.refit_branch(at);
    progress(static_cast<double>(at + 1) / static_cast<double>(widths.size()));
  }
  return std::move(refitter).finish();
}

}  // namespace voxmill::fit
