#include "hub/http_client.h"

#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <exception>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <stdexcept>

#include "base/ascii.h"
#include "base/error.h"
#include "hub/url.h"

namespace voxmill {
namespace {

constexpr long kConnectSeconds = 15;
constexpr long kMostRedirects = 10;
constexpr long kLongestWaitSeconds = 60;
constexpr long kTrickleBytesPerSecond = 1000;

template <typename Value>
void set(CURL* curl, CURLoption option, Value value) {
  if (const CURLcode code = curl_easy_setopt(curl, option, value); code != CURLE_OK) {
    throw Error(ErrorCode::download_failed, "libcurl refuses option {}: {}", static_cast<int>(option),
                curl_easy_strerror(code));
  }
}

// A libcurl that a package carries knows only where the system that built it keeps them.
const char* system_certificates() {
  for (const char* path : {"/etc/ssl/certs/ca-certificates.crt",                 // Debian, Ubuntu, Arch
                           "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",  // RHEL, Fedora, Amazon Linux
                           "/etc/ssl/ca-bundle.pem",                             // SUSE
                           "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"}) {
    if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored)) return path;
  }
  return nullptr;
}

// Tools disagree on which of these variables comes first, so all are trusted. The library itself reads none.
void trust_named_certificates(CURL* curl) {
  std::string bundle;
  std::string folders = environment_value("SSL_CERT_DIR");
  for (const char* variable : {"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"}) {
    const std::string path = environment_value(variable);
    if (path.empty()) continue;
    if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
      folders += folders.empty() ? path : ":" + path;
      continue;
    }
    std::ifstream file(path, std::ios::binary);
    if (!file) throw Error(ErrorCode::download_failed, "{} names {}, which cannot be read", variable, path);
    bundle.append(std::istreambuf_iterator<char>(file), {}).append("\n");
  }
  curl_blob blob{.data = bundle.data(), .len = bundle.size(), .flags = CURL_BLOB_COPY};
  if (!bundle.empty()) {
    set(curl, CURLOPT_CAINFO_BLOB, &blob);
    set(curl, CURLOPT_PROXY_CAINFO_BLOB, &blob);
  } else if (const char* path = system_certificates(); path != nullptr || !folders.empty()) {
    set(curl, CURLOPT_CAINFO, path);
    set(curl, CURLOPT_PROXY_CAINFO, path);
  }
  if (!folders.empty()) {
    set(curl, CURLOPT_CAPATH, folders.c_str());
    set(curl, CURLOPT_PROXY_CAPATH, folders.c_str());
  }
}

bool is_passing(CURLcode code) {
  constexpr std::array kPassing{CURLE_COULDNT_RESOLVE_HOST, CURLE_COULDNT_RESOLVE_PROXY,
                                CURLE_COULDNT_CONNECT,      CURLE_OPERATION_TIMEDOUT,
                                CURLE_PARTIAL_FILE,         CURLE_GOT_NOTHING,
                                CURLE_SEND_ERROR,           CURLE_RECV_ERROR,
                                CURLE_SSL_CONNECT_ERROR,    CURLE_HTTP2,
                                CURLE_HTTP2_STREAM};
  return std::ranges::find(kPassing, code) != kPassing.end();
}

// One request and its redirects.
struct Exchange {
  CURL* curl = nullptr;
  std::function<bool(const HttpResponse&)> is_enough;
  HttpClient::BodySink sink;
  std::uint64_t from = 0;
  std::uint64_t received = 0;
  HttpResponse response;
  bool stopped = false;
  std::exception_ptr thrown;  // an exception may not pass through libcurl

