#include "backends/neuron/compiler.h"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <sstream>

#include "base/atomic_file.h"
#include "base/error.h"

namespace voxmill::neuron {
namespace {

namespace fs = std::filesystem;

constexpr const char* kCompiler = "neuronx-cc";
constexpr const char* kHloFile = "module.hlo.pb";
constexpr const char* kNeffFile = "module.neff";
constexpr const char* kLogFile = "output.txt";

// Empty if there is no such file.
std::string content_of(const fs::path& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return std::move(content).str();
}

void save(const fs::path& path, std::string_view content) {
  AtomicFile file(path);
  file.write(content);
  file.commit();
}

// The compiler leaves logs and parts where it runs, so each run has a folder, which only a failure leaves behind.
class CompilerRun {
 public:
  CompilerRun() {
    std::string name = fs::temp_directory_path() / "voxmill-neuron-XXXXXX";
    if (::mkdtemp(name.data()) == nullptr) {
      throw Error(ErrorCode::write_failed, "cannot make {}: {}", name, describe_errno(errno));
    }
    folder_ = name;
  }
  CompilerRun(const CompilerRun&) = delete;
  CompilerRun& operator=(const CompilerRun&) = delete;

  ~CompilerRun() {
    std::error_code ignored;
    if (!has_failed_) fs::remove_all(folder_, ignored);
  }

  const fs::path& folder() const { return folder_; }

  // What it wrote into `product`, which must not be empty.
  std::string run(std::vector<std::string> command, const char* product) {
    const pid_t process = start(command);
    int status = 0;
    while (::waitpid(process, &status, 0) < 0 && errno == EINTR) continue;
    std::string made = content_of(folder_ / product);
    if (status == 0 && !made.empty()) return made;
    if (WIFEXITED(status) && WEXITSTATUS(status) == 127) throw cannot_run(ENOENT);  // as the shell says it
    has_failed_ = true;
    std::istringstream log(content_of(folder_ / kLogFile));
    std::string last = "it printed nothing";
    for (std::string line; std::getline(log, line);) last = line.empty() ? last : line;
    throw Error(ErrorCode::no_device, "{} {}: {:.300}; its input and logs are in {}", kCompiler,
                WIFSIGNALED(status) ? "was killed, perhaps for lack of memory" : "failed", last, folder_.string());
  }

 private:
  pid_t start(std::vector<std::string>& command) const {
    // glibc 2.28 cannot start a process in another folder.
    command.insert(command.begin(), {"/bin/sh", "-c", R"(cd "$0" && exec "$@")", folder_});
    std::vector<char*> words(command.size() + 1);
    std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
    posix_spawn_file_actions_t files;
    ::posix_spawn_file_actions_init(&files);
    ::posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    ::posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, (folder_ / kLogFile).c_str(), O_WRONLY | O_CREAT, 0600);
    ::posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    // Ctrl-C must reach it, even from a thread that blocks signals.
    posix_spawnattr_t attributes;
    sigset_t none;
    ::sigemptyset(&none);
    ::posix_spawnattr_init(&attributes);
    ::posix_spawnattr_setsigmask(&attributes, &none);
    ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t process = 0;
    const int error = ::posix_spawn(&process, words[0], &files, &attributes, words.data(), environ);
    ::posix_spawnattr_destroy(&attributes);
    ::posix_spawn_file_actions_destroy(&files);
    if (error == 0) return process;
    throw cannot_run(error);
  }

  static Error cannot_run(int number) {
    return {ErrorCode::no_device,
            "cannot run {}: {}; install it from AWS's Neuron SDK and put it on the PATH, or compile the model "
            "where it is and give that file with -m",
            kCompiler, describe_errno(number)};
  }

  fs::path folder_;
  bool has_failed_ = false;
};

}  // namespace

// The modules choose their own precision, so nothing is cast.
Compiler::Compiler(const Target& target, fs::path cache)
    : command_{kCompiler,      "compile",     kHloFile,      "--framework", "XLA",      "--target", target.chip,
               "--model-type", "transformer", "--auto-cast", "none",        "--output", kNeffFile},
      cache_(std::move(cache)),
      version_(CompilerRun().run({kCompiler, "--version"}, kLogFile)) {
  version_.resize(std::min(version_.size(), version_.find('\n', version_.find("version"))));
  if (has_logical_cores(target)) {
    command_.insert(command_.end(), {"--logical-nc-config", std::to_string(target.logical_cores)});
  }
}

std::string Compiler::compile(const std::string& hlo, const std::function<void()>& on_start) const {
  // An entry starts with all that it was made from, so two that share a hash are never confused.
  const std::string key = fmt::format("{}\n{}\n{}\n{}", version_, fmt::join(command_, " "), hlo.size(), hlo);
  const fs::path entry = cache_ / fmt::format("{:016x}", std::hash<std::string>()(key));
  if (!cache_.empty()) {
    const std::string cached = content_of(entry);
    if (cached.size() > key.size() && cached.starts_with(key)) return cached.substr(key.size());
  }
  if (on_start) on_start();
  CompilerRun run;
  save(run.folder() / kHloFile, hlo);
  std::string neff = run.run(command_, kNeffFile);
  if (!cache_.empty()) save(entry, key + neff);
  return neff;
}

}  // namespace voxmill::neuron
