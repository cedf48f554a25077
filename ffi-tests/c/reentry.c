// A callback or an allocator hook that calls back into the library cannot harm the call that it came from.
#include "support.h"

static dbmf_model* model;
static dbmf_scorer* scorer;
static dbmf_workspace* workspace;
static const dbmf_bloom* lent;
static size_t visits;

static const dbmf_request plain = {.size = sizeof plain, .count = 3};
static const dbmf_ids none;

static void expect_no_change(void) {
  const dbmf_options options = {.size = sizeof options, .rank = 1};
  dbmf_error error;
  visits++;
  EXPECT(DBMF_BUSY, dbmf_update(model, DBMF_REMOVE_ROW, id_of(0), id_of(0), NULL, &error));
  CHECK(error.status == DBMF_BUSY && strcmp(error.message, dbmf_status_message(DBMF_BUSY)) == 0);
  EXPECT(DBMF_BUSY, dbmf_update_batch(model, NULL, none, none, NULL, NULL, NULL, NULL));
  EXPECT(DBMF_BUSY, dbmf_set_options(model, &options, NULL));
  EXPECT(DBMF_BUSY, dbmf_set_factors(model, 0, NULL, none, NULL, none, NULL, NULL, NULL));
  EXPECT(DBMF_BUSY, dbmf_refine(model, 0, NULL, NULL, NULL, NULL));
  EXPECT(DBMF_BUSY, dbmf_fit(model, NULL, NULL, NULL, NULL));
  EXPECT(DBMF_BUSY, dbmf_set_bloom(model, 0, NULL));
  EXPECT(DBMF_BUSY, dbmf_destroy(model));
}

static void expect_no_call(void* context) {
  dbmf_stats stats = {.size = sizeof stats};
  const dbmf_recommendation* best;
  dbmf_scorer* made;
  size_t total;
  bool answer;
  expect_no_change();
  EXPECT(DBMF_BUSY, dbmf_get_stats(model, &stats));
  EXPECT(DBMF_BUSY, dbmf_covers(model, id_of(0), id_of(0), &answer));
  EXPECT(DBMF_BUSY, dbmf_bloom_may_cover(lent, id_of(0), id_of(0), &answer));
  EXPECT(DBMF_BUSY, dbmf_lines(model, DBMF_ROWS, NULL, 0, &total));
  EXPECT(DBMF_BUSY, dbmf_save(model, NULL, 0, write_tape, context, NULL));
  EXPECT(DBMF_BUSY, dbmf_save_buffer(model, NULL, 0, NULL, 0, &total, NULL));
  EXPECT(DBMF_BUSY, dbmf_scorer_create(model, NULL, NULL, NULL, &made, NULL));
  EXPECT(DBMF_BUSY, dbmf_recommend(scorer, model, id_of(0), &plain, workspace, &best, &total, NULL));
}

static void expect_only_reads(void* context) {
  (void)context;
  // A nested save that ends must not open the model for the outer one.
  fingerprint(model);
  CHECK(stats_of(model).ones > 0);
  expect_no_change();
}

static int progress_of_change(void* context, uint64_t work, uint64_t cost) {
  (void)work, (void)cost;
  expect_no_call(context);
  return 0;
}

static int progress_of_read(void* context, uint64_t work, uint64_t cost) {
  (void)work, (void)cost;
  expect_only_reads(context);
  return 0;
}

static int meddling_write(void* context, const void* bytes, size_t size) {
  (void)bytes, (void)size;
  expect_only_reads(context);
  return 0;
}

static int destroying_write(void* bloom, const void* bytes, size_t size) {
  (void)bytes, (void)size;
  visits++;
  EXPECT(DBMF_BUSY, dbmf_bloom_destroy(bloom));
  return 0;
}

static bool meddling_filter(void* context, dbmf_id column) {
  const dbmf_usage* used;
  size_t count;
  (void)column;
  expect_only_reads(context);
  EXPECT(DBMF_BUSY, dbmf_fold_in(scorer, none, workspace, &used, &count, NULL));
  EXPECT(DBMF_BUSY, dbmf_workspace_destroy(workspace));
  EXPECT(DBMF_BUSY, dbmf_scorer_destroy(scorer));
  return true;
}

