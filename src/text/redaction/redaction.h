#pragma once

#include <span>
#include <vector>

#include "text/redaction/entities.h"
#include "text/redaction/name_hint.h"
#include "transcript/transcript.h"

namespace voxmill {

// Takes a whole English transcript whose channels are merged by turn. Each unbroken group of masked words becomes one,
// with their times and outer punctuation: a tag such as "[NAME_1]" or, for a run of digits, "[redacted]".
// `heard` is the transcript before other rules rewrote it. A number that is masked there is masked in whatever form.
// There is a hint for each word if the classifier is needed.
std::vector<Word> redacted(std::span<const Word> words, const Redaction& wanted, std::span<const Word> heard = {},
                           std::span<const NameHint> hints = {});

}  // namespace voxmill
