// Exceptions. Include <dbmf.hpp> instead of this file.
// SPDX-License-Identifier: MIT OR Apache-2.0

#ifndef DBMF_ERROR_HPP
#define DBMF_ERROR_HPP

#include <cstdint>
#include <stdexcept>

#include "../dbmf.h"

namespace dbmf {

/// Why a call failed.
enum class Status : std::int32_t {
  out_of_memory = DBMF_OUT_OF_MEMORY,
  invalid_argument = DBMF_INVALID_ARGUMENT,
  limit_exceeded = DBMF_LIMIT_EXCEEDED,
  no_such_factor = DBMF_NO_SUCH_FACTOR,
  cancelled = DBMF_CANCELLED,
  corrupt = DBMF_CORRUPT,
  newer_format = DBMF_NEWER_FORMAT,
  io = DBMF_IO,
  busy = DBMF_BUSY,
  internal = DBMF_INTERNAL,
};

/// What every failed call throws.
class Error : public std::runtime_error {
 public:
  Error(Status status, const char* message) : std::runtime_error(message), status_(status) {}
  Status status() const noexcept { return status_; }

 private:
  Status status_;
};

/// How far a batch got: the events that were `applied`, and how many of those `changed` the model.
using Applied = dbmf_batch;

/// A batch failed part of the way. The events before the failure stay applied.
class BatchError : public Error {
 public:
  BatchError(Status status, const char* message, Applied done) : Error(status, message), done_(done) {}
  Applied done() const noexcept { return done_; }

 private:
  Applied done_;
};

}  // namespace dbmf

#endif  // DBMF_ERROR_HPP
