#include "server/failures.h"

#include "base/error.h"
#include "server/reply_values.h"

namespace voxmill {
namespace {

int status_of(ErrorCode code) {
  switch (code) {
    case ErrorCode::cancelled:
    case ErrorCode::device_failed:
    case ErrorCode::download_failed:
    case ErrorCode::out_of_memory:
    case ErrorCode::write_failed:
      return 503;
    case ErrorCode::bad_model:
    case ErrorCode::no_device:
    case ErrorCode::internal:
      return 500;
    default:
      return 400;
  }
}

const char* deepgram_code_of(const HttpError& error) {
  if (error.code == "remote_content") return "REMOTE_CONTENT_ERROR";
  if (error.code == "invalid_json") return "INVALID_JSON";
  if (error.code == "invalid_parameter") return "INVALID_QUERY_PARAMETER";
  static const std::map<int, const char*> kCodes = {{401, "INVALID_AUTH"},
                                                    {403, "INSUFFICIENT_PERMISSIONS"},
                                                    {404, "NOT_FOUND"},
                                                    {405, "METHOD_NOT_ALLOWED"},
                                                    {408, "REQUEST_TIMEOUT"},
                                                    {413, "PAYLOAD_TOO_LARGE"},
                                                    {422, "ASR_UNPROCESSABLE_ENTITY"},
                                                    {429, "TOO_MANY_REQUESTS"},
                                                    {500, "INTERNAL_SERVER_ERROR"},
                                                    {503, "SERVICE_UNAVAILABLE"}};
  return kCodes.contains(error.status) ? kCodes.at(error.status) : "Bad Request";
}

}  // namespace

HttpError current_http_error(Reader reader) {
  try {
    throw;
  } catch (const HttpError& error) {
    return error;
  } catch (...) {
    const Error error = current_error();
    const bool is_cancelled = error.code() == ErrorCode::cancelled;
    return {status_of(error.code()), std::string(name_of(error.code())),
            is_cancelled ? "the server is stopping, or the client closed its side of the connection"
                         : worded_for(reader, error.what())};
  }
}

Response deepgram_error(const HttpError& error, const std::string& request_id) {
  nlohmann::json body = {{"err_code", deepgram_code_of(error)}, {"err_msg", error.what()}, {"request_id", request_id}};
  if (error.code == "invalid_json") {
    body.update({{"category", "INVALID_JSON"}, {"message", "Invalid JSON submitted."}, {"details", error.what()}});
  }
  return {error.code == "model_not_found" ? 400 : error.status, json_text(body)};
}

Response openai_error(const HttpError& error) {
  const char* type = error.status >= 500 ? "server_error" : "invalid_request_error";
  const nlohmann::json body = {{"message", error.what()},
                               {"type", error.status == 429 ? "rate_limit_exceeded" : type},
                               {"param", error.parameter.empty() ? nlohmann::json() : nlohmann::json(error.parameter)},
                               {"code", error.code}};
  return {error.status == 422 ? 400 : error.status, json_text({{"error", body}})};
}

}  // namespace voxmill
