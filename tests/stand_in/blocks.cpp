// A thread runs until it waits or ends, and the thread woken last runs next. So a warp gets as far ahead of the others
// as its barriers allow, and the order turns round at each barrier. It also turns round from block to block.

#include "blocks.h"

#include <array>
#include <cstdio>
#include <random>

#include "errors.h"
#include "fiber.h"

__thread uint3 threadIdx, blockIdx;
__thread dim3 blockDim, gridDim;

namespace stand_in {
namespace {

constexpr unsigned kLanes = 32;
constexpr unsigned kMostThreads = 1024;

template <unsigned kRoom>
struct FiberStack {
  void push(Fiber* fiber) { items[size++] = fiber; }
  Fiber* pop() { return items[--size]; }

  unsigned size = 0;
  Fiber* items[kRoom];
};

struct Warp {
  unsigned live = 0;
  Meeting meeting;
  unsigned products = 0;  // of the first lane at the meeting
  float* tile = nullptr;
  // Two sets, as a lane may begin the next shuffle before the others have read this one.
  unsigned shuffles = 0;
  uint64_t values[2][kLanes];
  FiberStack<kLanes> waiting;
};

class Scheduler;
thread_local Scheduler* active_scheduler = nullptr;

class Scheduler {
 public:
  void run(dim3 grid, dim3 block, const std::function<void()>& body) {
    gridDim = grid;
    blockDim = block;
    body_ = &body;
    threads_ = 0;
    for (unsigned z = 0; z < block.z; ++z) {
      for (unsigned y = 0; y < block.y; ++y) {
        for (unsigned x = 0; x < block.x; ++x) indices_[threads_++] = {x, y, z};
      }
    }
    // By chance, or a kernel of one block in a loop might only ever see one order.
    const bool last_first = (chance_() >> 8 & 1) != 0;
    backwards_ = (chance_() >> 8 & 1) != 0;
    const uint64_t blocks = uint64_t{grid.x} * grid.y * grid.z;
    for (uint64_t i = 0; i < blocks; ++i) {
      const uint64_t at = last_first ? blocks - 1 - i : i;
      blockIdx = {static_cast<unsigned>(at % grid.x), static_cast<unsigned>(at / grid.x % grid.y),
                  static_cast<unsigned>(at / grid.x / grid.y)};
      run_block();
    }
  }

  void meet_block(int line) {
    if (at_barrier_.size != 0 && line != barrier_line_) die_in_kernel("threads wait at different __syncthreads");
    barrier_line_ = line;
    arrive(at_barrier_, live_);
  }

  // True for the last lane to come.
  bool meet_warp(const Meeting& meeting) {
    Warp& own = warp();
    if (meeting.kind != Meeting::kBarrier && own.live != kLanes) die_in_kernel(kLanesMissing);
    if (own.waiting.size == 0) {
      own.meeting = meeting;
      own.products = products_;
    } else if (own.meeting != meeting || own.products != products_) {
      die_in_kernel("the lanes of a warp disagree on an operation that they must do together");
    }
    return arrive(own.waiting, own.live);
  }

  bool join_product() {
    ++products_;
    return lane() == 0;
  }

  Warp& warp() { return warps_[thread_ / kLanes]; }
  unsigned lane() const { return thread_ % kLanes; }

 private:
  static constexpr const char* kLanesMissing = "a shuffle or matrix operation in a warp with exited or missing lanes";

  void run_block() {
    backwards_ = !backwards_;
    started_ = 0;
    live_ = threads_;
    for (unsigned first = 0; first < threads_; first += kLanes) {
      warps_[first / kLanes].live = min(kLanes, threads_ - first);
    }
    running_ = &host_;
    yield();
  }

  // A fiber takes on one thread after another, so a kernel that never waits needs just one.
  [[noreturn]] static void serve() {
    Fiber::entered();
    Scheduler& self = *active_scheduler;
    for (;;) {
      while (self.ready_.size == 0 && self.started_ < self.threads_) self.run_thread();
      self.idle_.push(self.running_);
      self.yield();
    }
  }

