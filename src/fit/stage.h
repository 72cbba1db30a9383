#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "fit/linear_algebra.h"
#include "graph/backend.h"
#include "graph/builder.h"

namespace voxmill::fit {

// The rows of many chunks, end to end. It keeps its memory when it shrinks, since new pages are slow to come by.
class Rows {
 public:
  Eigen::Map<Dense> resize(Eigen::Index rows, Eigen::Index columns);
  Eigen::Map<Dense> operator*() { return {values_.data(), rows_, columns_}; }
  Eigen::Map<const Dense> operator*() const { return {values_.data(), rows_, columns_}; }

 private:
  std::vector<float> values_;
  Eigen::Index rows_ = 0;
  Eigen::Index columns_ = 0;
};

// A few of a model's layers by themselves, on the CPU in int8.
class Stage {
 public:
  // Adds the inputs and the outputs.
  using Layers = std::function<void(Builder&, Space rows)>;

  Stage(int most_rows, const Layers& layers);
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;

  // For chunks of these many rows. An output may be null, or be an input too.
  void run(std::span<const int> lengths, const std::vector<const Rows*>& inputs,
           const std::vector<Rows*>& outputs) const;

  // Calls task(chunk, executor) on every core.
  void for_each_chunk(int count, const std::function<void(int, Executor&)>& task) const;

 private:
  Program program_;
  std::unique_ptr<Backend> backend_;
};

}  // namespace voxmill::fit
