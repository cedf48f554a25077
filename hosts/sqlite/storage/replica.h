// The model as a cache. Writes go to the log alone, and the model follows the log when something needs it.
#ifndef DBMF_SQLITE_REPLICA_H
#define DBMF_SQLITE_REPLICA_H

#include "base/key.h"
#include "storage/store.h"

// Makes the model that of the table as the running statement sees it.
int replica_sync(Store *store, const KeyColumn keys[2]);

// Makes a model of all the cells, in the order of their keys, and starts a history with it.
int replica_rebuild(Store *store, const KeyColumn keys[2], const dbmf_options *options, int64_t id);

// Stores the model after a change that is in no log, as the start of a new history.
int replica_publish(Store *store);

// Before a commit: renews the checkpoint if the log has grown long.
int replica_renew_if_due(Store *store, const KeyColumn keys[2]);

// A scorer that is fresh enough for a model that is in sync.
int replica_scorer(Store *store, const dbmf_scorer **scorer);

dbmf_stats replica_stats(const Store *store);

// Lists where a line has 1s, in memory that sqlite3_free takes back.
int replica_line_ones(Store *store, dbmf_side side, dbmf_id line, dbmf_id **ones, size_t *count);

#endif
