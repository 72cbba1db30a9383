// voxmill-core: a developer's driver for machines where only the core can be built.

#include <algorithm>
#include <cstdio>
#include <limits>

#include "lab/driver/commands.h"

namespace voxmill::driver {
namespace {

constexpr const char* kUsage = R"(Usage: voxmill-core [COMMAND] ARGUMENT... [OPTION...]

  MODEL FILE...                  transcribe
  --check-ops                    check every op against the reference, in each precision
  compile CHECKPOINT OUTPUT      write a compiled file
  verify MODEL CHECKPOINT FILE   check every layer against the reference
  voices FILE                    give the voice detector's probability for each 32 ms
  embeddings MODEL FILE...       give a speaker model's embedding of each file's first 2 s
  labels BERT TEXT MODEL FILE... label each line of TEXT while MODEL transcribes on the same replicas
  tokens MODEL FILE...           give the files' tokens at each batch size
  sweep MODEL FILE...            time the engine at each batch size, from samples in memory to words
  encoder MODEL FILE...          time the encoder alone on one replica, from samples in memory

MODEL is a compiled file or a checkpoint folder. A FILE holds raw float32 samples, mono at 16 kHz. The last five
commands take files of at most 30 s, go round them to fill their batches, and print a JSON object a line.

  --device NAME         as for voxmill
  --target CHIP         what modules of static shapes are compiled for (trn2)
  --precision NAME      int8 or float32 on the CPU; bfloat16, float16 or float32 on a GPU. The first is the default
  --batch-sizes N,...   for tokens and sweep
  --runs N              for tokens, which gives the last; a GPU replays the second and later ones (1)
  --replicas N          for transcribing and sweep
  --seconds S           a timed run lasts at least this long (1), after a warm-up
  --fills N             and fills every batch at least this often (3)
)";

struct Command {
  std::string_view name;
  std::size_t least_paths;
  std::size_t most_paths;
  bool (*run)(const Arguments&);
};

constexpr std::size_t kAny = std::numeric_limits<std::size_t>::max();
constexpr Command kTranscribe{"", 2, kAny, run_transcribe};
constexpr Command kCommands[] = {
    {"--check-ops", 0, 0, run_op_checks}, {"compile", 2, 2, run_compile}, {"verify", 3, 3, run_verify},
    {"tokens", 2, kAny, run_tokens},      {"sweep", 2, kAny, run_sweep},  {"encoder", 2, kAny, run_encoder},
    {"labels", 4, kAny, run_labels},      {"voices", 1, 1, run_voices},   {"embeddings", 2, kAny, run_embeddings},
};

int exit_status_of(std::span<char* const> words) {
  const std::string_view first = words.empty() ? "" : words.front();
  if (first == "--help") {
    std::fputs(kUsage, stdout);
    return 0;
  }
  const Command* named = std::ranges::find(kCommands, first, &Command::name);
  const bool is_named = named != std::end(kCommands);
  const Command& command = is_named ? *named : kTranscribe;
  const Arguments arguments(words.subspan(is_named ? 1 : 0));
  if (arguments.paths.size() < command.least_paths || arguments.paths.size() > command.most_paths) {
    std::fputs(kUsage, stderr);
    return 2;
  }
  return command.run(arguments) ? 0 : 1;
}

}  // namespace
}  // namespace voxmill::driver

int main(int argc, char** argv) {
  try {
    return voxmill::driver::exit_status_of({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "voxmill-core: %s\n", error.what());
  }
  return 2;
}
