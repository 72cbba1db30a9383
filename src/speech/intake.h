#pragma once

#include <cstddef>
#include <stop_token>

namespace voxmill {

// How an input gets to the replicas.
struct Intake {
  enum class Way {
    wait_for_room,  // in the queue of inputs
    never_wait,     // so the caller must bound what it queues
    read_here,      // on the caller's thread, and so behind no other input
  };

  Way way = Way::wait_for_room;

  // Its first chunks, as many as it has channels, go first: a short recording does not wait behind a long one.
  bool is_urgent = false;
  std::size_t client = 0;  // the urgent chunks of several clients take turns
  std::stop_token stop;    // ends a reading here
};

}  // namespace voxmill
