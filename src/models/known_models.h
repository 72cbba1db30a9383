#pragma once

// The published models that voxmill can recommend, with the facts of their model cards.

#include <span>
#include <string_view>

#include "base/error.h"

namespace voxmill {

struct KnownModel {
  std::string_view name;
  std::string_view languages;  // in a few words
  std::string_view codes;      // with spaces between; none if the checkpoint lists them itself
  std::string_view parameters;
  std::string_view licence;
};

std::span<const KnownModel> known_models();

// An `unsupported` error that names a model that has the language.
Error lacks_language(std::string_view model, std::string_view code);

// Throws that error if `name` is a known model that lacks the language.
void check_known_language(std::string_view name, std::string_view code);

}  // namespace voxmill