  bool take_header(std::string_view line) {
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &response.status);
    line = line.substr(0, line.find_last_not_of(" \t\r\n") + 1);
    if (line.empty()) return response.status / 100 != 3 || !is_enough || !is_enough(response);
    if (line.starts_with("HTTP/")) {
      std::erase_if(response.headers, [](const auto& header) { return !header.first.starts_with("x-"); });
    } else if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
      const std::string name = ascii_lower_case(line.substr(0, colon));
      response.headers.emplace(name, line.substr(std::min(line.find_first_not_of(" \t", colon + 1), line.size())));
    }
    return true;
  }

  bool take_body(std::string_view bytes) {
    if (response.status / 100 != 2 || !sink) return false;
    sink((response.status == 206 ? from : 0) + received, bytes);
    received += bytes.size();
    return true;
  }

  template <bool (Exchange::*take)(std::string_view)>
  static std::size_t callback(char* bytes, std::size_t /*one*/, std::size_t count, void* self) {
    auto& exchange = *static_cast<Exchange*>(self);
    try {
      exchange.stopped = !(exchange.*take)({bytes, count});
      return exchange.stopped ? 0 : count;
    } catch (...) {
      exchange.thrown = std::current_exception();
      return 0;
    }
  }

  HttpResponse perform(const std::string& url) {
    std::array<char, CURL_ERROR_SIZE> detail{};
    set(curl, CURLOPT_URL, url.c_str());
    set(curl, CURLOPT_HEADERFUNCTION, callback<&Exchange::take_header>);
    set(curl, CURLOPT_HEADERDATA, this);
    set(curl, CURLOPT_WRITEFUNCTION, callback<&Exchange::take_body>);
    set(curl, CURLOPT_WRITEDATA, this);
    set(curl, CURLOPT_ERRORBUFFER, detail.data());
    const CURLcode code = curl_easy_perform(curl);
    set(curl, CURLOPT_ERRORBUFFER, static_cast<char*>(nullptr));
    if (thrown) std::rethrow_exception(thrown);

    if (code != CURLE_OK && !stopped) {
      response.failure = detail.front() != '\0' ? detail.data() : curl_easy_strerror(code);
      // It may quote the server.
      std::erase_if(response.failure, [](char c) { return c < ' ' || c > '~'; });
      response.may_pass = is_passing(code);
    } else {
      if (stopped && is_enough) response.status = 200;
      response.may_pass = response.status == 408 || response.status == 429 || response.status >= 500;
      curl_off_t seconds = 0;
      curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &seconds);
      response.retry_after_seconds = seconds;
    }
    return response;
  }
};

}  // namespace

std::string HttpResponse::header(const std::string& name) const {
  const auto found = headers.find(name);
  return found != headers.end() ? found->second : "";
}

std::chrono::milliseconds HttpResponse::wait_before_retry(int failures_in_a_row) const {
  const long backoff = 125L << failures_in_a_row;
  return std::chrono::milliseconds(std::max(backoff, 1000 * std::clamp(retry_after_seconds, 0L, kLongestWaitSeconds)));
}

