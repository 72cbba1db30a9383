#include "server/service.h"

#include "base/atomic_file.h"
#include "base/unnamed_file.h"
#include "hub/fetch.h"

namespace voxmill {

Spool::Spool() : name_(in_temporary_folder("the upload")), file_(unnamed_file(name_)) {}

BodySink Spool::sink() const {
  return [this](std::string_view bytes) { write_all(file_.get(), bytes, name_); };
}

FileDescriptor Service::spool(const Request& request) const {
  Spool upload;
  request.read_body(most_audio_bytes, upload.sink());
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

Transcript transcribe_and_record(Transcriber& model, const FileDescriptor& audio, const Wishes& wishes, Urgency urgency,
                                 const std::stop_token& stop, Record& record) {
  record.model = bare_name_of(model);
  try {
    Transcript transcript = model.transcribe(audio, wishes, urgency, stop);
    record.audio_seconds = transcript.duration;
    return transcript;
  } catch (const Error& error) {
    throw Error(error.code(), "the recording: {}", error.what());
  }
}

}  // namespace voxmill
