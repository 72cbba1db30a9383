#include "text/rules/numbers/units.h"

namespace voxmill::numbers {
namespace {

struct UnitName {
  Quantity quantity;
  std::string_view symbol, spellings;
};

// The symbols follow ISMP's list of error-prone abbreviations, which rules out µg, cc, U and IU.
constexpr UnitName kUnits[] = {
    {Quantity::dose, "mg", "mg mgs milligram milligrams milligramme milligrammes"},
    {Quantity::dose, "mcg", "mcg mcgs ug µg μg microgram micrograms"},
    {Quantity::dose, "g", "g gm gram grams gramme grammes"},
    {Quantity::dose, "mL", "ml mls cc ccs cc's milliliter milliliters millilitre millilitres"},
    {Quantity::dose, "L", "l liter liters litre litres"},
    {Quantity::dose, "mEq", "meq milliequivalent milliequivalents"},
    {Quantity::dose, "mmol", "mmol millimole millimoles"},
    {Quantity::dose, "units", "u"},
    {Quantity::dose, "international units", "iu"},
    {Quantity::dose, "", "unit units international nanogram nanograms"},
    {Quantity::measure, "dL", "dl deciliter deciliters decilitre decilitres"},
    {Quantity::measure, "kg", "kg kgs kilo kilos kilogram kilograms"},
    {Quantity::measure, "mm", "mm millimeter millimeters millimetre millimetres"},
    {Quantity::measure, "cm", "cm centimeter centimeters centimetre centimetres"},
    {Quantity::measure, "km", "km kilometer kilometers kilometre kilometres"},
    {Quantity::measure, "", "meter meters metre metres mile miles foot feet inch inches ounce ounces pound degree"},
    {Quantity::vital, "mmHg", "mmhg"},
    {Quantity::vital, "pounds", "lb lbs"},
    {Quantity::vital, "degrees", "°"},
    {Quantity::vital, "degrees Fahrenheit", "°f"},
    {Quantity::vital, "degrees Celsius", "°c"},
    {Quantity::vital, "", "pounds degrees beats bpm"},
    {Quantity::percent, "%", "% percent"},
    {Quantity::count, "cents", "¢"},
    {Quantity::count, "", "cent cents pence times gauge second seconds minute minutes hour hours"},
    {Quantity::count, "", "day days night nights week weeks month months year years"},
};

const UnitName* unit_named(std::string_view word) {
  const UnitName* unit = std::ranges::find_if(kUnits, [&](const UnitName& it) { return is_among(word, it.spellings); });
  return unit == std::end(kUnits) ? nullptr : unit;
}

const Currency* currency_signed(std::string_view word) {
  const Currency* currency = std::ranges::find(kCurrencies, word, &Currency::symbol);
  return currency == std::end(kCurrencies) ? nullptr : currency;
}

// 5G is a network, and "4 U 7" part of a code.
bool is_only_a_letter(Place place) {
  const std::string_view next = (place + 1).ahead();
  const bool is_spelled_on = (next.size() == 1 && !is_among(next, "a i")) || is_digits(next) || number_word(next);
  return place->written == "G" || (place->written == "U" && place->gap != Gap::within_word && is_spelled_on);
}

// Adds the "per kilogram" or "/kg" after a unit that has a symbol.
void take_divisor(Place place, Unit& unit) {
  const bool has_slash = place->joint == "/";
  if (!has_slash && place.ahead() != "per") return;
  const std::size_t at = has_slash ? 0 : 1;
  const UnitName* divisor = unit_named(place.ahead(at));
  if (divisor == nullptr || !is_among(divisor->symbol, "kg L dL mL")) return;
  unit.length += at + 1;
  unit.symbol.append("/").append(divisor->symbol);
  // A laboratory's result keeps its trailing zero.
  if (is_among(divisor->symbol, "L dL")) unit.quantity = Quantity::measure;
}

}  // namespace

bool is_unit_name(std::string_view word) { return unit_named(word) != nullptr || currency_signed(word) != nullptr; }

bool is_dose_form(std::string_view word) {
  if (word.ends_with('s')) word.remove_suffix(1);
  return is_among(word,
                  "tablet tab pill capsule cap caplet puff drop spray dose patch patche teaspoon tablespoon vial "
                  "injection refill lozenge suppository suppositorie");
}

std::optional<Unit> read_unit(Place place) {
  const std::string_view word = place.ahead();
  if (place->joint == "/") return std::nullopt;
  if (word == "per" && place.ahead(1) == "cent") return Unit{Quantity::percent, 2, "%"};
  if (is_dose_form(word)) return Unit{};
  const UnitName* name = unit_named(word);
  if (name == nullptr || is_only_a_letter(place)) return std::nullopt;
  if (word == "international" && !is_among(place.ahead(1), "unit units")) return std::nullopt;
  if (name->symbol == "mm" && place.ahead(1) == "hg") return Unit{Quantity::vital, 2, "mmHg"};
  if (name->symbol == "mm" && place.ahead(1) == "of" && place.ahead(2) == "mercury") {
    return Unit{Quantity::vital, 3, "mmHg"};
  }
  Unit unit{name->quantity, 1, std::string(name->symbol)};
  if (unit.quantity == Quantity::dose && is_among(unit.symbol, "mg mcg g mL mEq mmol")) take_divisor(place + 1, unit);
  return unit;
}

const Currency* read_currency(Place place) {
  const std::string_view word = place.ahead();
  if (word.empty() || place->joint == "/") return nullptr;
  for (const Currency& currency : kCurrencies) {
    if (word == currency.symbol || word == currency.one || word == currency.many) return &currency;
  }
  return nullptr;
}

}  // namespace voxmill::numbers
