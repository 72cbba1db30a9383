#pragma once

#include <map>
#include <mutex>
#include <string>

#include "compiler/compiled_model.h"

namespace voxmill::driver {

// How much work a model's graphs are given: the rows of each one's first input, over all runs of all executors.
class RowCount {
 public:
  // The same model, adding to this count, which must outlive it.
  LoadedModel counting(LoadedModel model);

  void add(const std::string& graph, int rows);

  // By the graph's name. The count then starts again.
  std::map<std::string, std::size_t> take();

 private:
  std::mutex mutex_;
  std::map<std::string, std::size_t> rows_;
};

}  // namespace voxmill::driver
