#include "models/languages.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace voxmill {
namespace {

struct Language {
  std::string_view code, name;
};

// The codes are Whisper's, which are ISO 639's but for Javanese.
constexpr Language kLanguages[] = {{"af", "Afrikaans"},      {"am", "Amharic"},     {"ar", "Arabic"},
                                   {"as", "Assamese"},       {"az", "Azerbaijani"}, {"ba", "Bashkir"},
                                   {"be", "Belarusian"},     {"bg", "Bulgarian"},   {"bn", "Bengali"},
                                   {"bo", "Tibetan"},        {"br", "Breton"},      {"bs", "Bosnian"},
                                   {"ca", "Catalan"},        {"cs", "Czech"},       {"cy", "Welsh"},
                                   {"da", "Danish"},         {"de", "German"},      {"el", "Greek"},
                                   {"en", "English"},        {"es", "Spanish"},     {"et", "Estonian"},
                                   {"eu", "Basque"},         {"fa", "Persian"},     {"fi", "Finnish"},
                                   {"fo", "Faroese"},        {"fr", "French"},      {"gl", "Galician"},
                                   {"gu", "Gujarati"},       {"ha", "Hausa"},       {"haw", "Hawaiian"},
                                   {"he", "Hebrew"},         {"hi", "Hindi"},       {"hr", "Croatian"},
                                   {"ht", "Haitian Creole"}, {"hu", "Hungarian"},   {"hy", "Armenian"},
                                   {"id", "Indonesian"},     {"is", "Icelandic"},   {"it", "Italian"},
                                   {"ja", "Japanese"},       {"jw", "Javanese"},    {"ka", "Georgian"},
                                   {"kk", "Kazakh"},         {"km", "Khmer"},       {"kn", "Kannada"},
                                   {"ko", "Korean"},         {"la", "Latin"},       {"lb", "Luxembourgish"},
                                   {"ln", "Lingala"},        {"lo", "Lao"},         {"lt", "Lithuanian"},
                                   {"lv", "Latvian"},        {"mg", "Malagasy"},    {"mi", "Maori"},
                                   {"mk", "Macedonian"},     {"ml", "Malayalam"},   {"mn", "Mongolian"},
                                   {"mr", "Marathi"},        {"ms", "Malay"},       {"mt", "Maltese"},
                                   {"my", "Burmese"},        {"ne", "Nepali"},      {"nl", "Dutch"},
                                   {"nn", "Nynorsk"},        {"no", "Norwegian"},   {"oc", "Occitan"},
                                   {"pa", "Punjabi"},        {"pl", "Polish"},      {"ps", "Pashto"},
                                   {"pt", "Portuguese"},     {"ro", "Romanian"},    {"ru", "Russian"},
                                   {"sa", "Sanskrit"},       {"sd", "Sindhi"},      {"si", "Sinhala"},
                                   {"sk", "Slovak"},         {"sl", "Slovenian"},   {"sn", "Shona"},
                                   {"so", "Somali"},         {"sq", "Albanian"},    {"sr", "Serbian"},
                                   {"su", "Sundanese"},      {"sv", "Swedish"},     {"sw", "Swahili"},
                                   {"ta", "Tamil"},          {"te", "Telugu"},      {"tg", "Tajik"},
                                   {"th", "Thai"},           {"tk", "Turkmen"},     {"tl", "Tagalog"},
                                   {"tr", "Turkish"},        {"tt", "Tatar"},       {"uk", "Ukrainian"},
                                   {"ur", "Urdu"},           {"uz", "Uzbek"},       {"vi", "Vietnamese"},
                                   {"yi", "Yiddish"},        {"yo", "Yoruba"},      {"yue", "Cantonese"},
                                   {"zh", "Chinese"}};

constexpr Language kOtherSpellings[] = {{"he", "iw"}, {"jw", "jv"}, {"no", "nb"}, {"tl", "fil"}, {"zh", "Mandarin"}};

bool same_but_for_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
}

}  // namespace

std::optional<std::string> language_code(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(' ')));
  text = text.substr(0, text.find_first_of("-_"));
  text = text.substr(0, text.find_last_not_of(' ') + 1);
  for (const auto& [code, name] : kLanguages) {
    if (same_but_for_case(text, code) || same_but_for_case(text, name)) return std::string(code);
  }
  for (const auto& [code, spelling] : kOtherSpellings) {
    if (same_but_for_case(text, spelling)) return std::string(code);
  }
  return std::nullopt;
}

std::string_view language_name(std::string_view code) {
  const Language* found = std::ranges::find(kLanguages, code, &Language::code);
  return found != std::end(kLanguages) ? found->name : code;
}

bool is_among(std::string_view code, std::string_view codes) {
  return fmt::format(" {} ", codes).find(fmt::format(" {} ", code)) != std::string::npos;
}

}  // namespace voxmill
