// Fails each allocation of SQLite's allocator in turn, once and for good, in every kind of statement. Each time the
// statement succeeds or reports SQLITE_NOMEM, no connection sees a state in between, a retry works, and nothing leaks.
//
//   faults EXTENSION STRIDE      tries every STRIDE-th allocation
#include <sqlite3.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Step {
  const char *sql;
  // It stores its model whole, so a step that the library skips may give it other factors.
  bool may_vary;
} Step;

#define SERIES(from, to) "WITH n(i) AS (SELECT " #from " UNION ALL SELECT i + 1 FROM n WHERE i < " #to ") "
#define EVENTS "INSERT INTO t SELECT i % 31, 'item' || (i % 31 / 8 * 5 + i % 7) FROM n"

static const Step STEPS[] = {
    {"CREATE VIRTUAL TABLE t USING dbmf(a, b TEXT, rank=3)", false},
    {SERIES(0, 90) EVENTS, false},
    {"SELECT * FROM dbmf_stats('t'), dbmf_options('main.t')", false},
    {"SELECT * FROM dbmf_factors('t') JOIN dbmf_members('t') USING (factor)", false},
    {"SELECT * FROM t, dbmf_covering('t', a, b), dbmf_members('t') WHERE b = 'item1' AND key = a", false},
    {"SELECT * FROM dbmf_recommend('t', '1', 2), dbmf_recommend_for('t', '[\"item1\", 2]', 1)", false},
    {"SELECT * FROM dbmf_fold_in('t', '[\"item1\"]')", false},
    {"BEGIN; DELETE FROM t WHERE a = 1 AND b = 'item1'; SAVEPOINT s; DELETE FROM t WHERE b = 'item2'; ROLLBACK TO s;"
     "UPDATE t SET a = 50 WHERE a = 2; DELETE FROM t WHERE b = 'item3'; COMMIT",
     false},
    // Long enough for a checkpoint.
    {SERIES(100, 1100) EVENTS, false},
    {"SELECT dbmf_remove_column('t', 'item6')", false},
    {"SELECT dbmf_refine('t')", false},
    {"SELECT dbmf_purge('t')", false},
    {"SELECT dbmf_fit('t', 'budget=2000')", true},
    {"SELECT dbmf_set('t', 'miss_cost=2')", true},
    {"SELECT dbmf_rebuild('t')", true},
    {"BEGIN; ALTER TABLE t RENAME TO u; DELETE FROM u WHERE a = 9; ALTER TABLE u RENAME TO t; COMMIT", false},
    {"DROP TABLE t", false},
};

static const char *extension, *running = "";
static sqlite3_mem_methods real;
// The allocations until the first failure, or below 0 while none is to fail.
static long countdown = -1, target;
static bool for_good, has_failed;

static bool fails(void) {
  if (countdown < 0 || countdown-- > 0) return false;
  countdown = for_good ? 0 : -1;
  return has_failed = true;
}

static void *failing_malloc(int size) { return fails() ? NULL : real.xMalloc(size); }
static void *failing_realloc(void *block, int size) { return fails() ? NULL : real.xRealloc(block, size); }

static void require(bool holds, const char *otherwise) {
  if (holds) return;
  fprintf(stderr, "%s\nfailing allocation %ld%s of: %s\n", otherwise, target, for_good ? " and later" : "", running);
  exit(1);
}

static void run(sqlite3 *db, const char *sql) {
  if (sqlite3_exec(db, sql, NULL, NULL, NULL) != SQLITE_OK) require(false, sqlite3_errmsg(db));
}

static sqlite3 *open_bare(const char *path) {
  sqlite3 *db;
  require(sqlite3_open(path, &db) == SQLITE_OK, "cannot open the database");
  sqlite3_db_config(db, SQLITE_DBCONFIG_LOOKASIDE, NULL, 0, 0);
  sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
  sqlite3_enable_load_extension(db, 1);
  return db;
}

static sqlite3 *connect(const char *path) {
  sqlite3 *db = open_bare(path);
  require(sqlite3_load_extension(db, extension, NULL, NULL) == SQLITE_OK, "cannot load the extension");
  run(db, "PRAGMA synchronous = OFF");
  return db;
}

