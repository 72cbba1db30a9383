#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "cli/command_line.h"
#include "cli/console.h"
#include "cli/displays.h"
#include "cli/eval_command.h"
#include "cli/transcribe_command.h"

namespace voxmill {
namespace {

constexpr int kNothingCouldRun = 2;

// The next file opened would take a closed stream's number, and its bytes. Opened the wrong way round, /dev/null holds
// the number and still fails every use.
void hold_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

// A closed pipe or a limit on file size then fails the write, which has a message, and does not kill the process.
void ignore_write_signals() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

int run(const ServerOptions& options, Console& console) {
  run_server(options, StepDisplay(console), [&](std::string_view line) { console.log(line); });
  return 0;
}

int run(const ModelsCommand& command, Console& console) { return run(command, StepObserver(StepDisplay(console))); }

int run(const PrintCommand& command, Console& console) {
  console.print(command.text);
  return 0;
}

int run_command_line(int argc, const char* const* argv) {
  hold_closed_streams();
  ignore_write_signals();
  Console console;
  try {
    return std::visit([&](const auto& command) { return run(command, console); }, parse_command_line(argc, argv));
  } catch (...) {
    console.set_status("");
    console.log(fmt::format("error: {}", current_error().what()));
    return kNothingCouldRun;
  }
}

}  // namespace
}  // namespace voxmill

int main(int argc, char** argv) { return voxmill::run_command_line(argc, argv); }
