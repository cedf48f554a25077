#include "storage/pending.h"

#include "storage/log.h"
#include "storage/shadow.h"

// About the most that one entry of the log holds.
#define ENTRY_BYTES (32 * 1024)

static int write_cells(Store *store, Query query, const Operation *operations, int count, int64_t *change) {
  sqlite3_stmt *statement;
  TRY(shadow_borrow(store, query, &statement));
  int rc = SQLITE_OK;
  for (int i = 0; i < 2 * count && rc == SQLITE_OK; i++)
    rc = key_bind(statement, i + 1, operations[i / 2].ids[i % 2], SQLITE_STATIC);
  TRY(shadow_finish(store, query, statement, rc));
  *change += (query == REMOVE_CELL ? -1 : 1) * sqlite3_changes(store->connection->db);
  return SQLITE_OK;
}

int pending_write_cell(Store *store, const Operation *operation, int64_t *change) {
  return write_cells(store, operation->kind == OPERATION_ADD ? ADD_CELL : REMOVE_CELL, operation, 1, change);
}

static int write_entry(Store *store, const Buffer *operations) {
  Head head;
  TRY(log_head(store, &head));
  Reader reader = reader_of(operations->bytes, operations->size);
  int64_t total = 0, added = 0, removed = 0;
  for (int count = CELL_GROUP; count == CELL_GROUP; total += count) {
    Operation group[CELL_GROUP];
    int additions = 0;
    for (count = 0; count < CELL_GROUP && operation_read(&reader, &group[count]); count++) {
      additions += group[count].kind == OPERATION_ADD;
    }
    if (additions == CELL_GROUP) {
      TRY(write_cells(store, ADD_CELL_GROUP, group, count, &added));
      continue;
    }
    for (int i = 0; i < count; i++) {
      TRY(pending_write_cell(store, &group[i], group[i].kind == OPERATION_ADD ? &added : &removed));
    }
  }
  // Duplicates among other operations stay in the entry, and the model passes over them.
  return added || removed ? log_append(store, &head.mark, operations, total, added + removed) : SQLITE_OK;
}

// SQLite tells a table nothing of a rollback to a savepoint that is older than the table. By then the name may be free,
// or stand for a table that was dropped since; the id shows it.
static int discard_if_uncreated(Store *store) {
  Pending *pending = &store->pending;
  if (!pending->created_id) return SQLITE_OK;
  int64_t id;
  int rc = shadow_read_id(store, &id);
  if (rc != SQLITE_OK && rc != SQLITE_CORRUPT_VTAB) return rc;
  problem_clear(&store->connection->problem);
  if (id != pending->created_id) {
    pending->operations.size = 0;
    pending->created_id = 0;
  }
  return SQLITE_OK;
}

static int refuse_if_failed(Store *store) {
  if (store->pending.failure == SQLITE_OK) return SQLITE_OK;
  return problem_set(&store->connection->problem, store->pending.failure,
                     "dbmf: a write to \"%w\" failed earlier in this transaction (%s), so it can only be rolled back",
                     store->name, sqlite3_errstr(store->pending.failure));
}

int pending_write(Store *store) {
  Pending *pending = &store->pending;
  TRY(refuse_if_failed(store));
  if (pending->operations.size == 0) return SQLITE_OK;
  unsigned transactions = pending->transactions;
  pending->writing = true;
  int rc = discard_if_uncreated(store);
  if (rc == SQLITE_OK && pending->operations.size > 0) rc = write_entry(store, &pending->operations);
  pending->writing = false;
  pending->operations.size = 0;
  // They may be of statements that have succeeded, so the transaction cannot go on without them.
  if (transactions == pending->transactions) pending->failure = rc;
  return rc;
}

int pending_add(Store *store, const Operation *operation) {
  TRY(refuse_if_failed(store));
  TRY(operation_append(&store->pending.operations, operation));
  return store->pending.operations.size < ENTRY_BYTES ? SQLITE_OK : pending_write(store);
}

int pending_begin(Store *store) { return discard_if_uncreated(store); }

int pending_savepoint(Store *store) {
  Pending *pending = &store->pending;
  // Only a trigger or a foreign key on a shadow table makes a write begin a savepoint. The pager then begins the outer
  // statement's savepoint with it, too early.
  pending->nested_savepoint = pending->writing;
  if (pending->writing || pending->failure) return SQLITE_OK;
  int rc = pending_write(store);
  pending->misplaced_savepoint |= pending->nested_savepoint;
  return rc;
}

void pending_rollback_to(Store *store) {
  Pending *pending = &store->pending;
  pending->operations.size = 0;
  if (pending->misplaced_savepoint) pending->failure = SQLITE_ABORT;
}

void pending_end(Store *store) {
  Pending *pending = &store->pending;
  // The buffer stays: a failing statement of `pending_write` may be what called this.
  *pending = (Pending){.operations = pending->operations, .transactions = pending->transactions + 1};
  pending->operations.size = 0;
}
