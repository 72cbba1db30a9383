#include "server/service.h"

#include <unistd.h>
#include <future>
#include "base/ascii.h"
#include "base/atomic_file.h"
#include "base/file_descriptor.h"
#include "hub/fetch.h"
#include "server/http/multipart.h"

namespace voxmill {

Spool::Spool() : name_(in_temporary_folder("the upload")), file_(unnamed_file(name_)) {}

BodySink Spool::sink() const {
  return [this](std::string_view bytes) { write_all(file_.get(), bytes, name_); };
}

void Service::read_audio(const Request& request, const BodySink& sink) const {
  const std::string type = request.header("content-type");
  if (!ascii_lower_case(type).starts_with("multipart/") || type.find('=') == std::string::npos)
    return request.read_body(most_audio_bytes, sink);
  MultipartForm form(type, sink);
  request.read_body(most_audio_bytes, [&](std::string_view bytes) { form.push(bytes); });
  Fields fields = std::move(form).finish();
  Redaction redaction;
  take_redaction(fields, redaction);
  if (redaction) throw misplaced_redaction();
}

FileDescriptor Service::spool(const Request& request) const {
  Spool upload;
  read_audio(request, upload.sink());
  return std::move(upload.file());
}

FileDescriptor Service::download(const std::string& url, const std::stop_token& stop) const {
  try {
    return fetch(url, stop, {addresses.as_check(), most_audio_bytes});
  } catch (const Error& error) {
    if (stop.stop_requested()) throw Error(ErrorCode::cancelled, "cancelled");
    if (error.code() == ErrorCode::write_failed) throw;
    const std::string message = fmt::format("url: {}", error.what());
    if (error.code() == ErrorCode::limit_exceeded) throw HttpError(413, "too_large", message);
    throw HttpError(400, "remote_content", message);
  }
}

Transcript Service::transcribe(Transcriber& model, const FileDescriptor& audio, TranscribeOptions options,
                               const Caller& caller, Record& record) const {
  record.model = bare_name_of(model);
  options.audio.most_seconds = most_audio_seconds;
  try {
    const auto outcome = std::make_shared<std::promise<Outcome>>();
    std::future<Outcome> awaited = outcome->get_future();
    ::lseek(audio.get(), 0, SEEK_SET);
    const std::stop_callback on_stop(
        caller.stop, model.submit({.file = &audio, .on_decoded = decoding.pacer(record.client, caller.stop)}, options,
                                  {.on_done = [outcome](Outcome done) { outcome->set_value(std::move(done)); }},
                                  {Intake::Way::read_here, caller.is_waiting, std::hash<std::string>()(record.client),
                                   caller.stop}));
    Outcome done = awaited.get();
    if (const Error* error = std::get_if<Error>(&done)) throw Error(*error);
    Transcript transcript = std::get<Transcript>(std::move(done));
    record.audio_seconds = transcript.duration;
    word_warnings_for(caller.reader, transcript);
    return transcript;
  } catch (const Error& error) {
    throw Error(error.code(), "the recording: {}", error.what());
  }
}

void take_section(Fields& fields, Option::Section section, TranscribeOptions& options) {
  for (const Option& option : option_table()) {
    if (option.section != section || !option.set) continue;
    try {
      if (option.argument.empty()) {
        if (fields.take_flag(option.name)) option.set(options, "true");
      } else if (const std::optional<std::string> value = fields.take(option.name)) {
        option.set(options, *value);
      }
    } catch (const Error& error) {
      throw bad_parameter(option.name, error.what());
    }
  }
}

HttpError misplaced_redaction() { return bad_parameter("redact", "give it in the query, not in the body"); }

void take_redaction(Fields& fields, Redaction& redaction) {
  for (const std::string& given : fields.take_all("redact")) {
    const std::string kinds = ascii_lower_case(given);
    try {
      if (kinds != "false") redaction.add(kinds == "true" ? "numbers" : kinds);
    } catch (const Error& error) {
      throw bad_parameter("redact", error.what());
    }
  }
  for (const std::string& name : fields.names_left()) {
    if (ascii_lower_case(name).find("redact") != std::string::npos) {
      throw bad_parameter("redact", "this server redacts only with redact=KIND");
    }
  }
}

}  // namespace voxmill
