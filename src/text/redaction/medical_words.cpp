#include "text/redaction/medical_words.h"

#include <algorithm>

namespace voxmill {
namespace {

constexpr int kMedicationReach = 25;  // in words

bool sounds_like_drug(std::string_view word) {
  constexpr std::string_view kEndings[] = {
      "mol",    "fen",     "pril",   "olol",  "statin", "cillin",  "mycin",  "azole", "dipine",  "sartan", "formin",
      "xetine", "zepam",   "codone", "odium", "tolin",  "cycline", "oxacin", "isone", "olone",   "dol",    "izine",
      "tadine", "triptan", "pram",   "farin", "lyte",   "oxen",    "spirin", "deine", "traline", "trexate"};
  return std::ranges::any_of(
      kEndings, [&](std::string_view ending) { return word.size() > ending.size() + 1 && word.ends_with(ending); });
}

bool is_disease(const Dialogue& d, int at) {
  return d.is(at,
              "parkinson's crohn's alzheimer's hodgkin's addison's raynaud's meniere's lyme lyme's gout hashimoto's "
              "graves sjogren's cushing's huntington's guillain-barre ehlers-danlos") ||
         (d[at + 1].is_joined && d.is(at + 1,
                                      "disease syndrome palsy lymphoma esophagus oesophagus thyroiditis catheter cyst "
                                      "fracture sign score scale test tests tear virus fever procedure fundoplication "
                                      "reflex maneuver manoeuvre contracture neuroma sarcoma criteria"));
}

bool is_dosed(const Dialogue& d, int at) {
  int unit = at + 1;
  while (d[unit].is_number && unit < at + 5) ++unit;
  return (unit > at + 1 && d[at + 1].is_joined &&
          (d.is(unit, "mg milligrams mcg micrograms ml units") || d[at + 1].core.ends_with("mg"))) ||
         (d[at + 1].is_joined && d.is(at + 1, "tablet tablets cream gel inhaler spray ointment"));
}

// Whether it is spoken to, or beside a title or a well-known name.
bool may_be_person(const Dialogue& d, int at) {
  const auto is_known_name = [&](int place) {
    return d[place].hint.kind == NameHint::Kind::person && !d[place].hint.is_rare && d[std::max(place, at)].is_joined;
  };
  return is_known_name(at - 1) || is_known_name(at + 1) || d.match(at - 2, "name is") || d.match(at - 2, "thank you") ||
         d.is(at - 1,
              "mr mrs ms miss dr doctor nurse hi hello thanks bye name's wife husband partner son daughter mother "
              "father sister brother friend");
}

}  // namespace

std::set<std::string> medical_words_in(const Dialogue& d) {
  std::set<std::string> medical;
  std::set<std::string> people;
  for (int at = 0, medication = -100; at < d.size(); ++at) {
    if (d.is(at,
             "medication medications medicine medicines meds drug drugs tablet tablets pill pills inhaler inhalers "
             "allergic allergies cream antibiotic antibiotics painkillers antidepressant antidepressants contraception "
             "contraceptive prescribe prescribed"))
      medication = at;
    const Spoken& spoken = d[at];
    const bool is_taken =
        spoken.is_joined && d.is(at - 1, "taking take takes took taken some using use used tried increase refill");
    // The next in a list of drugs.
    const bool is_listed = !spoken.starts_sentence && medical.contains(d[at - (d.is(at - 1, "and") ? 2 : 1)].stem) &&
                           !spoken.is_joined == !d.is(at - 1, "and");
    if (may_be_person(d, at)) {
      people.insert(spoken.stem);
    } else if (is_disease(d, at) ||
               (spoken.hint.is_rare && (sounds_like_drug(spoken.stem) || is_dosed(d, at) || is_taken || is_listed ||
                                        at - medication <= kMedicationReach))) {
      medical.insert(spoken.stem);
    }
  }
  std::erase_if(medical, [&](const std::string& stem) { return people.contains(stem); });
  return medical;
}

}  // namespace voxmill
