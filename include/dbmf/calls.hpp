// Private: statuses, callbacks, allocator hooks and handles. Include <dbmf.hpp> instead of this file.
// SPDX-License-Identifier: MIT OR Apache-2.0

#ifndef DBMF_CALLS_HPP
#define DBMF_CALLS_HPP

#include <cstddef>
#include <cstdint>
#include <exception>
#include <istream>
#include <memory_resource>
#include <ostream>
#include <utility>

#include "values.hpp"

namespace dbmf::detail {

inline void check(dbmf_status status) {
  if (status != DBMF_OK) throw Error(static_cast<Status>(status), dbmf_status_message(status));
}

/// Gives `call` a place for a message, and throws that if it fails.
template <class Function>
void checked(Function call) {
  dbmf_error error;
  if (call(&error) != DBMF_OK) throw Error(static_cast<Status>(error.status), error.message);
}

/// The context of one call's callbacks. It keeps the first exception from unwinding through the library.
struct Callbacks {
  const KeepGoing* keep_going = nullptr;
  const Request* request = nullptr;
  std::istream* in = nullptr;
  std::ostream* out = nullptr;
  std::exception_ptr thrown = nullptr;

  /// False if `body` is, or if it or an earlier callback threw.
  template <class Body>
  static bool guarded(void* context, Body body) noexcept {
    auto& self = *static_cast<Callbacks*>(context);
    try {
      return !self.thrown && body(self);
    } catch (...) {
      self.thrown = std::current_exception();
      return false;
    }
  }

  static int progress(void* context, std::uint64_t work, std::uint64_t cost) noexcept {
    return !guarded(context, [&](Callbacks& self) { return !*self.keep_going || (*self.keep_going)({work, cost}); });
  }

  static bool filter(void* context, dbmf_id column) noexcept {
    return guarded(context, [&](Callbacks& self) { return self.request->filter(IdView(column)); });
  }

  static int write(void* context, const void* bytes, std::size_t size) noexcept {
    return !guarded(context, [&](Callbacks& self) {
      return !self.out->write(static_cast<const char*>(bytes), static_cast<std::streamsize>(size)).fail();
    });
  }

  static int read(void* context, void* buffer, std::size_t capacity, std::size_t* filled) noexcept {
    return !guarded(context, [&](Callbacks& self) {
      self.in->read(static_cast<char*>(buffer), static_cast<std::streamsize>(capacity));
      *filled = static_cast<std::size_t>(self.in->gcount());
      return !self.in->bad() && (!self.in->fail() || self.in->eof());
    });
  }

  /// As `checked`, but a callback's exception comes first.
  template <class Function>
  void run(Function call) {
    checked([&](dbmf_error* error) {
      const dbmf_status status = call(this, error);
      if (thrown) std::rethrow_exception(thrown);
      return status;
    });
  }
};

template <class Struct>
Struct sized() noexcept {
  Struct value{};
  value.size = sizeof value;
  return value;
}

inline dbmf_memory raw(Memory memory) noexcept {
  auto hooks = sized<dbmf_memory>();
  hooks.limit = memory.limit;
  if (!memory.resource) return hooks;
  hooks.context = memory.resource;
  hooks.allocate = [](void* resource, std::size_t size) noexcept -> void* {
    try {
      return static_cast<std::pmr::memory_resource*>(resource)->allocate(size);
    } catch (...) {
      return nullptr;
    }
  };
  hooks.release = [](void* resource, void* block, std::size_t size) noexcept {
    static_cast<std::pmr::memory_resource*>(resource)->deallocate(block, size);
  };
  return hooks;
}

inline dbmf_options raw(const Options& o) noexcept {
  return {sizeof(dbmf_options),
          o.rank,
          o.auto_rank,
          static_cast<dbmf_policy>(o.policy),
          o.effort,
          o.miss_cost,
          o.extra_cost,
          o.tiling,
          o.refine_every,
          o.seed};
}

inline dbmf_side raw(Side side) noexcept { return static_cast<dbmf_side>(side); }

/// Owns a handle. A moved-from one is null, which the library refuses.
template <class Raw, dbmf_status (*destroy)(Raw*)>
class Handle {
 public:
  Handle() = default;
  Handle(Handle&& other) noexcept : raw_(std::exchange(other.raw_, nullptr)) {}
  Handle& operator=(Handle&& other) noexcept {
    Handle taken(std::move(other));
    std::swap(raw_, taken.raw_);
    return *this;
  }
  ~Handle() { destroy(raw_); }
  Raw* get() const noexcept { return raw_; }
  Raw** out() noexcept { return &raw_; }

 private:
  Raw* raw_ = nullptr;
};

}  // namespace dbmf::detail

#endif  // DBMF_CALLS_HPP
