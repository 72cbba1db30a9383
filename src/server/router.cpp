#include "server/router.h"

#include <algorithm>

#include "hub/url.h"
#include "server/deepgram/listen.h"
#include "server/failures.h"
#include "server/openai/audio_routes.h"
#include "server/page/page.h"
#include "server/reply_values.h"
#include "server/served_models.h"

namespace voxmill {
namespace {

constexpr std::string_view kIdMark = "{id}";

bool matches_path(std::string_view pattern, std::string_view path) {
  if (!pattern.ends_with(kIdMark)) return path == pattern || path == std::string(pattern) + '/';
  pattern.remove_suffix(kIdMark.size());
  return path.starts_with(pattern) && path.size() > pattern.size();
}

// What follows /v1/KIND/.
std::string id_in(const Request& request) {
  return percent_decoded(request.path.substr(request.path.find('/', 4) + 1));
}

// The two APIs share /v1/models, where Deepgram's clients are known by their scheme.
bool speaks_openai(const Request& request) {
  return request.path.starts_with("/v1/audio/") ||
         (request.path.starts_with("/v1/models") && !request.header("authorization").starts_with("Token"));
}

HttpError no_such_job() {
  return {404, "not_found", "there is no such job here; it may have expired or been cancelled"};
}

Reader reader_of(const Request& request) {
  return speaks_openai(request) ? Reader::openai : request.path.starts_with("/page/") ? Reader::page : Reader::deepgram;
}

}  // namespace

Router::Router(Service& service, JobStore& store, JobRunner& jobs, const Access& access, RouterOptions options)
    : service_(service),
      store_(store),
      jobs_(jobs),
      access_(access),
      options_(std::move(options)),
      active_(options_.most_requests) {
  add_api_routes();
  add_operator_routes();
}

void Router::add_api_routes() {
  const auto audio = [this](AudioTask task) {
    return
        [this, task](const Request& request, Record& record) { return answer_audio(service_, task, request, record); };
  };
  routes_ = {
      {"POST", "/v1/listen", Guard::audio,
       [this](const Request& request, Record& record) {
         return answer_listen(service_, jobs_, request, request.query, record);
       }},
      {"POST", "/v1/audio/transcriptions", Guard::audio, audio(AudioTask::transcribe)},
      {"POST", "/v1/audio/translations", Guard::audio, audio(AudioTask::translate)},
      {"POST", "/invocations", Guard::audio,
       [this](const Request& request, Record& record) { return invoke(request, record); }},
      {"POST", "/page/transcribe", Guard::audio,
       [this](const Request& request, Record& record) { return answer_page(service_, request, record); }},
      {"GET", "/v1/models", Guard::key, [this](const Request&, Record&) { return list_models(service_.models); }},
      {"GET", "/v1/models/{id}", Guard::key,
       [this](const Request& request, Record&) { return describe_model(service_.models, id_in(request)); }},
      {"GET", "/v1/jobs/{id}", Guard::key,
       [this](const Request& request, Record&) { return poll_job(id_in(request)); }},
      {"DELETE", "/v1/jobs/{id}", Guard::key,
       [this](const Request& request, Record&) { return cancel_job(id_in(request)); }}};
  for (const char* path : {"/", "/page/page.css", "/page/page.js", "/page/names.js"}) {
    routes_.push_back({"GET", path, Guard::open, [path](const Request&, Record&) { return page_file(path); }});
  }
}

void Router::add_operator_routes() {
  const auto add = [&](const char* path, Guard guard, auto answer) {
    routes_.push_back({"GET", path, guard, [answer](const Request&, Record&) -> Response { return answer(); }});
  };
  const auto health = [this] { return service_.monitor.is_healthy() ? 200 : 503; };
  add("/ping", Guard::open, [health] { return Response{health(), "", "text/plain"}; });
  add("/execution-parameters", Guard::open, [this] { return execution_parameters(); });
  add("/v1/status", Guard::open, [this] { return status(); });
  add("/v1/status/engine", Guard::open, [health] {
    return Response{health(),
                    json_text({{"engine_connection_status", health() == 200 ? "Connected" : "Disconnected"}})};
  });
  add("/metrics", Guard::key, [this] {
    // In the order that a job passes them, so that none is missed.
    const Backlog backlog{active_.taken(), store_.count_waiting(), store_.count_undelivered()};
    return Response{200, service_.monitor.metrics(service_.models, backlog),
                    "text/plain; version=0.0.4; charset=utf-8"};
  });
}

Response Router::answer(const Request& request) {
  Record record{.id = random_uuid(), .route = "other"};
  Response response;
  try {
    response = dispatch(request, record);
  } catch (...) {
    const HttpError error = current_http_error(reader_of(request));
    record.error = error.code;
    response = speaks_openai(request) ? openai_error(error) : deepgram_error(error, record.id);
  }
  if (response.status == 429 || response.status == 503) response.headers["Retry-After"] = "2";
  if (response.status == 401) response.headers["WWW-Authenticate"] = "Bearer";
  response.headers.insert({{"x-request-id", record.id},
                           {"dg-request-id", record.id},
                           {"Cache-Control", "no-store"},
                           {"X-Content-Type-Options", "nosniff"}});
  response.client = record.client;
  record.status = response.status;
  service_.monitor.note(record);
  return response;
}

const Router::Route& Router::find_route(const Request& request) const {
  const std::string method = request.method == "HEAD" ? "GET" : request.method;
  const Route* other = nullptr;
  for (const Route& route : routes_) {
    if (!matches_path(route.path, request.path)) continue;
    if (route.method == method) return route;
    if (other == nullptr) other = &route;
  }
  if (other == nullptr) throw HttpError(404, "not_found", "there is no such route");
  const bool wants_live = !request.header("upgrade").empty();
  throw HttpError(405, "wrong_method",
                  wants_live ? "this server has no live streaming" : "this route takes " + other->method);
}

Response Router::dispatch(const Request& request, Record& record) {
  if (request.fault) throw HttpError(*request.fault);
  const Route& route = find_route(request);
  record.route = route.method + ' ' + route.path;
  if (route.guard != Guard::open) record.client = access_.admit(request);
  if (route.guard != Guard::audio) return route.answer(request, record);
  const FairShare::Place place = active_.take(record.client);
  if (!place) throw HttpError(429, "overloaded", "too many requests are under way; try again");
  return route.answer(request, record);
}

// SageMaker forwards no query, so Deepgram's clients put the route and its query in a header.
Response Router::invoke(const Request& request, Record& record) {
  if (!request.query.empty()) {
    throw HttpError(400, "bad_request", "give the options as v1/listen?OPTIONS in X-Amzn-SageMaker-Custom-Attributes");
  }
  std::string target = request.header("x-amzn-sagemaker-custom-attributes");
  if (target.empty()) target = "v1/listen?" + options_.invocation_query;
  if (target.starts_with('/')) target.erase(0, 1);
  const std::string path = target.substr(0, target.find('?'));
  if (path != "v1/listen") throw HttpError(404, "not_found", "the custom attributes must be v1/listen?OPTIONS");
  return answer_listen(service_, jobs_, request, target.substr(std::min(path.size() + 1, target.size())), record);
}

// SageMaker holds the product of the two numbers to 100. One recording keeps every replica busy, and a second covers
// the time between requests.
Response Router::execution_parameters() const {
  const int transforms = std::min(2, options_.most_requests);
  const std::uint64_t megabytes = std::min<std::uint64_t>(100 / transforms, service_.most_audio_bytes >> 20);
  return {.body = json_text({{"MaxConcurrentTransforms", transforms},
                             {"BatchStrategy", "SINGLE_RECORD"},
                             {"MaxPayloadInMB", megabytes}})};
}

Response Router::status() const {
  return {.body = json_text({{"system_health", service_.monitor.is_healthy() ? "Healthy" : "Critical"},
                             {"active_batch_requests", active_.taken()},
                             {"active_stream_requests", 0},
                             {"active_listen_v2_stream_requests", 0}})};
}

Response Router::poll_job(const std::string& id) {
  const std::optional<JobState> job = store_.find(id);
  if (!job) throw no_such_job();
  return {.body =
              fmt::format(R"({{"request_id":"{}","status":"{}","delivery":"{}","delivery_attempts":{},"result":{}}})",
                          id, job->status, job->delivery, job->tries, job->result.empty() ? "null" : job->result)};
}

Response Router::cancel_job(const std::string& id) {
  if (!jobs_.cancel(id)) throw no_such_job();
  return {.body = json_text({{"request_id", id}, {"status", "cancelled"}})};
}

}  // namespace voxmill
