#include "server/http/fields.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "base/ascii.h"
#include "hub/url.h"
#include "server/http/message.h"

namespace voxmill {

Fields Fields::of_query(std::string_view query) {
  Fields fields;
  for (const auto& [name, value] : parameters_in(query)) fields.add(name, value.value_or("true"));
  return fields;
}

std::vector<std::string> Fields::take_all(const std::string& name) {
  std::vector<std::string> values;
  std::erase_if(fields_, [&](const auto& field) {
    const std::string given = ascii_lower_case(field.first);
    const bool is_named = given == name || given == name + "[]";
    if (is_named && !field.second.empty()) values.push_back(field.second);
    return is_named;
  });
  return values;
}

std::optional<std::string> Fields::take(const std::string& name) {
  std::vector<std::string> values = take_all(name);
  if (values.empty()) return std::nullopt;
  if (std::ranges::count(values, values[0]) != std::ssize(values)) throw bad_parameter(name, "give it only once");
  return std::move(values[0]);
}

bool Fields::take_flag(const std::string& name) {
  const std::string value = ascii_lower_case(take(name).value_or("false"));
  if (value != "true" && value != "false") throw bad_parameter(name, "it must be true or false");
  return value == "true";
}

std::optional<double> Fields::take_number(const std::string& name, double least, double most) {
  const std::optional<std::string> text = take(name);
  if (!text) return std::nullopt;
  double value = 0;
  const auto [end, error] = std::from_chars(text->data(), text->data() + text->size(), value);
  if (error == std::errc() && end == text->data() + text->size() && value >= least && value <= most) return value;
  throw bad_parameter(name, fmt::format("it must be a number from {} to {}", least, most));
}

std::vector<std::string> Fields::names_left() const {
  std::set<std::string> names;
  for (const auto& [name, value] : fields_) {
    if (!value.empty() && ascii_lower_case(value) != "false") names.insert(name);
  }
  return {names.begin(), names.end()};
}

}  // namespace voxmill
