#include "text/rules/numbers/context.h"

namespace voxmill::numbers {

bool is_month(std::string_view word) {
  return is_among(word, "january february march april may june july august september october november december");
}

bool is_determiner(std::string_view word) {
  return is_among(word, "the a an this that which what each every any some no another my your his her its our their");
}

bool could_be_counted(Place place) {
  constexpr std::string_view kFunctionWords =
      "and or but so if because when while then than as that which who whom whose where what how why "
      "of in on at to for from with without by about into over under after before until since per like up out off "
      "i you he she it we they me him us them i'm i'll i've i'd it's that's there here "
      "is are was were am be been has have had do does did will would can could shall should may might must "
      "isn't wasn't doesn't didn't won't can't cannot needs knows says said gets goes seems looks works wants "
      "not never always also too just only still really again now today tomorrow yesterday tonight please thanks "
      "okay ok yes yeah right uh um oh once twice daily nightly weekly "
      "period comma colon semicolon slash dash hyphen dot pm a.m p.m o'clock";
  const std::string_view word = place.ahead();
  const bool is_number = is_digits(word.substr(0, 1)) || (place->name && place->name->form == Form::cardinal);
  return word.size() > 1 && !is_number && !is_determiner(word) && !is_among(word, kFunctionWords);
}

bool follows_code_label(Place place) {
  std::size_t back = 1;
  while (back < 3 && is_among((place - back)->text, "is was are it's in with")) ++back;
  if ((place - back)->closing.find_first_of(".?!") != std::string_view::npos) return false;
  return is_among(
      (place - back)->text,
      "number numbers code pin account card extension zip id mrn cvv ending ends digits phone reference room "
      "suite apartment flight route");
}

bool follows_a_reading(Place place) {
  constexpr std::string_view kReadings =
      "rate pulse pressure systolic sugar sugars glucose cholesterol ldl sodium weight level dose dosed stable steady "
      "score vitals price priced cost costs balance expiry expiration";
  for (std::size_t back = 1; back <= 5; ++back) {
    if (is_among(place.behind(back), kReadings)) return true;
  }
  return false;
}

bool follows_list_opening(Place place) {
  const std::string_view before = place.behind(is_among(place.behind(), "of is was") ? 2 : 1);
  if (follows_a_reading(place)) return !is_among(before, "card number code pin");
  // "The last four are"
  if (follows_code_label(place) || is_among(place.behind(3), "last first next")) return false;
  return is_among(
      before,
      "are were aged ages pain birth dob options steps levels items pages chapters rooms lines doses scores "
      "apgars amounts payments deposits charges");
}

bool says_how_often(Place place) {
  return is_among(place.ahead(), "daily nightly weekly once twice every bid tid qid prn po orally") ||
         (is_among(place.ahead(), "a per by at") && is_among(place.ahead(1), "day mouth bedtime"));
}

bool is_street_name(Place place) {
  return !is_determiner(place.ahead()) && could_be_counted(place) &&
         is_among(place.ahead(1), "street avenue road drive lane boulevard");
}

bool follows_dosing_verb(Place place) {
  return is_among(place.behind(),
                  "take takes taking took give gives giving gave given administer inject dispense taper");
}

}  // namespace voxmill::numbers
