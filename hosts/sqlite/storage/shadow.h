// The four ordinary tables that hold a dbmf table, and all the SQL that is run on them.
#ifndef DBMF_SQLITE_SHADOW_H
#define DBMF_SQLITE_SHADOW_H

#include "base/key.h"
#include "base/settings.h"
#include "storage/store.h"

// The cells that ADD_CELL_GROUP takes.
#define CELL_GROUP 128

// Whether `suffix` names one of them: the module's xShadowName.
int shadow_is_name(const char *suffix);

int shadow_create(Store *store, const KeyColumn keys[2]);
// Makes those that are missing, except the cells.
int shadow_restore(Store *store);
int shadow_rename(Store *store, const char *name);
int shadow_drop(Store *store);

// Lends a statement, which `shadow_return` resets and takes back. Each borrower has one of its own.
int shadow_borrow(Store *store, Query query, sqlite3_stmt **statement);
// Returns `rc`. The statement may be NULL.
int shadow_return(Store *store, Query query, sqlite3_stmt *statement, int rc);

// Steps once, and says whether that gave a row.
int shadow_step(Store *store, sqlite3_stmt *statement, bool *has_row);
// Unless `rc` is a failure, runs a borrowed statement to its end. Then returns it.
int shadow_finish(Store *store, Query query, sqlite3_stmt *statement, int rc);
// Runs a statement that has no parameters.
int shadow_run(Store *store, Query query);

// Reads both keys of the current row of a query on the cells.
int shadow_read_cell(Store *store, const KeyColumn keys[2], sqlite3_stmt *statement, dbmf_id ids[2]);

// Writes the format version, the table's id and the model's options.
int shadow_write_config(Store *store, int64_t id, const dbmf_model *model);
// Overwrites `settings` with the options as last set, unless those are damaged.
int shadow_read_settings(Store *store, Settings *settings);
// The id in the config table, or 0.
int shadow_read_id(Store *store, int64_t *id);
// Fails unless this extension reads the stored `version`, which may be NULL.
int shadow_check_version(Store *store, sqlite3_value *version);
int shadow_require_version(Store *store);

// A random number other than 0, for ids and stamps.
int64_t shadow_random(void);

#endif
