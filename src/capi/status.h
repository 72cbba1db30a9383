#pragma once

#include <voxmill.h>

#include "base/error.h"
#include "transcriber/wording.h"

namespace voxmill::capi {

// Keeps the message for this thread's voxmill_last_error().
voxmill_status report(const Error& error);

const char* last_message();
const char* status_name(voxmill_status status);

// No exception may reach a C caller.
template <typename Action>
voxmill_status guarded(const Action& action) {
  try {
    return action();
  } catch (const std::exception&) {
    return report(current_error());
  }
}

// What the action throws names options, and not the command's flags.
template <typename Action>
auto in_library_terms(const Action& action) {
  try {
    return action();
  } catch (const std::exception&) {
    const Error error = current_error();
    throw Error(error.code(), "{}", worded_for(Reader::library, error.what()));
  }
}

template <typename Pointee>
Pointee* given(Pointee* pointer, const char* name) {
  if (pointer == nullptr) throw Error(ErrorCode::usage, "{} is null", name);
  return pointer;
}

// The place for a result, which holds null unless the call succeeds.
template <typename Result>
Result*& cleared(Result** place, const char* name) {
  return *given(place, name) = nullptr;
}

}  // namespace voxmill::capi
