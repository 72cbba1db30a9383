#include "text/rules/foreign_words.h"

#include <algorithm>

#include "text/rules/word_list.h"

namespace voxmill {
namespace {

// As in "l'eau" and "qu'il", but not "o'clock" or the name "d'Arcy".
bool has_elided_article(std::string_view core) {
  static const WordList kElided("l j n s qu dell all nell un");
  const std::size_t apostrophe = core.find('\'');
  return apostrophe != std::string_view::npos && apostrophe + 2 < core.size() &&
         kElided.has(core.substr(0, apostrophe));
}

int digits_in_foreign_part(std::string_view part) {
  static const WordList kUnits(
      "nula jedan dva tri četiri šest sedam osam devet "                        // Croatian
      "jedna dvě tři čtyři pět sedm osm devět "                                 // Czech
      "nul tre fem seks syv otte "                                              // Danish
      "één twee drie vier vijf zes zeven acht negen "                           // Dutch
      "üks kaks kolm neli viis kuus seitse kaheksa üheksa "                     // Estonian
      "nolla yksi kaksi kolme neljä viisi kuusi seitsemän kahdeksan yhdeksän "  // Finnish
      "zéro deux trois quatre cinq huit neuf "                                  // French
      "eins zwei zwo drei fünf sechs sieben neun "                              // German
      "nulla egy kettő három négy öt hét nyolc kilenc "                         // Hungarian
      "uno quattro cinque sei sette otto nove "                                 // Italian
      "nulle viens divi trīs četri pieci seši septiņi astoņi deviņi "           // Latvian
      "nulis vienas trys keturi penki šeši septyni aštuoni devyni "             // Lithuanian
      "żero wieħed tnejn tlieta erbgħa ħamsa sitta sebgħa tmienja disgħa "      // Maltese
      "jeden dwa trzy cztery pięć sześć siedem osiem dziewięć "                 // Polish
      "dois duas três quatro sete oito meia "                                   // Portuguese
      "unu doi trei patru cinci șase șapte nouă "                               // Romanian
      "štyri päť šesť sedem osem deväť nič ena dve štiri "                      // Slovak, Slovene
      "cero dos tres cuatro cinco seis siete ocho nueve "                       // Spanish
      "noll ett två fyra sju åtta nio");                                        // Swedish
  static const WordList kTens(
      "deset tien twaalf kymmenen kümme tíz desmit dešimt dziesięć zece desať tio tolv "
      "dix onze douze treize quatorze quinze vingt vingts trente quarante cinquante soixante "
      "zehn zwölf dieci undici dodici tredici quattordici quindici sedici venti trenta quaranta cinquanta sessanta "
      "settanta ottanta novanta cento treze catorze vinte trinta quarenta cinquenta sessenta oitenta cem "
      "diez doce trece catorce dieciséis diecisiete dieciocho diecinueve veinte treinta cuarenta cincuenta sesenta "
      "setenta ochenta noventa cien ciento tjugo trettio fyrtio femtio sextio sjuttio åttio nittio hundra "
      "tyve tredive fyrre halvtreds halvfjerds halvfems hundrede");
  // Languages that write a number as one word.
  static constexpr std::string_view kWithin[] = {
      "zehn",    "zwanzig", "dreissig", "vierzig",  "fünfzig", "sechzig", "siebzig",  "achtzig", "neunzig",  "hundert",
      "tausend", "twintig", "dertig",   "veertig",  "vijftig", "zestig",  "zeventig", "tachtig", "negentig", "honderd",
      "veinti",  "cientos", "dzieści",  "dziesiąt", "naście",  "kymment", "kümmend",  "toista",  "desmit",   "dešimt"};
  if (kUnits.has(part)) return 1;
  const auto is_within = [&](std::string_view stem) { return part.find(stem) != std::string_view::npos; };
  return kTens.has(part) || std::ranges::any_of(kWithin, is_within) ? 2 : 0;
}

}  // namespace

bool is_common_foreign_word(std::string_view core) {
  static const WordList kWords(
      // Croatian, Slovene
      "nije koji koja koje kao ili smo biti bila bilo ovo što kako hvala molim broj moj moja može ima nema "
      "tudi lahko kot kaj sem ker pri naj prosim številka zelo samo za iz "
      // Czech, Slovak
      "jsem jsou není jako nebo který která které tak když byl být už jsme jste děkuji prosím číslo při nelze "
      "som sú ako alebo ktorý ktoré keď bol byť ďakujem zo že "
      // Danish, Norwegian, Swedish
      "og ikke jeg det på har ikkje hvad hvis eller skal kan være blev denne fra kunne och inte jag att är "
      "för från ska kunde nummer hej "
      // Dutch
      "het een niet ik zijn voor naar ook maar deze wordt worden heeft bij uit aan geen mijn wij zij hij "
      "graag bedankt goedemorgen "
      // Estonian, Finnish
      "ei kui oma oli ning või aga seda kas minu palun tere jaoks saa että hän ovat mutta tämä kun niin myös "
      "minun olen kiitos ollut joka jos voi kanssa "
      // French
      "je une est pas dans que qui avec nous vous ils elle sont mais cette ces été être leur ont très merci "
      "bonjour oui c'est d'un d'une numéro suis votre peut fait après peu depuis tout tous comme aussi alors donc avez "
      "êtes vais voudrais "
      // German
      "und ist nicht ich ein eine einen einem einer mit auf für sich dem auch sie wir wird werden sind oder aber nach "
      "bei aus wie wenn dass kann haben habe mein meine ihre bitte danke guten zu zum zur vom nur noch wurde kein "
      "keine "
      // Hungarian
      "az és hogy nem egy vagy csak már volt ez azt nincs kell vagyok igen köszönöm kérem lehet "
      // Italian
      "sono gli questo questa anche più è delle degli nel nella alla sul mio grazie buongiorno essere "
      "stato perché vorrei hanno numero può dei dalla nelle alle tutti tutto molto quando senza ancora sì "
      // Latvian, Lithuanian
      "uz kā vai tas tā lai paldies lūdzu yra kad kaip iš buvo mano ačiū prašau arba nėra į apie "
      // Maltese
      "ta' għal minn fuq huwa hija kien mhux jien grazzi jekk biex "
      // Polish
      "nie się że czy jak przez dla tego jego był są oraz który może moje mój proszę dziękuję dzień tylko lub "
      // Portuguese
      "não uma são foi mais seu sua meu minha você está isso pelo pela muito obrigado obrigada ao também "
      // Romanian
      "și şi în este să pentru sunt fost sau mulțumesc bună acest această poate meu "
      // Spanish
      "por pero como más esta esto están tiene tengo muy sus usted hola gracias buenos buenas número "
      "tarjeta quiero cuando porque también fue puede sobre entre sí qué cuenta ningún desde hasta donde dónde todos "
      "ser estoy puedo necesito señora");
  return kWords.has(core) || has_elided_article(core);
}

bool is_shared_foreign_word(std::string_view core) {
  static const WordList kWords(
      "de la le les des du el los las del al lo y en un es se su mi con sin son il di da per non ha si e o um em os "
      "dos das na der die den von van im am er hat te op om met et ce au ou ne pour par ja on ma ka od po do u i v z "
      "w s k ze ve vi ni nu pe din ca cum ki pa ta à med para af av com pro bet ir ar til sam ali dan meg tai bio ole "
      "jest mia della hay li cu sa aj bo mitt vad sur una che mans mis dat dit wel nav aux");
  return kWords.has(core);
}

bool is_shared_foreign_digit(std::string_view core) {
  static const WordList kWords("due sept un une een en ni null once elf doze opt pet hat");
  return kWords.has(core);
}

int foreign_digits_in(std::string_view core) {
  if (is_shared_foreign_digit(core)) return 0;
  int digits = 0;
  while (!core.empty()) {
    const std::size_t size = std::min(core.find('-'), core.size());
    const std::string_view part = core.substr(0, size);
    const int in_part = is_shared_foreign_digit(part) ? 1 : digits_in_foreign_part(part);
    if (in_part == 0 && part != "et") return 0;
    digits += in_part;
    core.remove_prefix(std::min(size + 1, core.size()));
  }
  return digits;
}

}  // namespace voxmill
