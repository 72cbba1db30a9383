#pragma once

#include <cstdint>

#include "server/address_rules.h"
#include "server/http/message.h"
#include "server/monitor.h"
#include "server/served_models.h"

namespace voxmill {

// What every route and job uses to get from audio to words.
struct Service {
  ServedModels models;
  Monitor monitor;
  AddressRules addresses;
  std::uint64_t most_audio_bytes = 0;

  // Both give an unnamed file.
  FileDescriptor spool(const Request& request) const;
  FileDescriptor download(const std::string& url, const std::stop_token& stop) const;
};

Transcript transcribe_and_record(Transcriber& model, const FileDescriptor& audio, const Wishes& wishes, Urgency urgency,
                                 const std::stop_token& stop, Record& record);

// An unnamed file that an upload is written to.
class Spool {
 public:
  Spool();

  BodySink sink() const;
  FileDescriptor& file() { return file_; }

 private:
  std::string name_;
  FileDescriptor file_;
};

}  // namespace voxmill
