// Access to a model for one writer at a time and any number of readers.
#pragma once

#include <future>
#include <mutex>
#include <shared_mutex>
#include <utility>
#include <vector>

// A read that arrives during a write is left for the writer, who runs it afterwards. With a plain reader-writer lock,
// the writer would instead wait until that reader had woken and got a core, which can take longer than a whole batch.
class Access {
 public:
  template <class Query>
  void read(Query query) {
    std::unique_lock guard(mutex_);
    if (writing_) {
      std::future<void> done = errands_.emplace_back(query).get_future();
      guard.unlock();
      return done.get();
    }
    const std::shared_lock reading(lock_);
    guard.unlock();
    query();
  }

  template <class Change>
  void write(Change change) {
    set_writing(true);
    std::packaged_task<void()> task([&] {
      const std::lock_guard alone(lock_);
      change();
    });
    std::future<void> done = task.get_future();
    task();
    for (auto& errand : set_writing(false)) errand();
    done.get();
  }

 private:
  using Errands = std::vector<std::packaged_task<void()>>;

  Errands set_writing(bool writing) {
    const std::lock_guard guard(mutex_);
    writing_ = writing;
    return std::exchange(errands_, {});
  }

  std::shared_mutex lock_;
  std::mutex mutex_;
  bool writing_ = false;
  Errands errands_;
};
