#include "models/languages.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "base/ascii.h"

namespace voxmill {
namespace {

struct Language {
  std::string_view code, name, three_letters;
};

// The codes are Whisper's, which are ISO 639's but for Javanese.
// clang-format off
constexpr Language kLanguages[] = {
    {"af", "Afrikaans", "afr"}, {"am", "Amharic", "amh"}, {"ar", "Arabic", "ara"}, {"as", "Assamese", "asm"},
    {"az", "Azerbaijani", "aze"}, {"ba", "Bashkir", "bak"}, {"be", "Belarusian", "bel"}, {"bg", "Bulgarian", "bul"},
    {"bn", "Bengali", "ben"}, {"bo", "Tibetan", "bod"}, {"br", "Breton", "bre"}, {"bs", "Bosnian", "bos"},
    {"ca", "Catalan", "cat"}, {"cs", "Czech", "ces"}, {"cy", "Welsh", "cym"}, {"da", "Danish", "dan"},
    {"de", "German", "deu"}, {"el", "Greek", "ell"}, {"en", "English", "eng"}, {"es", "Spanish", "spa"},
    {"et", "Estonian", "est"}, {"eu", "Basque", "eus"}, {"fa", "Persian", "fas"}, {"fi", "Finnish", "fin"},
    {"fo", "Faroese", "fao"}, {"fr", "French", "fra"}, {"gl", "Galician", "glg"}, {"gu", "Gujarati", "guj"},
    {"ha", "Hausa", "hau"}, {"haw", "Hawaiian", "haw"}, {"he", "Hebrew", "heb"}, {"hi", "Hindi", "hin"},
    {"hr", "Croatian", "hrv"}, {"ht", "Haitian Creole", "hat"}, {"hu", "Hungarian", "hun"}, {"hy", "Armenian", "hye"},
    {"id", "Indonesian", "ind"}, {"is", "Icelandic", "isl"}, {"it", "Italian", "ita"}, {"ja", "Japanese", "jpn"},
    {"jw", "Javanese", "jav"}, {"ka", "Georgian", "kat"}, {"kk", "Kazakh", "kaz"}, {"km", "Khmer", "khm"},
    {"kn", "Kannada", "kan"}, {"ko", "Korean", "kor"}, {"la", "Latin", "lat"}, {"lb", "Luxembourgish", "ltz"},
    {"ln", "Lingala", "lin"}, {"lo", "Lao", "lao"}, {"lt", "Lithuanian", "lit"}, {"lv", "Latvian", "lav"},
    {"mg", "Malagasy", "mlg"}, {"mi", "Maori", "mri"}, {"mk", "Macedonian", "mkd"}, {"ml", "Malayalam", "mal"},
    {"mn", "Mongolian", "mon"}, {"mr", "Marathi", "mar"}, {"ms", "Malay", "msa"}, {"mt", "Maltese", "mlt"},
    {"my", "Burmese", "mya"}, {"ne", "Nepali", "nep"}, {"nl", "Dutch", "nld"}, {"nn", "Nynorsk", "nno"},
    {"no", "Norwegian", "nor"}, {"oc", "Occitan", "oci"}, {"pa", "Punjabi", "pan"}, {"pl", "Polish", "pol"},
    {"ps", "Pashto", "pus"}, {"pt", "Portuguese", "por"}, {"ro", "Romanian", "ron"}, {"ru", "Russian", "rus"},
    {"sa", "Sanskrit", "san"}, {"sd", "Sindhi", "snd"}, {"si", "Sinhala", "sin"}, {"sk", "Slovak", "slk"},
    {"sl", "Slovenian", "slv"}, {"sn", "Shona", "sna"}, {"so", "Somali", "som"}, {"sq", "Albanian", "sqi"},
    {"sr", "Serbian", "srp"}, {"su", "Sundanese", "sun"}, {"sv", "Swedish", "swe"}, {"sw", "Swahili", "swa"},
    {"ta", "Tamil", "tam"}, {"te", "Telugu", "tel"}, {"tg", "Tajik", "tgk"}, {"th", "Thai", "tha"},
    {"tk", "Turkmen", "tuk"}, {"tl", "Tagalog", "tgl"}, {"tr", "Turkish", "tur"}, {"tt", "Tatar", "tat"},
    {"uk", "Ukrainian", "ukr"}, {"ur", "Urdu", "urd"}, {"uz", "Uzbek", "uzb"}, {"vi", "Vietnamese", "vie"},
    {"yi", "Yiddish", "yid"}, {"yo", "Yoruba", "yor"}, {"yue", "Cantonese", "yue"}, {"zh", "Chinese", "zho"}};
// clang-format on

constexpr Language kOtherSpellings[] = {{"ar", "arb"}, {"cs", "cze"}, {"de", "ger"}, {"el", "gre"},
                                        {"fa", "per"}, {"fr", "fre"}, {"he", "iw"},  {"jw", "jv"},
                                        {"nl", "dut"}, {"no", "nb"},  {"no", "nob"}, {"ro", "rum"},
                                        {"tl", "fil"}, {"zh", "chi"}, {"zh", "cmn"}, {"zh", "Mandarin"}};

bool same_but_for_case(std::string_view a, std::string_view b) { return ascii_lower_case(a) == ascii_lower_case(b); }

}  // namespace

std::optional<std::string> language_code(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(' ')));
  text = text.substr(0, text.find_first_of("-_"));
  text = text.substr(0, text.find_last_not_of(' ') + 1);
  const auto is_spelled = [&](std::string_view spelling) { return same_but_for_case(text, spelling); };
  for (const auto& [code, name, three_letters] : kLanguages) {
    if (is_spelled(code) || is_spelled(name) || is_spelled(three_letters)) return std::string(code);
  }
  for (const Language& other : kOtherSpellings) {
    if (is_spelled(other.name)) return std::string(other.code);
  }
  return std::nullopt;
}

std::vector<std::string> all_language_codes() {
  std::vector<std::string> codes;
  for (const Language& language : kLanguages) codes.emplace_back(language.code);
  return codes;
}

bool leaves_language_open(std::string_view text) {
  return text.find_first_not_of(' ') == std::string_view::npos ||
         std::ranges::any_of(std::array{"auto", "multi", "und", "unknown"},
                             [&](std::string_view word) { return same_but_for_case(text, word); });
}

std::string_view language_name(std::string_view code) {
  const Language* found = std::ranges::find(kLanguages, code, &Language::code);
  return found != std::end(kLanguages) ? found->name : code;
}

}  // namespace voxmill
