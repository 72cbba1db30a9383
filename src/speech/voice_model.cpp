#include "speech/voice_model.h"

#include "backends/devices.h"

#ifdef VOXMILL_SILERO_WEIGHTS
asm(".pushsection .rodata\n"
    "voxmill_silero_start:\n"
    ".incbin \"" VOXMILL_SILERO_WEIGHTS
    "\"\n"
    "voxmill_silero_end:\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char voxmill_silero_start[];
extern "C" [[gnu::visibility("hidden")]] const char voxmill_silero_end[];
#endif

namespace voxmill {

VoiceModel::VoiceModel(std::string_view file)
    : weights(ModelFile("the voice detector", file)), graphs(weights), backend(load_on_host(graphs.program)) {}

const VoiceModel* VoiceModel::carried() {
#ifdef VOXMILL_SILERO_WEIGHTS
  // Never freed, since a library's readers may still be at work when the process exits.
  static const auto* const kModel = new VoiceModel({voxmill_silero_start, voxmill_silero_end});
  return kModel;
#else
  return nullptr;
#endif
}

}  // namespace voxmill
