#pragma once

// Wrappers that do what they wrap, and write its time into a ledger. The engine knows nothing of them.

#include "lab/profile/ledger.h"
#include "speech/engine.h"

namespace voxmill {

LoadedModel metered(const LoadedModel& model, Ledger& ledger);
Engine::SourceOpener metered(Engine::SourceOpener open, Ledger& ledger);

}  // namespace voxmill
