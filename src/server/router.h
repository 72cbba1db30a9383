#pragma once

#include "server/access.h"
#include "server/durable/job_runner.h"
#include "server/fairness.h"

namespace voxmill {

struct RouterOptions {
  int most_requests = 256;       // with audio, at once
  std::string invocation_query;  // for SageMaker's requests that bring none
};

// Takes each request to its route, and tells of it in the log and the metrics.
class Router {
 public:
  Router(Service& service, JobStore& store, JobRunner& jobs, const Access& access, RouterOptions options);

  // It turns every failure into a reply.
  Response answer(const Request& request);

 private:
  // Open to all, behind the keys, or behind the keys and counted against the limit.
  enum class Guard { open, key, audio };

  struct Route {
    std::string method;
    std::string path;  // one that ends in {id} takes whatever follows
    Guard guard;
    std::function<Response(const Request&, Record&)> answer;
  };

  void add_api_routes();
  void add_operator_routes();
  const Route& find_route(const Request& request) const;
  Response dispatch(const Request& request, Record& record);

  Response invoke(const Request& request, Record& record);
  Response execution_parameters() const;
  Response status() const;
  Response poll_job(const std::string& id);
  Response cancel_job(const std::string& id);

  Service& service_;
  JobStore& store_;
  JobRunner& jobs_;
  const Access& access_;
  RouterOptions options_;
  std::vector<Route> routes_;
  FairShare active_;
};

}  // namespace voxmill
