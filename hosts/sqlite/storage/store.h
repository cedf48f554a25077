// What a connection keeps for each dbmf table.
//
// SQLite disconnects a virtual table at every change of schema, and may hold two instances of it at once. So all state
// is in one store per name, which the instances share and whose model outlives them.
#ifndef DBMF_SQLITE_STORE_H
#define DBMF_SQLITE_STORE_H

#include "base/memory.h"
#include "base/problem.h"

// The statements that a store keeps prepared; their SQL is in shadow.c.
typedef enum Query {
  ADD_CELL,
  ADD_CELL_GROUP,
  REMOVE_CELL,
  FIND_CELL,
  FIND_ROW,
  SCAN_CELLS,
  READ_HEAD,
  READ_LOG,
  APPEND_LOG,
  CLEAR_LOG,
  READ_CHECKPOINT,
  APPEND_CHECKPOINT,
  CLEAR_CHECKPOINT,
  READ_CONFIG,
  WRITE_CONFIG,
  CHECK_INTERRUPT,
  QUERY_COUNT
} Query;

// The state of a table after one entry of its log.
typedef struct Mark {
  // Rises by about one for each operation.
  int64_t position;
  // Random, because a rollback frees positions for another history.
  int64_t stamp;
  int64_t ones;
} Mark;

// The open transaction's operations that are not yet in the shadow tables. See pending.h.
typedef struct Pending {
  Buffer operations;
  // The table's id, while the transaction that created it is open; else 0.
  int64_t created_id;
  // The code of a failed write, after which the transaction must not commit.
  int failure;
  bool writing;
  // A statement of the write began a savepoint of its own.
  bool nested_savepoint;
  // A savepoint may have begun before the operations that were written for it, so a rollback to it would lose them.
  bool misplaced_savepoint;
  // Tells a write that SQLite ended the transaction under it.
  unsigned transactions;
} Pending;

// The model in memory: a cache of the checkpoint and the log. See replica.h.
typedef struct Replica {
  dbmf_model *model;
  dbmf_scorer *scorer;
  // The last entry that the model has taken in, and the bytes of it that are left if that was interrupted.
  Mark mark;
  size_t bytes_left;
  // The model's count of skipped steps when it last matched what is stored.
  uint64_t skipped;
  // Whether it has been compared with the cells.
  bool verified;
} Replica;

typedef struct Store {
  struct Connection *connection;
  struct Store *next;
  char *schema, *name;
  // The instances of the virtual table that use it.
  int users;
  sqlite3_stmt *statements[QUERY_COUNT];
  Pending pending;
  Replica replica;
  // The transaction has added to the log.
  bool logged;
  // After a checkpoint found no memory: how long the log must be for the next try.
  int64_t postponed_until;
} Store;

// The extension's state on one database connection.
typedef struct Connection {
  sqlite3 *db;
  // The modules and functions that are registered with it.
  int users;
  Store *stores;
  Problem problem;
  dbmf_workspace *workspace;
  // What a function is asking of a table through its hidden column. See link.h.
  struct Request *request;
} Connection;

// What SQLite keeps with a module or a function. The last to be freed frees the connection's state.
typedef struct Registration {
  Connection *connection;
  const void *description;
} Registration;

Registration *registration_new(Connection *connection, const void *description);
void registration_free(void *registration);

// Gives up one use of the state.
void connection_release(Connection *connection);

// Finds or makes the store of a table; NULL without memory.
Store *store_open(Connection *connection, const char *schema, const char *name);
void store_close(Store *store);

void store_drop_model(Store *store);
void store_drop_scorer(Store *store);

// Frees the models of tables that have been detached, or dropped or renamed by another connection.
void store_prune(Connection *connection);

// Records why the shadow tables cannot be used, and what to do about it.
int store_damaged(Store *store, const char *why);

// As `problem_from_library`, with the table's name and the remedy where it is damaged.
int store_status(Store *store, dbmf_status status, const dbmf_error *error);

#endif
