// Lets sqlite3_interrupt, a progress handler or a time limit stop a long call of the library.
#ifndef DBMF_SQLITE_WATCH_H
#define DBMF_SQLITE_WATCH_H

#include "storage/store.h"

typedef struct Watch {
  Store *store;
  // From `watch_now`; 0 for none. Reaching it stops the call and is no failure.
  int64_t deadline;
  // The work at the last report.
  uint64_t work;
  // Why a callback stopped the call.
  int rc;
} Watch;

// A dbmf_progress_fn whose context is a Watch, or a struct that starts with one.
int watch_progress(void *watch, uint64_t work, uint64_t cost);

// The outcome of a watched call. Some calls succeed when they are stopped, but the statement must fail.
int watch_outcome(const Watch *watch, dbmf_status status, const dbmf_error *error);

// Milliseconds on SQLite's clock.
int64_t watch_now(void);

#endif
