// Redacts texts with no audio. Each line of standard input is a JSON list of turns, and gets a JSON list of its words.

#include <future>
#include <iostream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "text/redaction/redaction.h"
#include "transcriber/side_models.h"

namespace voxmill {
namespace {

std::vector<Word> words_in(const nlohmann::json& turns) {
  std::vector<Word> words;
  double time = 0;
  for (const nlohmann::json& turn : turns) {
    std::istringstream stream(turn.get<std::string>());
    for (std::string text; stream >> text; time += 0.25) words.push_back({text, time, time + 0.25});
    time += 0.75;
  }
  return words;
}

void redact_lines(const Redaction& wanted) {
  SideModels models({}, nullptr);
  for (std::string line; std::getline(std::cin, line);) {
    const std::vector<Word> words = words_in(nlohmann::json::parse(line));
    const auto hints = std::make_shared<std::promise<NameLabeller::Hints>>();
    models.names({}, {}).label(words, [hints](NameLabeller::Hints found) { hints->set_value(std::move(found)); });
    nlohmann::json result = nlohmann::json::array();
    for (const Word& word : redacted(words, wanted, {}, std::get<0>(hints->get_future().get())))
      result.push_back({{"word", word.text}, {"is_masked", word.is_masked}});
    std::cout << result << '\n';
  }
}

}  // namespace
}  // namespace voxmill

int main(int count, char** arguments) {
  try {
    if (count < 2) throw std::invalid_argument("Usage: redact_text KINDS [--only-mark]");
    voxmill::Redaction wanted(arguments[1]);
    wanted.only_marks = count > 2;
    voxmill::redact_lines(wanted);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
