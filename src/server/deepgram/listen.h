#pragma once

#include "server/durable/job_runner.h"
#include "server/service.h"

namespace voxmill {

// POST /v1/listen, with this query. With a callback it stores a job. Both throw HttpError or Error.
Response answer_listen(const Service& service, JobRunner& jobs, const Request& request, const std::string& query,
                       Record& record);

// The reply for a stored job.
std::string do_listen_job(const Service& service, const StoredJob& job, const FileDescriptor& audio,
                          const std::stop_token& stop, Record& record);

}  // namespace voxmill
