#include "server/server.h"

#include "base/ascii.h"
#include "server/deepgram/listen.h"
#include "server/deepgram/listen_options.h"

namespace voxmill {
namespace {

std::filesystem::path state_folder_of(const ServerOptions& options) {
  if (!options.state_folder.empty()) return options.state_folder;
  if (const std::filesystem::path states = environment_value("XDG_STATE_HOME"); states.is_absolute())
    return states / "voxmill";
  if (const std::filesystem::path home = environment_value("HOME"); !home.empty()) return home / ".local/state/voxmill";
  throw Error(ErrorCode::usage, "there is no folder for jobs, because HOME is not set; give --state-dir");
}

void check_invocation_query(const std::string& query, const ServedModels& models) {
  try {
    if (!query.empty()) parse_listen_options(query, models);
  } catch (const std::exception& error) {
    throw Error(ErrorCode::usage, "--invocation-query: {}", error.what());
  }
}

}  // namespace

void run_server(const ServerOptions& options, const StepObserver& observer,
                const std::function<void(std::string_view)>& say) {
  // What can fail at once comes before the models, which may take minutes.
  HttpServer http(options.http);
  const Access access(options.api_keys, options.api_key_file, http.is_on_loopback());
  if (!http.is_on_loopback() && !access.has_keys() && !options.allows_no_key) {
    throw Error(ErrorCode::usage,
                "anyone who can reach {} could use the server; give --api-key, or else --allow-no-key",
                options.http.host);
  }
  if (access.has_keys())
    say(fmt::format("accepting {} API key{}", access.key_count(), access.key_count() == 1 ? "" : "s"));
  JobStore store(state_folder_of(options));

  Service service{.addresses = options.addresses,
                  .most_audio_bytes = static_cast<std::uint64_t>(options.most_upload_mebibytes) << 20,
                  .most_audio_seconds = 60.0 * options.most_audio_minutes};
  for (const std::string& name : options.models.empty() ? std::vector<std::string>{kDefaultModel} : options.models) {
    auto model = std::make_unique<Transcriber>(
        ModelOptions{name,
                     options.target.device,
                     options.target.precision,
                     {},
                     options.target.speaker_model,
                     options.target.name_model},
        options.engine, observer, service.models.all().empty() ? nullptr : service.models.all().front().get());
    for (const std::string& note : model->notes()) say(note);
    say(fmt::format("loaded {} on {}", model->model_name(), model->device()));
    service.models.add(std::move(model));
  }
  check_invocation_query(options.router.invocation_query, service.models);

  JobRunner jobs(store, service, options.jobs,
                 [&](const StoredJob& job, const FileDescriptor& audio, const std::stop_token& stop, Record& record) {
                   return do_listen_job(service, job, audio, stop, record);
                 });
  Router router(service, store, jobs, access, options.router);
  say("listening on " + http.listen());
  http.run([&](const Request& request) { return router.answer(request); },
           [&] {
             say("stopping once the requests under way are answered; stored jobs go on at the next start");
             jobs.stop();
           });
}

}  // namespace voxmill