static int progress_of_solve(void* capture, uint64_t work, uint64_t cost) {
  (void)work, (void)cost;
  visits++;
  EXPECT(DBMF_BUSY, dbmf_capture_destroy(capture));
  return 0;
}

#define VISITED(call) (visits = 0, OK(call), CHECK(visits > 0))

static void during_changes(pool* account) {
  const dbmf_id fresh = id_of(500);
  const dbmf_ids one = dbmf_id_list(&fresh, 1);
  VISITED(dbmf_update_batch(model, NULL, one, one, progress_of_change, NULL, NULL, NULL));
  VISITED(dbmf_set_factors(model, 1, &one.count, one, &one.count, one, progress_of_change, NULL, NULL));
  for (dbmf_method method = DBMF_SEARCH; method <= DBMF_MDL; method++) {
    const dbmf_fit_options how = {.size = sizeof how, .method = method};
    VISITED(dbmf_fit(model, &how, progress_of_change, NULL, NULL));
  }
  VISITED(dbmf_refine(model, 0, progress_of_change, NULL, NULL, NULL));
  account->hook = expect_no_call;
  VISITED(dbmf_update(model, DBMF_ADD, id_of(503), id_of(506), NULL, NULL));
  VISITED(dbmf_update(model, DBMF_REMOVE, id_of(503), id_of(506), NULL, NULL));
  account->hook = NULL;
}

static void during_reads(void) {
  VISITED(dbmf_save(model, NULL, 0, meddling_write, NULL, NULL));
  VISITED(dbmf_bloom_save(lent, meddling_write, NULL, NULL));

  static tape blob;
  dbmf_bloom* loaded;
  OK(dbmf_bloom_save(lent, write_tape, &blob, NULL));
  OK(dbmf_bloom_load(read_tape, NULL, &blob, &loaded, NULL));
  VISITED(dbmf_bloom_save(loaded, destroying_write, loaded, NULL));
  OK(dbmf_bloom_destroy(loaded));

  const dbmf_request filtered = {.size = sizeof filtered, .count = 3, .filter = meddling_filter};
  const dbmf_recommendation* best;
  size_t count;
  VISITED(dbmf_recommend(scorer, model, id_of(1), &filtered, workspace, &best, &count, NULL));
  VISITED(dbmf_recommend_for(scorer, model, none, &filtered, workspace, &best, &count, NULL));

  dbmf_scorer* made;
  VISITED(dbmf_scorer_create(model, NULL, progress_of_read, NULL, &made, NULL));
  OK(dbmf_scorer_destroy(made));

  pool account = {0};
  const dbmf_memory memory = memory_of(&account, 0);
  dbmf_capture* capture;
  bool complete;
  OK(dbmf_capture_create(&memory, &capture, NULL));
  account.hook = expect_only_reads;
  VISITED(dbmf_capture_step(capture, model, UINT64_MAX, &complete, NULL));
  account.hook = NULL;
  VISITED(dbmf_capture_solve(capture, progress_of_solve, capture, &made, NULL));
  OK(dbmf_capture_destroy(capture));
  OK(dbmf_scorer_destroy(made));
}

// Only the first release: the last ones give back the handle itself.
static void once_during_destroy(void* account) {
  ((pool*)account)->hook = NULL;
  expect_no_call(NULL);
}

void test_reentry(void) {
  pool account = {0};
  const dbmf_memory memory = memory_of(&account, 0);
  model = sample_model(&memory);
  OK(dbmf_scorer_create(model, NULL, NULL, NULL, &scorer, NULL));
  OK(dbmf_workspace_create(NULL, &workspace, NULL));
  OK(dbmf_set_bloom(model, 0.01, NULL));
  OK(dbmf_get_bloom(model, &lent));
  during_changes(&account);
  during_reads();
  recount(model);

  account.hook = once_during_destroy;
  account.hook_context = &account;
  VISITED(dbmf_destroy(model));
  CHECK(account.held == 0);
  OK(dbmf_workspace_destroy(workspace));
  OK(dbmf_scorer_destroy(scorer));
}
