#include "storage/replay.h"

#include "storage/log.h"
#include "storage/shadow.h"
#include "storage/watch.h"

// The events that the library gets at once, between two looks for an interrupt.
#define BATCH 128

static bool is_event(const Operation *operation) { return operation->kind <= OPERATION_REMOVE_COLUMN; }

static int apply_events(Store *store, Reader *reader) {
  dbmf_operation kinds[BATCH];
  dbmf_id rows[BATCH], columns[BATCH];
  size_t count = 0;
  Operation next;
  for (Reader rest = *reader; count < BATCH && operation_read(&rest, &next) && is_event(&next); *reader = rest) {
    kinds[count] = (dbmf_operation)next.kind;
    rows[count] = next.ids[DBMF_ROWS];
    columns[count++] = next.ids[DBMF_COLUMNS];
  }
  dbmf_error error;
  dbmf_status status = dbmf_update_batch(store->replica.model, kinds, dbmf_id_list(rows, count),
                                         dbmf_id_list(columns, count), NULL, NULL, NULL, &error);
  return store_status(store, status, &error);
}

static int apply_sweep(Store *store, const dbmf_id ids[2]) {
  dbmf_model *model = store->replica.model;
  dbmf_status status = dbmf_update(model, DBMF_REMOVE, ids[0], ids[1], NULL, NULL);
  for (dbmf_side side = 0; side < 2 && status == DBMF_OK; side++) {
    size_t ones;
    status = dbmf_line_ones(model, side, ids[side], NULL, 0, &ones);
    if (status == DBMF_OK && ones == 0) {
      status = dbmf_update(model, side == DBMF_ROWS ? DBMF_REMOVE_ROW : DBMF_REMOVE_COLUMN, ids[0], ids[1], NULL, NULL);
    }
  }
  return store_status(store, status, NULL);
}

static int apply_refine(Store *store, uint64_t budget) {
  Watch watch = {.store = store};
  dbmf_error error;
  store_drop_scorer(store);
  int rc =
      watch_outcome(&watch, dbmf_refine(store->replica.model, budget, watch_progress, &watch, NULL, &error), &error);
  if (rc != SQLITE_OK) store_drop_model(store);
  return rc;
}

// Applies the last `bytes_left` bytes of an entry.
static int apply_entry(Store *store, Reader reader) {
  Replica *replica = &store->replica;
  reader.next = reader.end - replica->bytes_left;
  while (replica->bytes_left > 0) {
    Reader rest = reader;
    Operation operation;
    if (!operation_read(&rest, &operation)) return store_damaged(store, "its log holds an unknown operation");
    if (is_event(&operation)) {
      TRY(apply_events(store, &reader));
    } else {
      TRY(operation.kind == OPERATION_SWEEP ? apply_sweep(store, operation.ids)
                                            : apply_refine(store, operation.ids[0].key));
      reader = rest;
    }
    replica->bytes_left = (size_t)(reader.end - reader.next);
    if (replica->bytes_left > 0) TRY(shadow_run(store, CHECK_INTERRUPT));
  }
  return SQLITE_OK;
}

static Reader operations_of(sqlite3_stmt *entry) {
  const void *bytes = sqlite3_column_type(entry, 4) == SQLITE_BLOB ? sqlite3_column_blob(entry, 4) : NULL;
  return bytes ? reader_of(bytes, (size_t)sqlite3_column_bytes(entry, 4)) : reader_of("", 0);
}

static int apply_entries(Store *store, sqlite3_stmt *entries, bool *found) {
  Replica *replica = &store->replica;
  bool more;
  TRY(shadow_step(store, entries, &more));
  if (!more) return SQLITE_OK;
  Mark mark = log_mark(entries);
  Reader operations = operations_of(entries);
  // A checkpoint keeps the mark of the last entry and drops its operations.
  *found = mark.position == replica->mark.position && mark.stamp == replica->mark.stamp &&
           mark.ones == replica->mark.ones && replica->bytes_left <= (size_t)(operations.end - operations.next);
  while (*found) {
    TRY(apply_entry(store, operations));
    TRY(shadow_step(store, entries, &more));
    if (!more) break;
    mark = log_mark(entries);
    operations = operations_of(entries);
    if (sqlite3_column_int64(entries, 3) != log_checksum(replica->mark, mark, operations)) {
      return store_damaged(store, "an entry of its log is missing or changed");
    }
    replica->mark = mark;
    replica->bytes_left = (size_t)(operations.end - operations.next);
  }
  return SQLITE_OK;
}

int replay_log(Store *store, bool *found) {
  sqlite3_stmt *entries;
  *found = false;
  TRY(shadow_borrow(store, READ_LOG, &entries));
  sqlite3_bind_int64(entries, 1, store->replica.mark.position);
  sqlite3_bind_int(entries, 2, store->replica.bytes_left > 0);
  return shadow_return(store, READ_LOG, entries, apply_entries(store, entries, found));
}
