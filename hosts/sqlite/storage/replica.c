#include "storage/replica.h"

#include "storage/checkpoint.h"
#include "storage/log.h"
#include "storage/pending.h"
#include "storage/replay.h"
#include "storage/shadow.h"
#include "storage/watch.h"

// A checkpoint is due when the log holds this many operations, and this share of the 1s: then replaying it takes about
// as long as loading a checkpoint.
#define MIN_BACKLOG 1000
#define ONES_PER_BACKLOG 8

// A side's lines times the sum of both costs stay below 2^31. Half of that leaves room for lines that have no 1.
#define NEAR_LINE_LIMIT (1 << 30)
#define MAX_COSTS 2000

// A scorer is rebuilt once there has been more than one event for this many 1s.
#define ONES_PER_SCORER_EVENT 100

dbmf_stats replica_stats(const Store *store) {
  dbmf_stats stats = {.size = sizeof stats};
  dbmf_get_stats(store->replica.model, &stats);
  return stats;
}

typedef int (*CellVisitor)(Store *store, const dbmf_id ids[2]);

static int visit_cells(Store *store, const KeyColumn keys[2], CellVisitor visit, uint64_t *count) {
  sqlite3_stmt *cells;
  TRY(shadow_borrow(store, SCAN_CELLS, &cells));
  int rc;
  bool more;
  for (*count = 0; (rc = shadow_step(store, cells, &more)) == SQLITE_OK && more; ++*count) {
    dbmf_id ids[2];
    if ((rc = shadow_read_cell(store, keys, cells, ids)) != SQLITE_OK || (rc = visit(store, ids)) != SQLITE_OK) break;
  }
  return shadow_return(store, SCAN_CELLS, cells, rc);
}

static int mismatch(Store *store) { return store_damaged(store, "its cells differ from its checkpoint and log"); }

static int expect_cell(Store *store, const dbmf_id ids[2]) {
  bool is_one = false;
  dbmf_contains(store->replica.model, ids[0], ids[1], &is_one);
  return is_one ? SQLITE_OK : mismatch(store);
}

static int catch_up(Store *store) {
  Replica *replica = &store->replica;
  bool found = false;
  if (replica->model) TRY(replay_log(store, &found));
  if (!found) {
    store_drop_model(store);
    store_prune(store->connection);
    TRY(checkpoint_read(store, &replica->model, &replica->mark));
    replica->skipped = replica_stats(store).skipped;
    TRY(replay_log(store, &found));
    if (!found) return store_damaged(store, "its log does not start at its checkpoint");
  }
  dbmf_stats stats = replica_stats(store);
  // A step that was left out for want of memory gives other factors than those that every other connection sees.
  if (stats.skipped != replica->skipped) return store_status(store, DBMF_OUT_OF_MEMORY, NULL);
  return stats.ones == (uint64_t)replica->mark.ones ? SQLITE_OK : mismatch(store);
}

static int verify(Store *store, const KeyColumn keys[2]) {
  uint64_t count;
  TRY(visit_cells(store, keys, expect_cell, &count));
  store->replica.verified = count == (uint64_t)store->replica.mark.ones;
  return store->replica.verified ? SQLITE_OK : mismatch(store);
}

int replica_sync(Store *store, const KeyColumn keys[2]) {
  TRY(pending_write(store));
  int rc = catch_up(store);
  if (rc == SQLITE_OK && !store->replica.verified) rc = verify(store, keys);
  if (rc != SQLITE_OK && rc != SQLITE_INTERRUPT) store_drop_model(store);
  return rc;
}

int replica_publish(Store *store) {
  dbmf_stats stats = replica_stats(store);
  store_drop_scorer(store);
  store->replica.mark = (Mark){0, shadow_random(), (int64_t)stats.ones};
  store->replica.skipped = stats.skipped;
  store->replica.verified = true;
  return checkpoint_write(store);
}

static int add_cell(Store *store, const dbmf_id ids[2]) {
  dbmf_error error;
  return store_status(store, dbmf_update(store->replica.model, DBMF_ADD, ids[0], ids[1], NULL, &error), &error);
}

