// The write path. INSERT and DELETE only collect operations; these reach the cells and the log together, in groups.
//
// They are written before anything reads the table, before any savepoint begins and before a commit. So what is
// pending is always newer than the newest savepoint, and every rollback simply discards it.
#ifndef DBMF_SQLITE_PENDING_H
#define DBMF_SQLITE_PENDING_H

#include "storage/operation.h"
#include "storage/store.h"

// Takes an addition, a removal or a sweep.
int pending_add(Store *store, const Operation *operation);

// Writes what is pending. After a failure, this fails until the transaction ends.
int pending_write(Store *store);

// The steps of a transaction.
int pending_begin(Store *store);
int pending_savepoint(Store *store);
void pending_rollback_to(Store *store);
void pending_end(Store *store);

// Adds or removes one cell without logging it, and counts the change in the number of 1s.
int pending_write_cell(Store *store, const Operation *operation, int64_t *change);

#endif
