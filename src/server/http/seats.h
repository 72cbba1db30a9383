#pragma once

#include <functional>
#include <list>
#include <mutex>
#include <string>

namespace voxmill {

// The open connections, and which of them to close when there are too many. Any thread may call it.
class Seats {
 public:
  // In the order in which they are closed. One whose request is being served never is.
  enum class Stage { awaiting_request, sending_reply, being_served };

  class Seat {
   public:
    // `close` must end the connection's reads and writes. It is not called once the seat is gone.
    Seat(Seats& seats, std::string client, std::function<void()> close);
    Seat(const Seat&) = delete;
    Seat& operator=(const Seat&) = delete;
    ~Seat();

    // A client is known by its address until it has shown a key.
    void enter(Stage stage, const std::string& client = "");

   private:
    friend class Seats;

    Seats& seats_;
    std::string client_;
    std::function<void()> close_;
    Stage stage_ = Stage::awaiting_request;
  };

  // Closes the connection that has waited longest, of the client that has the most that wait.
  void close_one();

  // How many are not being served.
  int waiting();

 private:
  std::mutex mutex_;
  std::list<Seat*> seats_;  // by the time of their last change
};

}  // namespace voxmill
