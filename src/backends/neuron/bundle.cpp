#include "backends/neuron/bundle.h"

#include <nlohmann/json.hpp>

#include "backends/neuron/compiler.h"
#include "base/error.h"
#include "base/json_text.h"
#include "base/matrix.h"

namespace voxmill::neuron {
namespace {

constexpr const char* kBundleKey = "neuron";
constexpr int kEmittedVersion = 1;

std::string neff_name(const std::string& module) { return module + ".neff"; }

void write_text(const std::filesystem::path& path, std::string_view content) {
  AtomicFile file(path);
  file.write(content);
  file.commit();
}

// Calls `read` with the bundle's description.
auto read_description(const Safetensors& file, const auto& read) {
  try {
    return read(nlohmann::json::parse(Metadata(file.metadata())[kBundleKey]));
  } catch (const nlohmann::json::exception&) {
    throw Error(ErrorCode::bad_model, "its list of modules is damaged; copy or compile it again");
  }
}

}  // namespace

void write_bundle(const Program& program, Precision precision, const std::vector<Module>& modules,
                  const CompileOptions& options, Metadata metadata, AtomicFile& file, const StepObserver& observer) {
  const Compiler compiler(options.target, options.module_cache);
  nlohmann::json description{{"target", options.target.chip},
                             {"logical_cores", options.target.logical_cores},
                             {"largest_batch", options.largest_batch},
                             {"compiler", compiler.version()},
                             {"modules", nlohmann::json::array()}};
  Attachments neffs;
  for (const Module& module : modules) {
    const std::string step = "running neuronx-cc on " + module.name(program);
    std::string& neff = neffs[neff_name(module.name(program))] = compiler.compile(module.code, [&] {
      if (observer) observer({step, module.code.size(), module.code.size()});
    });
    description["modules"].emplace_back(describe(module, program, precision))["neff_bytes"] = neff.size();
    neff.resize(round_up(neff.size(), kWeightFileUnit));
  }
  metadata[kBundleKey] = json_text(description);
  cuda::write_stored_weights(program, precision, metadata, file, observer, neffs);
}

void emit_modules(const Program& program, Precision precision, const std::vector<Module>& modules,
                  const std::filesystem::path& folder, const StepObserver& observer) {
  nlohmann::json description{{"format", "voxmill-modules"}, {"format_version", kEmittedVersion}};
  for (const Module& module : modules) {
    write_text(folder / (module.name(program) + ".hlo.pb"), module.code);
    description["modules"].push_back(describe(module, program, precision));
  }
  AtomicFile weights(folder / "weights.safetensors");
  cuda::write_stored_weights(program, precision, {}, weights, observer);
  weights.commit();
  write_text(folder / "modules.json", description.dump() + '\n');
}

CompileOptions options_of_bundle(const Safetensors& file) {
  CompileOptions options = read_description(file, [](const nlohmann::json& description) {
    return CompileOptions{{description.at("target"), description.at("logical_cores")}, description.at("largest_batch")};
  });
  if (options.largest_batch < 1 || options.largest_batch > CompileOptions::kLargestBatch) {
    throw Error(ErrorCode::bad_model, "its batch size is damaged; copy or compile it again");
  }
  return options;
}

Bundle::Bundle(const Program& program, Precision precision, const Safetensors& file)
    : weights(program, precision, file), target(options_of_bundle(file).target) {
  read_description(file, [&](const nlohmann::json& description) {
    for (const nlohmann::json& each : description.at("modules")) {
      Module& module = modules.emplace_back(read_module(each, program));
      const TensorEntry& entry = file.entry(neff_name(each.at("name")));
      module.code.resize(std::min(each.at("neff_bytes").get<std::uint64_t>(), entry.bytes));
      file.file().read(entry.offset, module.code.data(), module.code.size());
    }
  });
}

}  // namespace voxmill::neuron
