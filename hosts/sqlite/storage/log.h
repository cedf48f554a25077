// The log: an entry that marks the checkpoint, and then every later operation, in order.
#ifndef DBMF_SQLITE_LOG_H
#define DBMF_SQLITE_LOG_H

#include "storage/operation.h"
#include "storage/store.h"

typedef struct Head {
  // The last entry.
  Mark mark;
  // How far that is past the checkpoint.
  int64_t backlog;
} Head;

int log_head(Store *store, Head *head);

// Adds an entry after `mark`, which is the last, and moves `mark` to it. `weight` is about its cost to replay, in
// events, and `change` is what it does to the number of 1s.
int log_append(Store *store, Mark *mark, const Buffer *operations, int64_t weight, int64_t change);

// Replaces the log by the one entry that marks a checkpoint.
int log_restart(Store *store, Mark mark);

// The mark in the first three columns of READ_HEAD or READ_LOG.
Mark log_mark(sqlite3_stmt *statement);

// Covers the stamp of the entry before too, so that a missing or a moved entry shows.
int64_t log_checksum(Mark previous, Mark mark, Reader operations);

#endif
