#include "server/deepgram/listen.h"

#include "base/ascii.h"
#include "base/atomic_file.h"
#include "hub/file_hash.h"
#include "server/deepgram/listen_reply.h"
#include "server/reply_values.h"

namespace voxmill {
namespace {

constexpr std::uint64_t kMostJsonBytes = 65536;
constexpr int kMostJsonDepth = 16;

std::string url_in_body(const Request& request) {
  std::string text;
  request.read_body(kMostJsonBytes, [&](std::string_view bytes) { text += bytes; });
  if (is_nested_over(text, kMostJsonDepth))
    throw HttpError(400, "invalid_json", "the JSON is nested more than 16 deep");
  const nlohmann::json body = nlohmann::json::parse(text, nullptr, false);
  const nlohmann::json leaves = body.is_object() ? body.flatten() : nlohmann::json::object();
  for (const auto& [pointer, value] : leaves.items()) {
    const bool is_off = value.is_null() || value == false || value == "false";
    if (!is_off && ascii_lower_case(pointer).find("redact") != std::string::npos) throw misplaced_redaction();
  }
  if (body.contains("url") && body["url"].is_string()) return body["url"];
  throw HttpError(400, "invalid_json",
                  R"(with Content-Type application/json, the body must be {"url": "https://..."})");
}

// Clients ask for speakers as a matter of course, and a server that cannot fetch their model should still give the
// words.
void go_without_missing_speakers(ListenOptions& options, const std::stop_token& stop) {
  try {
    options.model->open_side_models({.diarizes = true}, {}, stop);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::cancelled) throw;
    options.warnings.push_back(
        {"diarize", "unsupported", "this server has no speaker model: " + worded_for(Reader::deepgram, error.what())});
    options.transcription.diarizes = false;
    options.transcription.speakers.reset();
  }
}

std::string transcribed_reply(const Service& service, const FileDescriptor& audio, ListenOptions options,
                              bool is_waiting, const std::stop_token& stop, Record& record) {
  // The download outlasts a client that gives up, or a slow one would never end.
  if (options.transcription.wants_speakers())
    go_without_missing_speakers(options, is_waiting ? std::stop_token() : stop);
  const Transcript transcript =
      service.transcribe(*options.model, audio, options.transcription, {Reader::deepgram, is_waiting, stop}, record);
  return listen_reply(transcript, options, record.id, sha256_of(audio, "the audio"));
}

}  // namespace

Response answer_listen(const Service& service, JobRunner& jobs, const Request& request, const std::string& query,
                       Record& record) {
  const ListenOptions options = parse_listen_options(query, service.models);
  if (!options.callback.empty()) service.addresses.check_url(options.callback, "callback");
  std::string url;
  if (ascii_lower_case(request.header("content-type")).starts_with("application/json")) {
    url = url_in_body(request);
    service.addresses.check_url(url, "url");
  }
  if (options.callback.empty()) {
    const FileDescriptor audio = url.empty() ? service.spool(request) : service.download(url, request.hung_up);
    return {.body = transcribed_reply(service, audio, options, true, request.hung_up, record)};
  }
  jobs.add({record.id, query, url, options.callback, options.callback_method, record.client}, [&](AtomicFile& audio) {
    service.read_audio(request, [&](std::string_view bytes) { audio.write(bytes); });
  });
  return {.body = json_text({{"request_id", record.id}})};
}

std::string do_listen_job(const Service& service, const StoredJob& job, const FileDescriptor& audio,
                          const std::stop_token& stop, Record& record) {
  const ListenOptions options = parse_listen_options(job.query, service.models);
  return transcribed_reply(service, audio, options, false, stop, record);
}

}  // namespace voxmill
