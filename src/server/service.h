#pragma once

#include <algorithm>
#include <cstdint>

#include "base/cores.h"
#include "server/address_rules.h"
#include "server/fairness.h"
#include "server/http/fields.h"
#include "server/http/message.h"
#include "server/monitor.h"
#include "server/served_models.h"
#include "transcriber/wording.h"

namespace voxmill {

struct Caller {
  Reader reader;
  bool is_waiting;  // as for a request, and not for a stored job
  std::stop_token stop;
};

// What every route and job uses to get from audio to words.
struct Service {
  ServedModels models;
  Monitor monitor;
  AddressRules addresses;
  std::uint64_t most_audio_bytes = 0;
  double most_audio_seconds = 0;
  mutable DecodingTurns decoding{std::max(1, usable_cores() / 2)};

  // Both give an unnamed file.
  // The body, or the file of a form.
  void read_audio(const Request& request, const BodySink& sink) const;
  FileDescriptor spool(const Request& request) const;
  FileDescriptor download(const std::string& url, const std::stop_token& stop) const;

  // For the client that the record names.
  Transcript transcribe(Transcriber& model, const FileDescriptor& audio, TranscribeOptions options,
                        const Caller& caller, Record& record) const;
};

// Adds what `redact` asks for. A warning is not enough where the text would hold what the caller means to keep out, so
// an unknown kind, or redaction under any other name, throws HttpError.
void take_redaction(Fields& fields, Redaction& redaction);

HttpError misplaced_redaction();

// Takes those options under the names that they have in the table. Throws HttpError.
void take_section(Fields& fields, Option::Section section, TranscribeOptions& options);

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
