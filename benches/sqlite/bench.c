// Times each operation of the extension at rank 30, in CPU time of this process. Start it with ./run.
#include <sqlite3.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define ROUNDS 3
#define SAMPLES 2000
#define COMMITS 300

typedef struct Event {
  char *text[2];
  sqlite3_int64 key[2];
} Event;

static const char *extension, *path;
static Event *events;
static size_t event_count;
static bool all_integers = true;

static void require(bool holds, const char *otherwise) {
  if (holds) return;
  fprintf(stderr, "bench: %s\n", otherwise);
  exit(1);
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void read_events(const char *name) {
  FILE *file = fopen(name, "r");
  require(file, "cannot open the file");
  Event event;
  for (size_t room = 0; fscanf(file, " %m[^\t\n]\t%m[^\r\n]", &event.text[0], &event.text[1]) == 2;) {
    for (int side = 0; side < 2; side++) {
      char *end;
      event.key[side] = strtoll(event.text[side], &end, 10);
      all_integers &= !*end;
    }
    if (event_count == room) require((events = realloc(events, (room = 2 * room + 1024) * sizeof event)), "no memory");
    events[event_count++] = event;
  }
  require(feof(file) && event_count > 0, "expected lines of row<TAB>column");
  fclose(file);
}

static sqlite3 *connect(void) {
  sqlite3 *db;
  char *message = NULL;
  require(sqlite3_open(path, &db) == SQLITE_OK, "cannot open the database");
  sqlite3_enable_load_extension(db, 1);
  if (sqlite3_load_extension(db, extension, NULL, &message) != SQLITE_OK) require(false, message);
  return db;
}

// Returns the seconds that it took.
static double run(sqlite3 *db, const char *sql) {
  double start = now();
  if (sqlite3_exec(db, sql, NULL, NULL, NULL) != SQLITE_OK) require(false, sqlite3_errmsg(db));
  return now() - start;
}

static sqlite3_stmt *prepare(sqlite3 *db, const char *sql) {
  sqlite3_stmt *statement;
  if (sqlite3_prepare_v2(db, sql, -1, &statement, NULL) != SQLITE_OK) require(false, sqlite3_errmsg(db));
  return statement;
}

// Runs a statement with an event's row as ?1 and its column as ?2, and returns the rows that it gave.
static size_t step(sqlite3_stmt *statement, const Event *event, bool as_text) {
  for (int side = 0; side < sqlite3_bind_parameter_count(statement); side++) {
    if (as_text) {
      sqlite3_bind_text(statement, side + 1, event->text[side], -1, SQLITE_STATIC);
    } else {
      sqlite3_bind_int64(statement, side + 1, event->key[side]);
    }
  }
  size_t rows = 0;
  while (sqlite3_step(statement) == SQLITE_ROW) rows++;
  if (sqlite3_reset(statement) != SQLITE_OK) require(false, sqlite3_errmsg(sqlite3_db_handle(statement)));
  return rows;
}

// Runs `sql` for `count` events spread evenly over the file, and returns the seconds for each.
static double repeat(sqlite3 *db, const char *sql, size_t count, bool as_text) {
  sqlite3_stmt *statement = prepare(db, sql);
  if (count > event_count) count = event_count;
  double start = now();
  for (size_t i = 0, stride = event_count / count; i < count; i++) step(statement, &events[i * stride], as_text);
  double seconds = now() - start;
  sqlite3_finalize(statement);
  return seconds / (double)count;
}

#define STATS "SELECT error FROM dbmf_stats('t')"

// Fills a new table in one transaction, up to a committed and current model. Returns the seconds for each row.
static double load(bool plain, bool as_text, bool by_select) {
  unlink(path);
  sqlite3 *db = connect();
  const char *type = as_text ? "TEXT" : "INTEGER";
  char *create = sqlite3_mprintf(plain ? "CREATE TABLE t(r %s, c %s, PRIMARY KEY(r, c)) WITHOUT ROWID"
                                       : "CREATE VIRTUAL TABLE t USING dbmf(r %s, c %s, rank=30)",
                                 type, type);
  run(db, create);
  sqlite3_free(create);
  if (by_select) {
    run(db, "ATTACH ':memory:' AS memory; CREATE TABLE memory.source(r, c); BEGIN");
    repeat(db, "INSERT INTO source VALUES (?, ?)", event_count, as_text);
    run(db, "COMMIT");
  }
  double start = now();
  run(db, "BEGIN");
  if (by_select) {
    run(db, "INSERT OR IGNORE INTO t SELECT r, c FROM source");
  } else {
    repeat(db, "INSERT OR IGNORE INTO t VALUES (?, ?)", event_count, as_text);
  }
  run(db, plain ? "COMMIT" : "COMMIT;" STATS);
  double seconds = now() - start;
  sqlite3_close(db);
  return seconds / (double)event_count;
}

static void compare_inserts(const char *label, bool as_text, bool by_select) {
  double plain = 1e9, ours = 1e9;
  for (int round = 0; round < ROUNDS; round++) {
    double one = load(true, as_text, by_select), other = load(false, as_text, by_select);
    plain = one < plain ? one : plain;
    ours = other < ours ? other : ours;
  }
  printf("%-44s %10.2f us   plain table %.2f us, ratio %.2f\n", label, ours * 1e6, plain * 1e6, ours / plain);
}

static void show(const char *label, double seconds) {
  printf("%-44s %10.2f %s\n", label, seconds * (seconds < 1e-3 ? 1e6 : 1e3), seconds < 1e-3 ? "us" : "ms");
}

// A cell that is most likely new: the row of one event, and the column of another.
static Event crossing(size_t i) {
  Event event = events[i * 7919 % event_count], other = events[i * 104729 % event_count];
  return (Event){{event.text[0], other.text[1]}, {event.key[0], other.key[1]}};
}

// The child of a fork: commits one row for each byte that it is sent.
static void commit_on_request(int requests, int replies, bool as_text) {
  sqlite3 *db = connect();
  run(db, "PRAGMA synchronous = OFF");
  sqlite3_stmt *insert = prepare(db, "INSERT INTO t VALUES (?, ?)");
  char byte;
  for (size_t i = 1; read(requests, &byte, 1) == 1; i++) {
    Event event = crossing(i);
    step(insert, &event, as_text);
    require(write(replies, &byte, 1) == 1, "the reader is gone");
  }
  sqlite3_finalize(insert);
  sqlite3_close(db);
  _exit(0);
}

static void time_catching_up(bool as_text) {
  int requests[2], replies[2];
  require(pipe(requests) == 0 && pipe(replies) == 0, "no pipe");
  pid_t writer = fork();
  require(writer >= 0, "no process");
  close(requests[writer ? 0 : 1]);
  close(replies[writer ? 1 : 0]);
  if (!writer) commit_on_request(requests[0], replies[1], as_text);
  sqlite3 *db = connect();
  run(db, "PRAGMA synchronous = OFF;" STATS);
  sqlite3_stmt *stats = prepare(db, STATS), *insert = prepare(db, "INSERT INTO t VALUES (?, ?)");
  double foreign = 0, own = 0;
  for (size_t i = 1; i <= COMMITS; i++) {
    char byte = 0;
    require(write(requests[1], &byte, 1) == 1 && read(replies[0], &byte, 1) == 1, "the writer is gone");
    double start = now();
    step(stats, NULL, as_text);
    double between = now();
    Event event = crossing(COMMITS + i);
    step(insert, &event, as_text);
    step(stats, NULL, as_text);
    foreign += between - start;
    own += now() - between;
  }
  close(requests[1]);
  waitpid(writer, NULL, 0);
  show("one-row commit, then stats", own / COMMITS);
  show("stats after another process's one-row commit", foreign / COMMITS);
  sqlite3_finalize(stats);
  sqlite3_finalize(insert);
  sqlite3_close(db);
}

static double time_deletes(sqlite3 *db, const char *sql, size_t count, bool as_text) {
  run(db, STATS "; BEGIN");
  if (count > event_count) count = event_count;
  double each = repeat(db, sql, count, as_text) + run(db, STATS) / (double)count;
  run(db, "ROLLBACK");
  return each;
}

int main(int count, char **arguments) {
  require(count == 4, "usage: bench EXTENSION FILE DATABASE");
  extension = arguments[1];
  path = arguments[3];
  read_events(arguments[2]);
  printf("%s: %zu rows, SQLite %s\n", arguments[2], event_count, sqlite3_libversion());
  bool as_text = !all_integers;
  if (all_integers) compare_inserts("insert, keys as text", true, false);
  compare_inserts("insert by one INSERT ... SELECT", as_text, true);
  compare_inserts("insert", as_text, false);

  sqlite3 *db = connect();
  show("reopen: the first stats", run(db, STATS));
  run(db, "PRAGMA journal_mode = WAL; BEGIN");
  show("look up a pair", repeat(db, "SELECT 1 FROM t WHERE r = ?1 AND c = ?2", SAMPLES, as_text));
  show("look up a row", repeat(db, "SELECT c FROM t WHERE r = ?1", SAMPLES, as_text));
  show("look up a column", repeat(db, "SELECT r FROM t WHERE c = ?2", SAMPLES, as_text));
  show("stats", repeat(db, STATS, SAMPLES, as_text));
  show("all members", repeat(db, "SELECT * FROM dbmf_members('t')", 10, as_text));
  show("the factors of a key", repeat(db, "SELECT factor FROM dbmf_members('t') WHERE key = ?1", SAMPLES, as_text));
  show("recommend: the first", repeat(db, "SELECT * FROM dbmf_recommend('t', ?1, 10)", 1, as_text));
  show("recommend 10", repeat(db, "SELECT * FROM dbmf_recommend('t', ?1, 10)", SAMPLES, as_text));
  run(db, "COMMIT");
  show("delete a pair", time_deletes(db, "DELETE FROM t WHERE r = ?1 AND c = ?2", SAMPLES, as_text));
  show("delete a row", time_deletes(db, "DELETE FROM t WHERE r = ?1", 50, as_text));
  show("delete a column", time_deletes(db, "DELETE FROM t WHERE c = ?2", 50, as_text));
  run(db, STATS);
  show("refine", run(db, "SELECT dbmf_refine('t')"));
  show("fit", run(db, "SELECT dbmf_fit('t')"));
  sqlite3_close(db);
  time_catching_up(as_text);
  return 0;
}
