#include "transcriber/device_notes.h"

#include <algorithm>
#include <map>

#include "compiler/compiled_model.h"

namespace voxmill {

void require_device(const ModelOptions& options) {
  if (const Device* device = device_named(options.device)) device->find();
}

std::string device_text(std::span<const std::string> gpus) {
  std::map<std::string, int> counts;
  for (const std::string& name : gpus) ++counts[name];
  std::string text;
  for (const auto& [name, count] : counts) {
    if (!text.empty()) text += " and ";
    text += count > 1 ? fmt::format("{} x {}", count, name) : name;
  }
  return gpus.empty() ? "the CPU" : text;
}

std::vector<std::string> device_warnings(const LoadedModel& model, const EngineOptions& asked) {
  if (model.gpus.empty()) return {};
  const Device& device = *model.identity.device;
  std::vector<std::string> lines{
      fmt::format("warning: running on {}, but --device {} is untested on real {}; compare its words with the CPU's",
                  device_text(model.gpus), device.name, device.untested_on)};
  const int wanted = std::min(asked.batch_size > 0 ? asked.batch_size : model.wanted_chunks, Capacity::kMostChunks);
  if (const int most = model.network->limits().chunks; wanted > most) {
    lines.push_back("warning: " + fmt::format(fmt::runtime(device.short_batch_note), most));
  }
  if (asked.threads > 1) {
    lines.emplace_back("warning: ignoring --threads, since one thread drives each replica of this device");
  }
  return lines;
}

}  // namespace voxmill
