#pragma once

// The options of `serve`. See shared_options.h for why they are in a header.

#include "base/ascii.h"
#include "cli/transcribe_options.h"
#include "server/server.h"

namespace voxmill {

inline void add_listening_options(CLI::App& command, HttpOptions& http) {
  command.add_option("--host", http.host, "The address to listen on (default: 127.0.0.1)")
      ->option_text("ADDRESS")
      ->check(refuse_empty);
  const auto set_port = [&http](const std::string& text) {
    const double port = parse_amount(text).value_or(-1);
    if (port < 0 || port > 65535 || port != std::floor(port)) {
      throw CLI::ValidationError("--port", fmt::format("'{}' is not a whole number from 0 to 65535", text));
    }
    http.port = static_cast<int>(port);
  };
  command.add_option_function<std::string>("--port", set_port, "0 takes any that is free (default: 8080)")
      ->option_text("N");
  const auto add_pem = [&](const char* name, std::string& file, const char* help) {
    return command.add_option(name, file, help)->option_text("FILE")->check(refuse_empty)->group("Access");
  };
  CLI::Option* certificate =
      add_pem("--tls-cert", http.tls_certificate, "Serve HTTPS with this certificate chain, in PEM form");
  certificate->needs(add_pem("--tls-key", http.tls_key, "Its private key")->needs(certificate));
}

inline void add_access_options(CLI::App& command, ServerOptions& server) {
  const auto add_items = [&](const char* name, const char* kind, auto add, const char* help) {
    const auto add_each = [add](const std::vector<std::string>& lists) {
      for (const std::string& item : split_list(CLI::detail::join(lists))) add(item);
    };
    command.add_option_function<std::vector<std::string>>(name, add_each, help)
        ->option_text(kind)
        ->allow_extra_args(false)
        ->group("Access");
  };
  add_items(
      "--api-key", "KEY", [&server](const std::string& key) { server.api_keys.push_back(key); },
      "A key that clients must send; repeatable");
  command.add_option("--api-key-file", server.api_key_file, "The same, one a line")
      ->option_text("FILE")
      ->check(refuse_empty)
      ->group("Access");
  command.add_flag("--allow-no-key", server.allows_no_key, "Listen beyond this machine without a key")->group("Access");
  add_items(
      "--allow-address", "NETWORK",
      [&server](const std::string& text) { server.addresses.allowed.push_back(Subnet::parse(text)); },
      "A private network that URLs and callbacks may reach; repeatable");
}

inline void add_server_limits(CLI::App& command, ServerOptions& server) {
  const auto add = [&](const char* name, int& count, int limit, const char* help) {
    add_count(command, name, count, limit, fmt::format("{} (default: {})", help, count))->group("Limits");
  };
  add("--max-upload-mb", server.most_upload_mebibytes, 60'000, "The largest upload or download, in MiB");
  add("--max-audio-minutes", server.most_audio_minutes, 1'000'000, "The longest recording");
  add("--max-requests", server.router.most_requests, 10'000, "Requests with audio at once");
  add("--max-connections", server.http.most_connections, 20'000, "Connections that wait for a request or take a reply");
  add("--max-jobs", server.jobs.most_waiting, 1'000'000, "Stored jobs that wait");
  add("--client-timeout", server.http.patience_seconds, 3600, "Seconds to wait for a silent client");
  add("--drain-seconds", server.http.drain_seconds, 86'400, "Seconds that requests have after SIGTERM");
  add("--keep-results", server.jobs.keep_seconds, INT_MAX, "Seconds to keep a job after its delivery");
}

inline void name_variables(CLI::App& command) {
  for (CLI::Option* option : command.get_options()) {
    if (option == command.get_help_ptr()) continue;
    std::string name = "VOXMILL_" + option->get_lnames().front();
    for (char& letter : name) letter = letter == '-' ? '_' : static_cast<char>(std::toupper(letter));
    const bool is_left_to_sagemaker = name == "VOXMILL_PORT" && environment_value("VOXMILL_PORT").empty();
    option->envname(is_left_to_sagemaker ? "SAGEMAKER_BIND_TO_PORT" : name);
  }
}

// CLI11 takes an empty variable for none, and a secret that failed to expand would leave the server open.
inline void refuse_empty_key_variables(const CLI::App& command) {
  if (command.count("--api-key") + command.count("--api-key-file") > 0) return;
  for (const char* name : {"VOXMILL_API_KEY", "VOXMILL_API_KEY_FILE"}) {
    if (std::getenv(name) != nullptr) throw CLI::ValidationError(name, "is set but empty");
  }
}

inline const CLI::App* add_serve(CLI::App& app, ServerOptions& server) {
  CLI::App& command = *app.add_subcommand("serve", "Serve Deepgram's, OpenAI's and SageMaker's APIs");
  const auto add_models = [&server](const std::vector<std::string>& lists) {
    server.models = split_list(CLI::detail::join(lists));
    if (std::ranges::count(server.models, "") > 0) throw CLI::ValidationError("--model", "is empty");
  };
  command
      .add_option_function<std::vector<std::string>>(
          "-m,--model", add_models,
          fmt::format("Repeatable; the first answers to hosted names\n(default: {})", kDefaultModel))
      ->option_text("MODEL")
      ->allow_extra_args(false);
  add_speaker_model_option(command, server.target);
  add_name_model_option(command, server.target);
  add_target_options(command, server.target);
  add_listening_options(command, server.http);
  command.add_option("--state-dir", server.state_folder, "Where jobs are stored (default: ~/.local/state/voxmill)")
      ->option_text("DIR")
      ->check(refuse_empty);
  command
      .add_option("--invocation-query", server.router.invocation_query,
                  "Deepgram's options for SageMaker requests that bring none")
      ->option_text("QUERY");
  add_access_options(command, server);
  add_server_limits(command, server);
  add_speed_options(command, server.engine);
  name_variables(command);
  command.final_callback([&command] { refuse_empty_key_variables(command); });
  command.footer(
      R"(Each option can also come from a variable: VOXMILL_API_KEY for --api-key, and so on. Lists take commas.

Exit status: 0 stopped by SIGTERM or Ctrl-C, 2 it could not start.)");
  return &command;
}

}  // namespace voxmill
