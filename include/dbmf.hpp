// dbmf for C++17: owners, values and exceptions over dbmf.h, which has the details of each call.
// SPDX-License-Identifier: MIT OR Apache-2.0
//
// Errors     A call that fails throws dbmf::Error and has changed nothing, except where it says so.
// Callbacks  They run on the calling thread and may throw: the exception is held until the library has returned.
// Threads    As with a standard container, const calls may run at once, and any other call needs the object alone.
// Results    They own their contents, so they stay valid whatever happens to the model.

#ifndef DBMF_HPP
#define DBMF_HPP

#include <string_view>

#include "dbmf/model.hpp"   // Model, Batch
#include "dbmf/scorer.hpp"  // Scorer, Workspace, Capture

namespace dbmf {

/// The library's version, such as "1.2.3".
inline std::string_view version() noexcept { return dbmf_version(); }
/// The instruction set in use. Results never depend on it.
inline std::string_view kernel() noexcept { return dbmf_kernel(); }

}  // namespace dbmf

#endif  // DBMF_HPP