struct HttpClient::Session {
  std::string base_url;
  std::string host;
  std::string token;
  std::stop_token stop;
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers{nullptr, curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl{curl_easy_init(), curl_easy_cleanup};

  AddressCheck may_connect;
  bool was_refused = false;

  void set_headers(const std::string& version, bool sends_json = false) {
    curl_slist* list = sends_json
                           ? curl_slist_append(curl_slist_append(nullptr, "Content-Type: application/json"), "Expect:")
                           : nullptr;
    // libcurl drops this header when a redirect changes the host, the port or the scheme.
    if (!token.empty()) list = curl_slist_append(list, ("Authorization: Bearer " + token).c_str());
    if (!version.empty()) list = curl_slist_append(list, ("If-Range: " + version).c_str());
    headers.reset(list);
    set(curl.get(), CURLOPT_HTTPHEADER, list);
  }

  HttpResponse perform(Exchange exchange, const std::string& path) {
    was_refused = false;
    HttpResponse response = exchange.perform(base_url + path);
    if (!was_refused || response.failure.empty()) return response;
    return {.failure = "it leads to a private address, which this server may not reach"};
  }

  static curl_socket_t open_socket(void* self, curlsocktype /*purpose*/, curl_sockaddr* address) {
    Session& session = *static_cast<Session*>(self);
    if (session.may_connect(address->addr))
      return ::socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
    session.was_refused = true;
    return CURL_SOCKET_BAD;
  }

  static int is_stopped(void* self, curl_off_t /*total*/, curl_off_t /*done*/, curl_off_t /*total_up*/,
                        curl_off_t /*done_up*/) {
    return static_cast<Session*>(self)->stop.stop_requested() ? 1 : 0;
  }
};

HttpClient::HttpClient(const std::string& base_url, const std::string& token, long stall_seconds, std::stop_token stop)
    : session_(std::make_unique<Session>()) {
  const std::string scheme = scheme_in_url(base_url);
  if (scheme != "http" && scheme != "https") throw std::invalid_argument("not an HTTP or HTTPS address");
  session_->base_url = base_url.substr(0, base_url.find_last_not_of('/') + 1);
  session_->host = host_in_url(base_url);
  session_->token = token;
  session_->stop = std::move(stop);

  CURL* curl = session_->curl.get();
  if (curl == nullptr) throw Error(ErrorCode::download_failed, "libcurl cannot start");
  set(curl, CURLOPT_USERAGENT, "voxmill/" VOXMILL_VERSION);
  set(curl, CURLOPT_ACCEPT_ENCODING, "identity");
  set(curl, CURLOPT_PATH_AS_IS, 1L);  // a signature covers the path as it is written
  set(curl, CURLOPT_FOLLOWLOCATION, 1L);
  set(curl, CURLOPT_MAXREDIRS, kMostRedirects);
  set(curl, CURLOPT_REDIR_PROTOCOLS_STR, scheme == "https" ? "https" : "http,https");
  set(curl, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  set(curl, CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  set(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  set(curl, CURLOPT_LOW_SPEED_TIME, stall_seconds);
  set(curl, CURLOPT_BUFFERSIZE, 1L << 18);
  set(curl, CURLOPT_NOSIGNAL, 1L);
  set(curl, CURLOPT_NOPROGRESS, 0L);
  set(curl, CURLOPT_XFERINFOFUNCTION, Session::is_stopped);
  set(curl, CURLOPT_XFERINFODATA, session_.get());
  trust_named_certificates(curl);
  // libcurl reads every proxy variable but this one, which the Hub's own client does read.
  const std::string proxy = environment_value("HTTP_PROXY");
  if (scheme == "http" && !proxy.empty() && environment_value("http_proxy").empty()) {
    set(curl, CURLOPT_PROXY, proxy.c_str());
  }
}

HttpClient::~HttpClient() = default;

const std::string& HttpClient::host() const { return session_->host; }

void HttpClient::confine(AddressCheck may_connect) {
  CURL* curl = session_->curl.get();
  session_->may_connect = std::move(may_connect);
  set(curl, CURLOPT_PROXY, "");
  set(curl, CURLOPT_OPENSOCKETFUNCTION, Session::open_socket);
  set(curl, CURLOPT_OPENSOCKETDATA, session_.get());
  set(curl, CURLOPT_LOW_SPEED_LIMIT, kTrickleBytesPerSecond);
}

HttpResponse HttpClient::send_json(const std::string& method, const std::string& path, const std::string& json) {
  CURL* curl = session_->curl.get();
  session_->set_headers("", true);
  set(curl, CURLOPT_FOLLOWLOCATION, 0L);
  set(curl, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(json.size()));
  set(curl, CURLOPT_POSTFIELDS, json.c_str());
  set(curl, CURLOPT_CUSTOMREQUEST, method.c_str());
  return session_->perform({.curl = curl}, path);
}

HttpResponse HttpClient::head(const std::string& path, const std::function<bool(const HttpResponse&)>& is_enough) {
  CURL* curl = session_->curl.get();
  session_->set_headers("");
  set(curl, CURLOPT_NOBODY, 1L);
  set(curl, CURLOPT_RANGE, static_cast<const char*>(nullptr));
  return session_->perform({.curl = curl, .is_enough = is_enough}, path);
}

HttpResponse HttpClient::get(const std::string& path, std::uint64_t from, const BodySink& sink,
                             const std::string& version) {
  CURL* curl = session_->curl.get();
  session_->set_headers(from > 0 ? version : "");
  set(curl, CURLOPT_HTTPGET, 1L);
  const std::string range = fmt::format("{}-", from);
  set(curl, CURLOPT_RANGE, from > 0 ? range.c_str() : nullptr);
  return session_->perform({.curl = curl, .sink = sink, .from = from}, path);
}

}  // namespace voxmill
