#include <sstream>

#include "lab/batch_check.h"
#include "models/token_classifier.h"

namespace voxmill {
namespace {

Recognized labels_of(const TokenClassifier& classifier, Executor& executor, const std::string& text) {
  TextChunk chunk = classifier.chunks_of(text).front();
  classifier.classify(std::array{&chunk}, executor);
  Recognized result;
  for (const TextToken& token : chunk) {
    result.tokens.push_back(token.label);
    result.words.push_back(
        {text.substr(token.begin, token.end - token.begin) + '/' + classifier.labels()[token.label]});
  }
  return result;
}

// As many lines as one pass takes.
BatchCheck check_lines(const TokenClassifier& classifier, Executor& executor, const std::string& text) {
  const BatchLimits limits = classifier.limits();
  std::vector<TextChunk> lines;
  std::istringstream stream(text);
  std::ptrdiff_t rows = 0;
  for (std::string line; std::getline(stream, line) && std::ssize(lines) < limits.chunks;) {
    TextChunk chunk = classifier.chunks_of(line).front();
    if ((rows += std::ssize(chunk)) <= limits.pass_rows) lines.push_back(std::move(chunk));
  }
  std::vector<TextChunk*> pass;
  pass.reserve(lines.size());
  for (TextChunk& line : lines) pass.push_back(&line);
  classifier.classify(pass, executor);
  BatchCheck check{static_cast<int>(lines.size()), static_cast<int>(lines.size())};
  for (const TextChunk& line : lines) {
    TextChunk alone = line;
    classifier.classify(std::array{&alone}, executor);
    if (alone != line) ++check.differing;
  }
  return check;
}

}  // namespace

Probe text_probe(const std::string& text) {
  return {[text](const Network& network, Executor& executor) {
            return labels_of(network.as<TokenClassifier>(), executor, text);
          },
          [text](const Network& network, Executor& executor) {
            return std::vector{check_lines(network.as<TokenClassifier>(), executor, text)};
          }};
}

}  // namespace voxmill
