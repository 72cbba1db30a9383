// The live objects of one kind, so that a destroyed or made-up handle is noticed.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

namespace stand_in {

template <class T>
class Handles {
 public:
  static T* add(std::shared_ptr<T> object) {
    const std::lock_guard lock(table().mutex);
    T* handle = object.get();
    table().live[handle] = std::move(object);
    return handle;
  }

  // Null unless it is live.
  static std::shared_ptr<T> find(const T* handle) {
    const std::lock_guard lock(table().mutex);
    const auto found = table().live.find(handle);
    return found == table().live.end() ? nullptr : found->second;
  }

  static bool remove(const T* handle) {
    const std::lock_guard lock(table().mutex);
    return table().live.erase(handle) != 0;
  }

  static std::vector<std::shared_ptr<T>> all() {
    const std::lock_guard lock(table().mutex);
    std::vector<std::shared_ptr<T>> objects;
    objects.reserve(table().live.size());
    for (const auto& entry : table().live) objects.push_back(entry.second);
    return objects;
  }

 private:
  struct Table {
    std::mutex mutex;
    std::map<const T*, std::shared_ptr<T>> live;
  };

  // Never destroyed, because the program's static objects may hold handles.
  static Table& table() {
    static auto* const kept = new Table;
    return *kept;
  }
};

}  // namespace stand_in
