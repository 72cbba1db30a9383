// voxmill-core: a developer's driver for machines where only the core can be built.

#include <cstdio>
#include <fstream>
#include <future>

#include "backends/cpu/cpu_backend.h"
#include "lab/op_checks.h"
#include "lab/uncached.h"
#include "runtime/engine.h"
#include "transcript/segments.h"

namespace voxmill {
namespace {

constexpr const char* kUsage = R"(Usage: voxmill-core MODEL FILE...   transcribe raw float32 samples, mono at 16 kHz
       voxmill-core --check-ops     check every op against the reference

MODEL is a compiled file or a checkpoint folder.
)";

class RawFile final : public SampleSource {
 public:
  explicit RawFile(const char* path) : file_(path, std::ios::binary) {}

  std::size_t read(std::span<float> samples) override {
    file_.read(reinterpret_cast<char*>(samples.data()), std::ssize(std::as_bytes(samples)));
    if (file_.fail() && !file_.eof()) throw Error(ErrorCode::unreadable, "it cannot be read");
    return file_.gcount() / sizeof(float);
  }

 private:
  std::ifstream file_;
};

bool print_op_checks() {
  bool all_passed = true;
  for (const Precision precision : {Precision::float32, Precision::int8}) {
    const auto make = [&](const Program& program) {
      return make_uncached_backend(program, precision, chosen_kernels());
    };
    for (const OpCheck& check : check_ops(make, precision)) {
      fmt::print("{:8} {:20} {:6.1f} dB  {}\n", name_of(precision), check.name, check.decibels,
                 check.passed() ? "pass" : "FAIL");
      all_passed &= check.passed();
    }
  }
  return all_passed;
}

bool transcribe(const char* model, std::span<char*> files) {
  std::vector<std::promise<Outcome>> outcomes(files.size());
  Engine engine(std::filesystem::is_directory(model) ? load_uncached(model, Precision::int8, chosen_kernels())
                                                     : load_compiled(model, chosen_kernels()),
                {});
  for (std::size_t index = 0; index < files.size(); ++index) {
    engine.submit([path = files[index]] { return std::make_unique<RawFile>(path); }, {},
                  {.on_done = [&, index](Outcome outcome) { outcomes[index].set_value(std::move(outcome)); }});
  }
  bool all_done = true;
  for (std::size_t index = 0; index < files.size(); ++index) {
    const Outcome outcome = outcomes[index].get_future().get();
    if (const auto* error = std::get_if<Error>(&outcome)) {
      fmt::print(stderr, "voxmill-core: {}: {}\n", files[index], error->what());
      all_done = false;
    } else {
      fmt::print("{}\n", text_of(std::get<Transcript>(outcome).words));
    }
  }
  return all_done;
}

}  // namespace
}  // namespace voxmill

int main(int argc, char** argv) {
  try {
    if (argc == 2 && std::string_view(argv[1]) == "--check-ops") return voxmill::print_op_checks() ? 0 : 1;
    if (argc > 2) return voxmill::transcribe(argv[1], {argv + 2, argv + argc}) ? 0 : 1;
    std::fputs(voxmill::kUsage, stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "voxmill-core: %s\n", error.what());
  }
  return 2;
}
