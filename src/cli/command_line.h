#pragma once

#include <string>
#include <variant>

#include "cli/compile_command.h"
#include "cli/eval_command.h"
#include "cli/models_command.h"
#include "cli/speed_commands.h"
#include "cli/verify_command.h"
#include "jobs/job.h"
#include "server/server.h"

namespace voxmill {

// The answer to --help or --version.
struct PrintCommand {
  std::string text;
};

using Command = std::variant<Job, ServerOptions, EvalCommand, CompileCommand, VerifyCommand, ProfileCommand,
                             TuneCommand, ModelsCommand, PrintCommand>;

// Throws `usage`.
Command parse_command_line(int argc, const char* const* argv);

}  // namespace voxmill
