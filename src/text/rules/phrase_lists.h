#pragma once

// Users' lists of key terms and of replacements, as they write them.

#include <filesystem>

#include "transcript/phrases.h"

namespace voxmill {

inline constexpr std::size_t kMaxListEntries = 100'000;

// An empty list gives null. All throw `usage` or `limit_exceeded`, with a message that names the term, or the file and
// its line.
std::shared_ptr<const Phrases> key_terms_of(std::span<const std::string> terms);
std::shared_ptr<const Phrases> replacements_of(std::span<const std::pair<std::string, std::string>> pairs);
std::shared_ptr<const Phrases> read_key_terms(const std::filesystem::path& path);
std::shared_ptr<const Phrases> read_replacements(const std::filesystem::path& path);

}  // namespace voxmill
