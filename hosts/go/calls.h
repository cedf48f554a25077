// The calls of dbmf.h that cgo cannot make well by itself.
//
// Ids go in as scalars and pointers to plain data, and small answers come back by value. So cgo has no struct to search
// for Go pointers, which is slow and panics on a slice of an array that lies beside a pointer, and no answer escapes
// to Go's heap. Nothing here keeps a pointer.

#include <dbmf.h>

// `name` is NULL for a key.
#define ID(x) uint64_t x##_key, const char *x##_name, size_t x##_length
#define AS_ID(x) ((dbmf_id){x##_key, x##_name, x##_length})
// `lengths` is NULL if all are keys.
#define IDS(x) \
  size_t x##_count, const uint64_t *x##_keys, const uint32_t *x##_lengths, const char *x##_names, size_t x##_size
#define AS_IDS(x) ((dbmf_ids){x##_count, x##_keys, NULL, x##_lengths, x##_names, x##_size})

// Exported by callbacks.go. Their context is the address of a cgo.Handle.
int dbmfGoProgress(void *context, uint64_t work, uint64_t cost);
int dbmfGoWrite(void *context, void *bytes, size_t size);
int dbmfGoRead(void *context, void *buffer, size_t capacity, size_t *filled);
bool dbmfGoFilter(void *context, dbmf_id column);

static inline int go_write(void *context, const void *bytes, size_t size) {
  return dbmfGoWrite(context, (void *)bytes, size);
}

static inline dbmf_status go_save(const dbmf_model *model, const char *host_bytes, size_t size, void *context,
                                  dbmf_error *error) {
  return dbmf_save(model, host_bytes, size, go_write, context, error);
}

// A truth value, a count or a gain.
typedef struct {
  dbmf_status status;
  int64_t value;
} go_answer;

#define ANSWER(type, function, ...)                   \
  type value = 0;                                     \
  dbmf_status status = function(__VA_ARGS__, &value); \
  return (go_answer) { status, (int64_t)value }

static inline go_answer go_update(dbmf_model *model, dbmf_operation operation, ID(row), ID(column), dbmf_error *error) {
  bool changed = false;
  dbmf_status status = dbmf_update(model, operation, AS_ID(row), AS_ID(column), &changed, error);
  return (go_answer){status, changed};
}

static inline dbmf_batch go_update_batch(dbmf_model *model, const dbmf_operation *operations, IDS(rows), IDS(columns),
                                         dbmf_error *error) {
  dbmf_batch batch = {0, 0};
  error->status = dbmf_update_batch(model, operations, AS_IDS(rows), AS_IDS(columns), NULL, NULL, &batch, error);
  return batch;
}

static inline dbmf_status go_set_factors(dbmf_model *model, size_t count, const size_t *heights, IDS(rows),
                                         const size_t *widths, IDS(columns), void *context, dbmf_error *error) {
  return dbmf_set_factors(model, count, heights, AS_IDS(rows), widths, AS_IDS(columns), dbmfGoProgress, context, error);
}

static inline go_answer go_contains(const dbmf_model *model, ID(row), ID(column)) {
  ANSWER(bool, dbmf_contains, model, AS_ID(row), AS_ID(column));
}

static inline go_answer go_covers(const dbmf_model *model, ID(row), ID(column)) {
  ANSWER(bool, dbmf_covers, model, AS_ID(row), AS_ID(column));
}

static inline go_answer go_gain(const dbmf_model *model, uint64_t factor, dbmf_side side, ID(line)) {
  ANSWER(int64_t, dbmf_factor_gain, model, factor, side, AS_ID(line));
}

static inline go_answer go_covering(const dbmf_model *model, ID(row), ID(column), uint64_t *out, size_t capacity) {
  ANSWER(size_t, dbmf_covering, model, AS_ID(row), AS_ID(column), out, capacity);
}

static inline go_answer go_line_factors(const dbmf_model *model, dbmf_side side, ID(line), uint64_t *out,
                                        size_t capacity) {
  ANSWER(size_t, dbmf_line_factors, model, side, AS_ID(line), out, capacity);
}

static inline go_answer go_factors(const dbmf_model *model, dbmf_factor *out, size_t capacity) {
  ANSWER(size_t, dbmf_factors, model, out, capacity);
}

// A dbmf_id in which neither cgo nor the collector sees a pointer.
typedef struct {
  uint64_t key;
  uintptr_t name;
  size_t length;
} go_id;
_Static_assert(sizeof(go_id) == sizeof(dbmf_id), "go_id stands in for dbmf_id");

static inline go_answer go_lines(const dbmf_model *model, dbmf_side side, go_id *out, size_t capacity) {
  ANSWER(size_t, dbmf_lines, model, side, (dbmf_id *)out, capacity);
}

static inline go_answer go_line_ones(const dbmf_model *model, dbmf_side side, ID(line), go_id *out, size_t capacity) {
  ANSWER(size_t, dbmf_line_ones, model, side, AS_ID(line), (dbmf_id *)out, capacity);
}

static inline go_answer go_members(const dbmf_model *model, uint64_t factor, dbmf_side side, go_id *out,
                                   size_t capacity) {
  ANSWER(size_t, dbmf_factor_members, model, factor, side, (dbmf_id *)out, capacity);
}

// Answers that a workspace holds.
typedef struct {
  dbmf_status status;
  const void *items;
  size_t count;
} go_results;

// `context` is NULL if there is no filter.
static inline go_results go_recommend_for(const dbmf_scorer *scorer, const dbmf_model *model, IDS(columns),
                                          size_t count, uint32_t reasons, void *context, dbmf_workspace *workspace,
                                          dbmf_error *error) {
  dbmf_request request = {.size = sizeof request, .count = count, .reasons = reasons, .context = context};
  if (context) request.filter = dbmfGoFilter;
  const dbmf_recommendation *best = NULL;
  size_t found = 0;
  dbmf_status status = dbmf_recommend_for(scorer, model, AS_IDS(columns), &request, workspace, &best, &found, error);
  return (go_results){status, best, found};
}

static inline go_results go_fold_in(const dbmf_scorer *scorer, IDS(columns), dbmf_workspace *workspace,
                                    dbmf_error *error) {
  const dbmf_usage *usages = NULL;
  size_t found = 0;
  dbmf_status status = dbmf_fold_in(scorer, AS_IDS(columns), workspace, &usages, &found, error);
  return (go_results){status, usages, found};
}
