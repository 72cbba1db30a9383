#include "hub/hub_client.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <stdexcept>
#include <thread>

#include "base/ascii.h"
#include "base/error.h"
#include "hub/hugging_face_home.h"
#include "nemo/import.h"

namespace voxmill {
namespace {

constexpr std::size_t kLongestPart = 96;      // the Hub's own limit
constexpr std::size_t kLongestRevision = 80;  // escaped, it still fits a file name

bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

bool is_plain(std::string_view text, std::size_t longest, std::string_view punctuation) {
  const auto allowed = [&](char c) { return is_word_character(c) || punctuation.find(c) != std::string_view::npos; };
  return !text.empty() && text.size() <= longest && is_word_character(text.front()) && is_word_character(text.back()) &&
         text.find("..") == std::string_view::npos && std::ranges::all_of(text, allowed);
}

// Tries in a row that bring nothing. With no network, the first request should fail soon.
constexpr int kTriesToFind = 3;
constexpr int kTriesToDownload = 6;
constexpr std::uint64_t kStallSeconds = 30;
constexpr std::uint64_t kLongestLimitSeconds = 600;  // the Hub's window is 300
constexpr std::uint64_t kStartBytes = 8 << 20;       // of a .nemo file, which has its tokenizer and its settings there
constexpr std::uint64_t kSlowToCheckBytes = 100'000'000;

std::optional<std::uint64_t> number_in(std::string_view text) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

// Such as: RateLimit: "resolvers";r=0;t=55
std::optional<std::uint64_t> seconds_until_limit_ends(const HttpResponse& response) {
  if (response.status != 429) return std::nullopt;
  std::string limit = response.header("ratelimit");
  std::erase(limit, ' ');
  const std::size_t at = limit.find(";t=");
  if (at != std::string::npos) return number_in(limit.substr(at + 3, limit.find_first_of(";,", at + 1) - at - 3));
  return response.retry_after_seconds > 0 ? std::optional(response.retry_after_seconds) : std::nullopt;
}

HttpClient connect(const std::string& label) {
  if (is_hub_offline()) {
    throw Error(ErrorCode::download_failed,
                "{} is not in the cache, and HF_HUB_OFFLINE forbids a download; unset it, or name a local model",
                label);
  }
  const std::string token = hub_token();
  if (std::ranges::any_of(token, [](char c) { return c <= ' ' || c > '~'; })) {
    throw Error(ErrorCode::usage, "HF_TOKEN holds a space or a character that no token has; copy it again");
  }
  const std::string endpoint = environment_value("HF_ENDPOINT");
  const std::uint64_t stall = number_in(environment_value("HF_HUB_DOWNLOAD_TIMEOUT")).value_or(kStallSeconds);
  try {
    return {endpoint.empty() ? "https://huggingface.co" : endpoint, token,
            static_cast<long>(std::clamp<std::uint64_t>(stall, 1, 3600))};
  } catch (const std::invalid_argument&) {
    throw Error(ErrorCode::usage, "HF_ENDPOINT is not an address that starts with https:// or http://");
  }
}

// The Hub describes a large file in the redirect to its storage, whose own ETag is no hash of it.
bool describes_linked_file(const HttpResponse& response) {
  return response.headers.contains("x-linked-etag") && response.headers.contains("x-linked-size");
}

}  // namespace

std::optional<HubName> HubName::parse(std::string_view text) {
  const std::size_t at = text.find('@');
  const std::string_view name = text.substr(0, at);
  const std::size_t slash = name.find('/');
  if (slash == std::string_view::npos || !is_plain(name.substr(0, slash), kLongestPart, "-.") ||
      !is_plain(name.substr(slash + 1), kLongestPart, "-.")) {
    return std::nullopt;
  }
  if (at == std::string_view::npos) return HubName{.name = std::string(name)};
  const std::string_view revision = text.substr(at + 1);
  if (!is_plain(revision, kLongestRevision, "-./")) return std::nullopt;
  return HubName{.name = std::string(name), .revision = std::string(revision)};
}

std::string HubName::revision_segment() const {
  if (revision.empty()) return "main";
  std::string segment;
  for (const char c : revision) segment += c == '/' ? std::string("%2F") : std::string(1, c);
  return segment;
}

std::string revision_in_segment(std::string segment) {
  for (std::size_t at = 0; (at = segment.find("%2F", at)) != std::string::npos;) segment.replace(at, 3, 1, '/');
  return segment;
}

bool is_hex(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

bool is_commit(std::string_view text) { return text.size() == 40 && is_hex(text); }

HubClient::HubClient(HubName model, StepObserver observer)
    : label_(model.revision.empty() ? model.name : model.name + "@" + model.revision),
      model_(std::move(model)),
      observer_(std::move(observer)),
      has_token_(!hub_token().empty()),
      http_(connect(label_)) {}

std::string HubClient::path_of(const std::string& name) const {
  return fmt::format("/{}/resolve/{}/{}", model_.name, model_.revision_segment(), name);
}

std::optional<HubFile> HubClient::find(const std::string& name) { return look_up(name, has_found_file_); }

std::optional<HubFile> HubClient::find_first(const std::string& name, const std::string& other) {
  const std::optional<HubFile> file = look_up(name, true);
  return file ? file : find(other);
}

std::optional<HubFile> HubClient::look_up(const std::string& name, bool is_sure_of_model) {
  for (int failures = 1;; ++failures) {
    const HttpResponse response = http_.head(path_of(name), describes_linked_file);
    if (response.succeeded()) {
      HubFile file = describe(name, response);
      pin(file.commit);
      has_found_file_ = true;
      return file;
    }
    // A mirror may not say what it lacks. Once one file has been found, it is not the model.
    const std::string cause = response.header("x-error-code");
    if (response.status == 404 && (cause == "EntryNotFound" || (cause.empty() && is_sure_of_model)))
      return std::nullopt;
    if (!response.may_pass || failures == kTriesToFind) fail(response);
    wait_before_retry(response, failures);
  }
}

HubFile HubClient::require(const std::string& name) {
  if (std::optional<HubFile> file = find(name)) return *file;
  throw lacks(name);
}

Error HubClient::lacks(const std::string& name) const {
  return {ErrorCode::bad_model,
          "{} has no {}; voxmill needs a checkpoint in the layout of transformers, or {}. For a .nemo file of another "
          "name, download it and give its path",
          label_, name, model_.nemo_archive()};
}

HubFile HubClient::describe(const std::string& name, const HttpResponse& response) const {
  const auto linked_or = [&](const std::string& linked, const std::string& plain) {
    return response.header(response.headers.contains(linked) ? linked : plain);
  };
  const auto invalid = [&](std::string_view what) {
    return Error(ErrorCode::download_failed, "cannot download {}: {} gives no valid {} for {}; check HF_ENDPOINT",
                 label_, http_.host(), what, name);
  };
  const std::string commit = response.header("x-repo-commit");
  if (!is_commit(commit) || (is_commit(model_.revision) && commit != model_.revision)) throw invalid("commit");

  const std::optional<std::uint64_t> size = number_in(linked_or("x-linked-size", "content-length"));
  if (!size) throw invalid("size");

  std::string hash = linked_or("x-linked-etag", "etag");
  if (hash.starts_with("W/")) hash.erase(0, 2);
  std::erase(hash, '"');
  if (!is_hex(hash) || (hash.size() != 40 && hash.size() != 64)) throw invalid("hash");
  return {name, commit, *size, hash.size() == 40 ? HashKind::git_blob : HashKind::sha256, hash};
}

void HubClient::download(const HubFile& file, const std::filesystem::path& folder) {
  PartialFile partial(folder / file.name);
  const std::string checking = "checking " + file.name;
  const auto on_progress = [&](std::uint64_t done) {
    if (file.size >= kSlowToCheckBytes) report(checking, done, file.size);
  };
  for (;;) {
    // What an earlier run left may be the wrong part, so it earns one fresh start.
    const bool is_resumed = partial.size() > 0;
    const bool fits = partial.size() <= file.size && receive(file, partial);
    if (fits && hash_file(partial.path(), file.hash_kind, on_progress) == file.hash) {
      return partial.commit();
    }
    partial.clear();
    if (!is_resumed) {
      throw Error(ErrorCode::download_failed,
                  "cannot download {}: {} from {} does not match its hash and was discarded; try again, and check any "
                  "proxy or mirror",
                  label_, file.name, http_.host());
    }
  }
}

// Fills `partial` to the file's size. Returns false if the server sends more than that.
bool HubClient::receive(const HubFile& file, PartialFile& partial) {
  struct TooLong {};
  const std::string step = "downloading " + file.name;
  bool is_start_checked = false;
  const auto keep = [&](std::uint64_t position, std::string_view bytes) {
    if (position + bytes.size() > file.size) throw TooLong{};
    if (position != partial.size()) partial.clear();
    partial.append(bytes);
    if (!is_start_checked && partial.size() >= kStartBytes && nemo::has_archive_name(file.name)) {
      nemo::check_start_of_archive(partial.path());
      is_start_checked = true;
    }
    report(step, partial.size(), file.size);
  };

  partial.check_room(file.size);
  if (partial.size() < file.size) report(step, partial.size(), file.size);
  std::uint64_t furthest = partial.size();
  for (int failures = 0; partial.size() < file.size;) {
    HttpResponse response;
    try {
      response = http_.get(path_of(file.name), partial.size(), keep);
    } catch (const TooLong&) {
      return false;
    }
    if (partial.size() == file.size) break;
    if (response.succeeded()) response = {.failure = "the file stops short", .may_pass = true};
    failures = partial.size() > furthest ? 0 : failures + 1;
    furthest = std::max(furthest, partial.size());
    if (!response.may_pass || failures == kTriesToDownload) fail(response, "; the next run resumes the download");
    wait_before_retry(response, failures);
  }
  return true;
}

void HubClient::report(const std::string& step, std::uint64_t done, std::uint64_t total) const {
  if (observer_) observer_({.step = step, .done_bytes = done, .total_bytes = total});
}

void HubClient::wait_before_retry(const HttpResponse& response, int failures) const {
  const std::optional<std::uint64_t> seconds = seconds_until_limit_ends(response);
  if (!seconds) return std::this_thread::sleep_for(response.wait_before_retry(failures));
  if (*seconds > kLongestLimitSeconds) fail(response);
  const std::string step = fmt::format("waiting {} s for the Hub's rate limit to end", *seconds + 1);
  // The observer may cancel.
  for (std::uint64_t waited = 0; waited <= *seconds; ++waited) {
    report(step, 0, 0);
    std::this_thread::sleep_for(std::chrono::seconds(1));
  }
}

void HubClient::fail(const HttpResponse& response, std::string_view advice) const {
  const std::string& host = http_.host();
  if (!response.failure.empty()) {
    throw Error(ErrorCode::download_failed,
                "cannot download {} from {}: {}; check the network and the proxy and certificate variables{}", label_,
                host, response.failure, advice);
  }
  const std::string cause = response.header("x-error-code");
  std::string_view meaning = response.may_pass ? "the server is busy or failing; try again later" : "check HF_ENDPOINT";
  if (cause == "GatedRepo") {
    meaning = "the model is gated; accept its terms on its Hub page, and set HF_TOKEN to a token of that account";
  } else if (cause == "RevisionNotFound") {
    meaning = "the model has no such revision";
  } else if (response.status == 401 || response.status == 403) {
    // The Hub answers so for a model that does not exist, too.
    meaning = has_token_ ? "check the name, and that HF_TOKEN is valid and may read this model"
                         : "check the name, and set HF_TOKEN if the model is private";
  } else if (response.status == 404) {
    meaning = "there is no such model or revision; check the name";
  } else if (response.status == 429) {
    meaning = has_token_ ? "this token has made too many requests; try again in five minutes"
                         : "this address has made too many requests; set HF_TOKEN, which has a higher limit";
  } else if (response.status == 407) {
    meaning = "the proxy wants a user name and password";
  }
  throw Error(ErrorCode::download_failed, "cannot download {}: {} answers HTTP {}; {}{}", label_, host, response.status,
              meaning, advice);
}

}  // namespace voxmill