  void run_thread() {
    thread_ = backwards_ ? threads_ - 1 - started_ : started_;
    ++started_;
    products_ = 0;
    threadIdx = indices_[thread_];
    (*body_)();
    Warp& own = warp();
    --own.live;
    --live_;
    if (own.waiting.size != 0) {
      if (own.meeting.kind != Meeting::kBarrier) die_in_kernel(kLanesMissing);
      if (own.waiting.size == own.live) wake(own.waiting);
    }
    if (at_barrier_.size == live_) wake(at_barrier_);
  }

  template <unsigned kRoom>
  void wake(FiberStack<kRoom>& waiting) {
    for (unsigned i = 0; i < waiting.size; ++i) ready_.push(waiting.items[i]);
    waiting.size = 0;
  }

  template <unsigned kRoom>
  bool arrive(FiberStack<kRoom>& waiting, unsigned expected) {
    if (waiting.size + 1 == expected) {
      wake(waiting);
      return true;
    }
    waiting.push(running_);
    const unsigned thread = thread_;
    const unsigned products = products_;
    yield();
    thread_ = thread;
    products_ = products;
    threadIdx = indices_[thread];
    return false;
  }

  void yield() {
    Fiber* from = running_;
    running_ = next_fiber();
    from->switch_to(*running_);
  }

  Fiber* next_fiber() {
    if (ready_.size != 0) return ready_.pop();
    if (started_ == threads_) {
      if (live_ != 0) die_in_kernel("deadlock: some threads wait for their warp and others for the block");
      return &host_;
    }
    if (idle_.size != 0) return idle_.pop();
    return fibers_.emplace_back(std::make_unique<Fiber>(serve, fibers_.size())).get();
  }

  const std::function<void()>* body_ = nullptr;
  std::minstd_rand chance_;
  bool backwards_ = false;
  unsigned threads_ = 0, started_ = 0, live_ = 0;
  unsigned thread_ = 0, products_ = 0;  // of the running thread
  int barrier_line_ = 0;
  Fiber* running_ = nullptr;
  Fiber host_;
  std::vector<std::unique_ptr<Fiber>> fibers_;
  FiberStack<kMostThreads> ready_, idle_, at_barrier_;
  std::array<Warp, kMostThreads / kLanes> warps_;
  std::array<uint3, kMostThreads> indices_;
};

Scheduler& scheduler() {
  if (active_scheduler == nullptr) die("a device function is called outside a kernel");
  return *active_scheduler;
}

void check_mask(unsigned mask) {
  if (mask != 0xFFFFFFFFU) die_in_kernel("only the full mask of lanes is offered");
}

}  // namespace

void run_grid(dim3 grid, dim3 block, const std::function<void()>& body) {
  thread_local const auto own = std::make_unique<Scheduler>();
  active_scheduler = own.get();
  own->run(grid, block, body);
  active_scheduler = nullptr;
}

void die_in_kernel(const char* reason) {
  std::fprintf(stderr, "In thread (%u, %u, %u) of block (%u, %u, %u):\n", threadIdx.x, threadIdx.y, threadIdx.z,
               blockIdx.x, blockIdx.y, blockIdx.z);
  die(reason);
}

void meet_block(int line) { scheduler().meet_block(line); }

void meet_warp(unsigned mask) {
  check_mask(mask);
  scheduler().meet_warp({});
}

uint64_t swap_in_warp(unsigned mask, uint64_t value, int lane_mask) {
  check_mask(mask);
  if (static_cast<unsigned>(lane_mask) >= kLanes) die_in_kernel("a shuffle reaches outside the warp");
  Scheduler& self = scheduler();
  Warp& warp = self.warp();
  uint64_t* values = warp.values[warp.shuffles % 2];
  values[self.lane()] = value;
  if (self.meet_warp({Meeting::kShuffle})) ++warp.shuffles;
  return values[self.lane() ^ static_cast<unsigned>(lane_mask)];
}

float* meet_for_tile(const Meeting& meeting, float* tile) {
  Scheduler& self = scheduler();
  if (self.lane() == 0) self.warp().tile = tile;
  return self.meet_warp(meeting) ? self.warp().tile : nullptr;
}

bool join_product() { return scheduler().join_product(); }

}  // namespace stand_in