static void disconnect(sqlite3 *db) { require(sqlite3_close(db) == SQLITE_OK, "a statement was left open"); }

static void copy_file(const char *from, const char *to) {
  static char bytes[1 << 20];
  FILE *in = fopen(from, "rb"), *out = fopen(to, "wb");
  require(in && out, "cannot copy the database");
  fwrite(bytes, 1, fread(bytes, 1, sizeof bytes, in), out);
  require(feof(in) && fclose(in) == 0 && fclose(out) == 0, "cannot copy the database");
}

static int hash_row(void *context, int count, char **values, char **names) {
  (void)names;
  unsigned long *hash = context;
  for (int i = 0; i < count; i++) {
    for (const char *next = values[i]; *next; next++) *hash = *hash * 1000003 + (unsigned char)*next;
    *hash *= 31;
  }
  return 0;
}

// A hash of the rows, and of the factors if asked; 0 if there is no table.
static unsigned long state(sqlite3 *db, bool with_factors) {
  unsigned long hash = 0;
  sqlite3_exec(db, "SELECT name FROM sqlite_schema ORDER BY name", hash_row, &hash, NULL);
  const char *sql = with_factors ? "SELECT * FROM t; SELECT * FROM dbmf_members('t')" : "SELECT * FROM t";
  if (hash && sqlite3_exec(db, sql, hash_row, &hash, NULL) != SQLITE_OK) require(false, sqlite3_errmsg(db));
  return hash;
}

// Returns whether the statement got as far as allocation `target`.
static bool try_step(const Step *step, unsigned long before, unsigned long after, bool warm) {
  copy_file("before.db", "try.db");
  sqlite3 *db = connect("try.db");
  if (warm) state(db, true);
  countdown = target, has_failed = false;
  int rc = sqlite3_exec(db, step->sql, NULL, NULL, NULL);
  countdown = -1;
  if (rc != SQLITE_OK) {
    require(has_failed && (rc == SQLITE_NOMEM || sqlite3_extended_errcode(db) == SQLITE_IOERR_NOMEM),
            sqlite3_errmsg(db));
    if (!sqlite3_get_autocommit(db)) run(db, "ROLLBACK");
    // A function can run out of memory for its result, after its work has been committed.
    if (state(db, true) == before) run(db, step->sql);
  }
  require(state(db, !step->may_vary) == after, "the outcome differs from that of an undisturbed run");
  sqlite3 *other = connect("try.db");
  require(state(other, true) == state(db, true), "two connections see different factors");
  disconnect(other);
  disconnect(db);
  return has_failed;
}

static bool try_loading(void) {
  sqlite3 *db = open_bare(":memory:");
  countdown = target, has_failed = false;
  sqlite3_load_extension(db, extension, NULL, NULL);
  countdown = -1;
  disconnect(db);
  return has_failed;
}

int main(int count, char **arguments) {
  require(count == 3, "usage: faults EXTENSION STRIDE");
  extension = arguments[1];
  long stride = atol(arguments[2]), tries = 0;
  sqlite3_config(SQLITE_CONFIG_GETMALLOC, &real);
  sqlite3_mem_methods failing = real;
  failing.xMalloc = failing_malloc;
  failing.xRealloc = failing_realloc;
  sqlite3_config(SQLITE_CONFIG_MALLOC, &failing);

  running = "loading the extension";
  for (target = 0; try_loading(); target++) require(sqlite3_memory_used() == 0, "memory leaked");
  remove("after.db");
  for (const Step *step = STEPS; step < STEPS + sizeof STEPS / sizeof *STEPS; step++) {
    running = step->sql;
    sqlite3 *db = connect("after.db");
    copy_file("after.db", "before.db");
    unsigned long before = state(db, true);
    run(db, step->sql);
    unsigned long after = state(db, !step->may_vary);
    disconnect(db);
    for (int mode = 0; mode < 4; mode++) {
      for_good = mode & 1;
      for (target = mode * stride / 4; try_step(step, before, after, mode & 2); target += stride, tries++) {
        require(sqlite3_memory_used() == 0, "memory leaked");
      }
    }
  }
  printf("%ld failed allocations did no harm\n", tries);
  return 0;
}