int replica_rebuild(Store *store, const KeyColumn keys[2], const dbmf_options *options, int64_t id) {
  store_drop_model(store);
  store_prune(store->connection);
  dbmf_error error;
  uint64_t count;
  int rc = store_status(store, dbmf_create(options, &SQLITE_MEMORY, &store->replica.model, &error), &error);
  if (rc == SQLITE_OK) rc = visit_cells(store, keys, add_cell, &count);
  if (rc == SQLITE_OK) rc = shadow_write_config(store, id, store->replica.model);
  if (rc == SQLITE_OK) rc = replica_publish(store);
  if (rc != SQLITE_OK) store_drop_model(store);
  return rc;
}

// When SQLite itself runs out of memory it rolls back, or fails every statement until the outermost has ended.
static bool transaction_is_intact(Store *store) {
  return shadow_run(store, CHECK_INTERRUPT) == SQLITE_OK &&
         sqlite3_txn_state(store->connection->db, store->schema) == SQLITE_TXN_WRITE;
}

// A log that passed the library's limit on lines could not be replayed. So a table with enough 1s to come near it
// shows each commit to the model, which refuses in time.
static int check_line_limit(Store *store, const KeyColumn keys[2], int64_t ones) {
  if (ones < NEAR_LINE_LIMIT / MAX_COSTS) return SQLITE_OK;
  Settings settings = {0};
  TRY(shadow_read_settings(store, &settings));
  uint64_t costs = settings.values[MISS_COST] + settings.values[EXTRA_COST];
  return costs && (uint64_t)ones >= NEAR_LINE_LIMIT / costs ? replica_sync(store, keys) : SQLITE_OK;
}

int replica_renew_if_due(Store *store, const KeyColumn keys[2]) {
  if (!store->logged) return SQLITE_OK;
  store->logged = false;
  Head head;
  int rc = log_head(store, &head);
  // The log took an entry in this transaction, so it is not damaged: a rename or a rollback has taken its name.
  if (rc == SQLITE_CORRUPT_VTAB) return SQLITE_OK;
  TRY(rc);
  TRY(check_line_limit(store, keys, head.mark.ones));
  if (head.backlog < MIN_BACKLOG || head.backlog < head.mark.ones / ONES_PER_BACKLOG) {
    store->postponed_until = 0;
    return SQLITE_OK;
  }
  if (head.backlog < store->postponed_until) return SQLITE_OK;
  rc = replica_sync(store, keys);
  // The log is enough to commit, if it was only the model that found no memory.
  bool postponed = rc == SQLITE_NOMEM && transaction_is_intact(store);
  if (rc == SQLITE_OK) rc = checkpoint_write(store);
  if (rc == SQLITE_NOMEM) {
    store_drop_model(store);
    store->postponed_until = 2 * head.backlog;
  }
  return postponed ? SQLITE_OK : rc;
}

int replica_scorer(Store *store, const dbmf_scorer **scorer) {
  Replica *replica = &store->replica;
  dbmf_stats stats = replica_stats(store);
  dbmf_scorer_stats built = {.size = sizeof built};
  if (replica->scorer) dbmf_scorer_get_stats(replica->scorer, &built);
  if (stats.events - built.events > stats.ones / ONES_PER_SCORER_EVENT) store_drop_scorer(store);
  if (!replica->scorer) {
    Watch watch = {.store = store};
    dbmf_error error;
    dbmf_status status =
        dbmf_scorer_create(replica->model, &SQLITE_MEMORY, watch_progress, &watch, &replica->scorer, &error);
    TRY(watch_outcome(&watch, status, &error));
  }
  *scorer = replica->scorer;
  return SQLITE_OK;
}

int replica_line_ones(Store *store, dbmf_side side, dbmf_id line, dbmf_id **ones, size_t *count) {
  TRY(store_status(store, dbmf_line_ones(store->replica.model, side, line, NULL, 0, count), NULL));
  if (!(*ones = allocate(*count, sizeof **ones))) return SQLITE_NOMEM;
  dbmf_line_ones(store->replica.model, side, line, *ones, *count, count);
  return SQLITE_OK;
}
