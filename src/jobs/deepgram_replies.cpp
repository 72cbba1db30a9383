#include <algorithm>
#include <cerrno>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>

#include "jobs/eval_rows.h"
#include "jobs/input.h"
#include "jobs/paths.h"
#include "text/unicode.h"

namespace voxmill {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr std::uintmax_t kMaxReplyBytes = std::uintmax_t{256} << 20;

const json& best_of(const json& channel) { return channel.at("alternatives").at(0); }

// The words of all channels in the order in which they were said, as in a transcript of the mix.
std::string interleaved_text(const json& channels) {
  std::multimap<double, std::string> words;
  for (const json& channel : channels) {
    for (const json& word : best_of(channel).at("words")) {
      const char* key = word.contains("punctuated_word") ? "punctuated_word" : "word";
      words.emplace(word.at("start").get<double>(), word.at(key).get<std::string>());
    }
  }
  std::string text;
  for (const auto& [start, word] : words) text.append(word).append(" ");
  return text;
}

// None for a reply that reports a failure.
std::optional<std::string> read_reply(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw path_error(errno);
  if (std::error_code ignored; fs::file_size(path, ignored) > kMaxReplyBytes) {
    throw Error(ErrorCode::limit_exceeded, "the reply is over {} MiB", kMaxReplyBytes >> 20);
  }
  try {
    const json reply = json::parse(file);
    if (reply.contains("err_code") || reply.contains("category")) return std::nullopt;
    const json& channels = reply.at("results").at("channels");
    return channels.size() > 1 ? interleaved_text(channels)
                               : best_of(channels.at(0)).at("transcript").get<std::string>();
  } catch (const json::parse_error& error) {
    throw Error(ErrorCode::unreadable, "not JSON in UTF-8 (see byte {}); save the reply's body as it came", error.byte);
  } catch (const json::exception&) {
    throw Error(ErrorCode::unreadable,
                "not a Deepgram reply, whose results.channels[].alternatives[0] has the transcript and words; give "
                "other engines' output as one file of JSON lines");
  }
}

// By their paths below the folder, without the extension.
std::map<std::string, fs::path> list_replies(const fs::path& folder) {
  std::map<std::string, fs::path> replies;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error); !error && entry != end(entry); entry.increment(error)) {
    const fs::path& path = entry->path();
    std::error_code ignored;
    if (lower_case_extension(path) == ".json" && entry->is_regular_file(ignored) &&
        !path.filename().native().starts_with("._")) {
      replies.emplace(compose(path.lexically_relative(folder).replace_extension().native()), path);
    }
  }
  if (error) throw naming({.label = folder}, path_error(error.value()));
  return replies;
}

// The row's output name, and then the names that people give a reply by hand.
std::vector<std::string> names_for(const Input& input) {
  if (input.output_name.empty()) return {};
  std::vector<fs::path> paths = {confine(input.output_name)};
  if (!is_excerpt(input)) {
    const fs::path audio = confine(*input.origin.audio_filepath);
    paths.insert(paths.end(), {audio, fs::path(audio).replace_extension(), audio.filename(), audio.stem()});
  }
  std::vector<std::string> names;
  for (const fs::path& path : paths) {
    std::string name = compose(path.native());
    if (std::ranges::count(names, name) == 0) names.push_back(std::move(name));
  }
  return names;
}

}  // namespace

JoinOutcome join_deepgram_replies(const fs::path& folder, std::vector<EvalRow>& rows) {
  std::map<std::string, fs::path> replies = list_replies(folder);
  std::map<std::string, std::size_t> claims;
  for (const EvalRow& row : rows) {
    for (const std::string& name : names_for(row.input)) ++claims[name];
  }
  JoinOutcome outcome;
  for (EvalRow& row : rows) {
    const std::vector<std::string> names = names_for(row.input);
    // A looser name that would fit two rows is given to neither.
    const auto name = std::ranges::find_if(names, [&](const std::string& candidate) {
      return replies.contains(candidate) && (candidate == names.front() || claims[candidate] == 1);
    });
    if (name == names.end()) continue;
    const fs::path path = replies.extract(*name).mapped();
    try {
      row.hypothesis = read_reply(path);
    } catch (const Error& error) {
      outcome.errors.push_back(naming({.label = path}, error));
    }
  }
  outcome.unmatched = replies.size();
  return outcome;
}

}  // namespace voxmill
