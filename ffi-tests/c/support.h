// What the C tests share: checks, an allocator that keeps accounts, small data, and a recount.
#ifndef SUPPORT_H
#define SUPPORT_H

#include <dbmf.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define CHECK(holds) ((holds) ? (void)0 : fail(__FILE__, __LINE__, #holds, "is false"))
#define EXPECT(status, call) expect(status, call, __FILE__, __LINE__, #call)
#define OK(call) EXPECT(DBMF_OK, call)
#define INVALID(call) EXPECT(DBMF_INVALID_ARGUMENT, call)

// Printed with a failure, to say which case of a loop it was.
extern char current_case[128];
__attribute__((noreturn)) void fail(const char* file, int line, const char* what, const char* why);
void expect(dbmf_status wanted, dbmf_status got, const char* file, int line, const char* call);

// ---- Memory (pool.c) ----

// The account of one dbmf_memory. Its blocks are aligned to 8 and never to 16.
typedef struct {
  size_t held, peak;
  void (*hook)(void*);  // Called on every allocation and release.
  void* hook_context;
} pool;
dbmf_memory memory_of(pool* pool, size_t limit);

// Makes allocation number `nth` from now fail, counting from 1, in pools and in malloc; with `for_good`, all later too.
void fail_allocation(size_t nth, bool for_good);
void heal_allocator(void);
size_t refusals(void);

// The library's use of malloc and its kin, which the linker routes through pool.c.
size_t global_calls(void);
size_t global_blocks(void);

// ---- Data (data.c) ----

// Tests number their lines. A third of the numbers stand for names, the rest for keys from all over the range.
enum { MOST_LINES = 512, MOST_RANK = 128, MOST_EVENTS = 4096 };
dbmf_id id_of(size_t line);
size_t line_of(dbmf_id id);

typedef struct {
  size_t count;
  uint8_t operations[MOST_EVENTS];
  dbmf_id rows[MOST_EVENTS], columns[MOST_EVENTS];
} stream;
// Events in `groups` overlapping blocks, a tenth of them noise; with `removals`, all four operations.
void make_stream(stream* events, size_t count, size_t groups, bool removals, uint64_t seed);
dbmf_status apply(dbmf_model* model, const stream* events, size_t from, size_t to, dbmf_batch* batch);

dbmf_model* new_model(dbmf_options options, const dbmf_memory* memory);
// A model of rank 4 that has seen 600 additions and has factors.
dbmf_model* sample_model(const dbmf_memory* memory);
dbmf_stats stats_of(const dbmf_model* model);
// A hash of the snapshot.
uint64_t fingerprint(const dbmf_model* model);

// Bytes with a position, for the read and write callbacks.
typedef struct {
  size_t size, read;
  unsigned char bytes[1 << 17];
} tape;
int write_tape(void* tape, const void* bytes, size_t size);
int read_tape(void* tape, void* buffer, size_t capacity, size_t* filled);

// A progress callback that stops a call at its first report.
int stop_at_once(void* context, uint64_t work, uint64_t cost);

// ---- The recount (recount.c) ----

// Lists the cells and the factors, and checks every other query and every gain against a plain count of those.
void recount(const dbmf_model* model);

// Checks that a filter at the rate 0.01 has no false "no" (serving.c).
void expect_every_membership(const dbmf_bloom* bloom, const dbmf_model* model);

// ---- The tests ----

void test_model(void);
void test_serving(void);
void test_arguments(void);
void test_reentry(void);
void test_cancellation(void);
void test_threads(void);
// Fails every `stride`-th allocation in turn.
void test_allocations(size_t stride);

#endif
