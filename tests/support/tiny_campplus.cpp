#include <cmath>
#include <fstream>
#include <functional>
#include <numeric>
#include <random>

#include "support/pytorch_writer.h"
#include "support/tiny_checkpoint.h"

namespace voxmill::test {
namespace {

class RandomState {
 public:
  void add(const std::string& name, const std::vector<int>& shape, float middle = 0) {
    const int count = std::reduce(shape.begin(), shape.end(), 1, std::multiplies());
    const float reach =
        shape.size() == 1 ? 0.1F : std::sqrt(6.0F * static_cast<float>(shape[0]) / static_cast<float>(count));
    std::uniform_real_distribution<float> values(middle - reach, middle + reach);
    std::string& storage = members_["data/" + name];
    for (int at = 0; at < count; ++at) storage += bytes_of(values(random_));
    tensors_ += pickled_tensor(name, shape);
  }

  void add_norm(const std::string& name, int size, bool is_affine = true) {
    add(name + ".running_mean", {size});
    add(name + ".running_var", {size}, 1);
    if (!is_affine) return;
    add(name + ".weight", {size}, 1);
    add(name + ".bias", {size});
  }

  void add_conv(const std::string& name, const std::string& norm, int channels = 32, int size = 3) {
    add(name + ".weight", {32, channels, size, size});
    add_norm(norm, 32);
  }

  std::string file() {
    members_["data.pkl"] = pickled_state(tensors_);
    return stored_zip(members_);
  }

 private:
  std::mt19937 random_{1};
  std::map<std::string, std::string> members_;
  std::string tensors_;
};

}  // namespace

void write_tiny_campplus(const std::filesystem::path& folder) {
  RandomState state;
  state.add_conv("head.conv1", "head.bn1", 1);
  state.add_conv("head.conv2", "head.bn2");
  for (const std::string block : {"head.layer1.0", "head.layer1.1", "head.layer2.0", "head.layer2.1"}) {
    state.add_conv(block + ".conv1", block + ".bn1");
    state.add_conv(block + ".conv2", block + ".bn2");
    if (block.ends_with('0')) state.add_conv(block + ".shortcut.0", block + ".shortcut.1", 32, 1);
  }
  int size = 128;
  state.add("xvector.tdnn.linear.weight", {size, 320, 5});
  state.add_norm("xvector.tdnn.nonlinear.batchnorm", size);
  for (const std::string block : {"1", "2", "3"}) {
    const std::string layer = "xvector.block" + block + ".tdnnd1";
    state.add_norm(layer + ".nonlinear1.batchnorm", size);
    state.add(layer + ".linear1.weight", {128, size, 1});
    state.add_norm(layer + ".nonlinear2.batchnorm", 128);
    state.add(layer + ".cam_layer.linear_local.weight", {32, 128, 3});
    state.add(layer + ".cam_layer.linear1.weight", {64, 128, 1});
    state.add(layer + ".cam_layer.linear1.bias", {64});
    state.add(layer + ".cam_layer.linear2.weight", {32, 64, 1});
    state.add(layer + ".cam_layer.linear2.bias", {32});
    state.add_norm("xvector.transit" + block + ".nonlinear.batchnorm", size + 32);
    state.add("xvector.transit" + block + ".linear.weight", {size / 2 + 16, size + 32, 1});
    size = size / 2 + 16;
  }
  state.add_norm("xvector.out_nonlinear.batchnorm", size);
  state.add("xvector.dense.linear.weight", {192, 2 * size, 1});
  state.add_norm("xvector.dense.nonlinear.batchnorm", 192, false);
  std::filesystem::create_directories(folder);
  std::ofstream(folder / "campplus_cn_en_common.pt", std::ios::binary) << state.file();
}

}  // namespace voxmill::test
