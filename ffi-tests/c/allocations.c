// Runs each workload with its first allocation failing, then its second, and so on to the last: once and for good, on
// the host's hooks and on malloc. Then runs it under ever higher memory limits.
#include <stdio.h>

#include "support.h"

// One run of a workload.
static struct {
  size_t failing;  // Which allocation fails, counted from `arm`; 0 for none.
  bool for_good, hooked;
  size_t limit;
  pool model_pool, other_pool;
  dbmf_memory model_hooks, other_hooks;
  dbmf_model* model;
  // What held before the call that is being tried.
  size_t refusals;
  uint64_t fingerprint, skipped;
  bool ran_out;
} run;

static const dbmf_memory* model_memory(void) { return run.hooked ? &run.model_hooks : NULL; }
// For what is made beside the model.
static const dbmf_memory* other_memory(void) { return run.hooked ? &run.other_hooks : NULL; }
static void arm(void) { fail_allocation(run.failing, run.for_good); }

static bool before_call(void) {
  run.refusals = refusals();
  run.fingerprint = run.model ? fingerprint(run.model) : 0;
  run.skipped = run.model ? stats_of(run.model).skipped : 0;
  return true;
}

// Removals, queries and saves have to work while the allocator gives nothing at all.
static void go_on_without_memory(void) {
  dbmf_id line;
  size_t total;
  OK(dbmf_line_ones(run.model, DBMF_ROWS, id_of(0), &line, 1, &total));
  if (total > 0) OK(dbmf_update(run.model, DBMF_REMOVE, id_of(0), id_of(line_of(line)), NULL, NULL));
  OK(dbmf_update(run.model, DBMF_REMOVE_ROW, id_of(4), id_of(0), NULL, NULL));
  OK(dbmf_update(run.model, DBMF_REMOVE_COLUMN, id_of(0), id_of(5), NULL, NULL));
  OK(dbmf_refine(run.model, 0, NULL, NULL, NULL, NULL));
  recount(run.model);
}

// Checks a call's aftermath, and says whether to make it again. `whole` calls change nothing when they fail.
static bool must_retry(dbmf_status status, bool whole) {
  const bool refused = refusals() > run.refusals, failed = status != DBMF_OK;
  EXPECT(failed && (refused || run.limit) ? DBMF_OUT_OF_MEMORY : DBMF_OK, status);
  if (run.model) {
    CHECK(!run.hooked || stats_of(run.model).bytes == run.model_pool.held);
    CHECK(!failed || !whole || fingerprint(run.model) == run.fingerprint);
    if (failed || refused) recount(run.model);
  }
  CHECK(!refused || failed || (run.model && stats_of(run.model).skipped > run.skipped));
  if (!failed) return false;
  if (run.model && (run.for_good || run.limit)) go_on_without_memory();
  heal_allocator();
  run.ran_out = run.limit > 0;
  return !run.ran_out;
}

// With the allocator healed no call is refused, and so the retry has to succeed. A limit ends the workload instead.
#define TRY_AS(whole, call) \
  do {                      \
  } while (!run.ran_out && before_call() && must_retry(call, whole))
#define TRY(call) TRY_AS(true, call)

static stream events;
static tape stored;

static void try_events(size_t from, size_t to) {
  // A retry goes on from the event that failed.
  dbmf_batch batch = {0};
  TRY_AS(false, apply(run.model, &events, from += batch.applied, to, &batch));
}

// ---- Workloads ----

static const dbmf_options streams[] = {
    {.size = sizeof *streams, .rank = 4, .miss_cost = 2},
    {.size = sizeof *streams, .auto_rank = 1},
    {.size = sizeof *streams, .rank = 6, .tiling = 1},
    {.size = sizeof *streams, .rank = 4, .policy = DBMF_ONLINE, .refine_every = 100},
};

static void streaming(size_t variant) {
  make_stream(&events, 350, 3, true, 8 + variant);
  arm();
  TRY(dbmf_create(&streams[variant], model_memory(), &run.model, NULL));
  for (size_t i = 0; i < 20; i++) TRY(dbmf_update(run.model, DBMF_ADD, events.rows[i], events.columns[i], NULL, NULL));
  if (streams[variant].policy == DBMF_ONLINE) {
    const size_t counts[] = {1, 2, 1};
    TRY(dbmf_set_factors(run.model, 3, counts, dbmf_id_list(events.rows, 4), counts, dbmf_id_list(events.columns, 4),
                         NULL, NULL, NULL));
  }
  try_events(20, events.count);
  TRY(dbmf_refine(run.model, 0, NULL, NULL, NULL, NULL));
  // Emptying the model shrinks every table.
  for (events.count = 0; events.count < 50; events.count++) {
    events.operations[events.count] = DBMF_REMOVE_ROW;
    events.rows[events.count] = id_of(events.count);
  }
  try_events(0, events.count);
}

static void load_sample(void) {
  TRY(dbmf_load_buffer(stored.bytes, stored.size, model_memory(), NULL, NULL, &run.model, NULL));
}

// Past 64 factors, every line's mask needs a second word. The 65th comes from the host, or from the policy.
static void growing_rank(size_t by_policy) {
  const dbmf_options many = {.size = sizeof many, .rank = 80, .policy = DBMF_ONLINE};
  const dbmf_options eager = {.size = sizeof eager, .rank = 80, .effort = 300};
  const dbmf_options few = {.size = sizeof few, .rank = 3, .miss_cost = 3};
  // Each factor is one cell. For the policy they lie on a diagonal, where it can merge none, and a new block follows.
  size_t counts[65];
  const size_t rank = by_policy ? 64 : 65;
  for (size_t i = 0; i < 65 + 25; i++) {
    events.operations[i] = DBMF_ADD;
    events.rows[i] = id_of(i >= 65 ? 70 + i % 5 : by_policy ? i : i / 8);
    events.columns[i] = id_of(i >= 65 ? 70 + i / 5 : by_policy ? i : i % 8);
    counts[i % 65] = 1;
  }
  TRY(dbmf_create(&many, model_memory(), &run.model, NULL));
  try_events(0, rank);
  if (!by_policy) arm();
  TRY(dbmf_set_factors(run.model, rank, counts, dbmf_id_list(events.rows, rank), counts,
                       dbmf_id_list(events.columns, rank), NULL, NULL, NULL));
  if (by_policy) {
    arm();
    TRY(dbmf_set_options(run.model, &eager, NULL));
    try_events(65, 65 + 25);
  }
  // Only a run that nothing disturbs is sure to get there.
  CHECK(run.failing || run.limit || stats_of(run.model).rank > 64);
  TRY(dbmf_set_options(run.model, &few, NULL));
}

// Each method, at a fixed rank and then at an automatic one in tiling.
static void fitting(size_t variant) {
  const dbmf_fit_options how = {.size = sizeof how,
                                .method = variant % 4,
                                .budget = 100000,
                                .tau = variant < 4 ? 0 : 0.5,
                                .candidates = variant / 4};
  const dbmf_options options = {.size = sizeof options, .rank = 4, .auto_rank = variant / 4, .tiling = variant / 4};
  const dbmf_ids none = {0};
  load_sample();
  TRY(dbmf_set_factors(run.model, 0, NULL, none, NULL, none, NULL, NULL, NULL));
  TRY(dbmf_set_options(run.model, &options, NULL));
  arm();
  TRY(dbmf_fit(run.model, &how, NULL, NULL, NULL));
}

static void loading(size_t from_buffer) {
  arm();
  if (from_buffer) load_sample();
  if (!from_buffer) TRY((stored.read = 0, dbmf_load(read_tape, model_memory(), NULL, &stored, &run.model, NULL)));
}

// A capture that fails to solve is spent, so a retry starts from the beginning.
static dbmf_status build_in_steps(dbmf_scorer** scorer) {
  dbmf_capture* capture = NULL;
  dbmf_status status = dbmf_capture_create(other_memory(), &capture, NULL);
  for (bool complete = false; status == DBMF_OK && !complete && !run.ran_out;) {
    TRY(dbmf_capture_step(capture, run.model, 100, &complete, NULL));
  }
  if (status == DBMF_OK) before_call();
  if (status == DBMF_OK && !run.ran_out) status = dbmf_capture_solve(capture, NULL, NULL, scorer, NULL);
  OK(dbmf_capture_destroy(capture));
  return run.ran_out ? DBMF_OUT_OF_MEMORY : status;
}

static void serving(size_t in_steps) {
  const dbmf_request request = {.size = sizeof request, .count = 10, .reasons = 2};
  dbmf_id columns[20];
  for (size_t i = 0; i < COUNT(columns); i++) columns[i] = id_of(i);
  dbmf_scorer* scorer = NULL;
  dbmf_workspace* workspace = NULL;
  const dbmf_recommendation* best;
  const dbmf_usage* used;
  size_t count = 0;
  load_sample();
  arm();
  TRY(in_steps ? build_in_steps(&scorer) : dbmf_scorer_create(run.model, other_memory(), NULL, NULL, &scorer, NULL));
  if (scorer && run.hooked) {
    dbmf_scorer_stats stats = {.size = sizeof stats};
    OK(dbmf_scorer_get_stats(scorer, &stats));
    CHECK(stats.bytes == run.other_pool.held && (!run.limit || run.other_pool.peak <= run.limit));
  }
  TRY(dbmf_workspace_create(other_memory(), &workspace, NULL));
  TRY(dbmf_recommend(scorer, run.model, id_of(9), &request, workspace, &best, &count, NULL));
  CHECK(run.ran_out || count == request.count);
  TRY(dbmf_recommend_for(scorer, NULL, dbmf_id_list(columns, COUNT(columns)), &request, workspace, &best, &count,
                         NULL));
  TRY(dbmf_fold_in(scorer, dbmf_id_list(columns, COUNT(columns)), workspace, &used, &count, NULL));
  CHECK(run.ran_out || count > 0);
  OK(dbmf_workspace_destroy(workspace));
  OK(dbmf_scorer_destroy(scorer));
}

static void filtering(size_t from_buffer) {
  static tape blob;
  const dbmf_bloom* lent = NULL;
  dbmf_bloom* loaded = NULL;
  const dbmf_options options = {.size = sizeof options, .rank = 4};
  make_stream(&events, 150, 2, true, 13);
  TRY(dbmf_create(&options, model_memory(), &run.model, NULL));
  arm();
  TRY(dbmf_set_bloom(run.model, 0.01, NULL));
  TRY(dbmf_get_bloom(run.model, &lent));
  for (size_t from = 0; from < events.count && lent; from += 50) {
    try_events(from, from + 50);
    expect_every_membership(lent, run.model);
  }
  const uint64_t saved_at = run.model ? stats_of(run.model).events : 0;
  if (from_buffer) {
    TRY(dbmf_bloom_save_buffer(lent, blob.bytes, sizeof blob.bytes, &blob.size, NULL));
    TRY(dbmf_bloom_load_buffer(blob.bytes, blob.size, other_memory(), &loaded, NULL));
  } else {
    TRY((blob.size = 0, dbmf_bloom_save(lent, write_tape, &blob, NULL)));
    TRY((blob.read = 0, dbmf_bloom_load(read_tape, other_memory(), &blob, &loaded, NULL)));
  }
  // A load that fails for good is followed by removals, which the blob cannot know of.
  if (loaded && stats_of(run.model).events == saved_at) expect_every_membership(loaded, run.model);
  OK(dbmf_bloom_destroy(loaded));
}

static const struct {
  const char* name;
  void (*work)(size_t variant);
  size_t variants;
} workloads[] = {
    {"streaming", streaming, COUNT(streams)},
    {"growing_rank", growing_rank, 2},
    {"fitting", fitting, 8},
    {"loading", loading, 2},
    {"serving", serving, 2},
    {"filtering", filtering, 2},
};

// ---- The sweeps ----

// Returns whether memory ran out.
static bool run_once(size_t workload, size_t variant, size_t failing, bool for_good, bool hooked, size_t limit) {
  snprintf(current_case, sizeof current_case, "(%s %zu, allocation %zu%s%s, limit %zu)", workloads[workload].name,
           variant, failing, for_good ? " for good" : "", hooked ? "" : " of malloc", limit);
  const size_t calls = global_calls(), refused = refusals();
  memset(&run, 0, sizeof run);
  run.failing = failing, run.for_good = for_good, run.hooked = hooked, run.limit = limit;
  run.model_hooks = memory_of(&run.model_pool, limit);
  run.other_hooks = memory_of(&run.other_pool, limit);

  workloads[workload].work(variant);
  // What follows the workload must not need memory either.
  fail_allocation(1, true);
  const size_t refused_at_work = refusals();
  if (run.model) recount(run.model);
  OK(dbmf_destroy(run.model));
  heal_allocator();

  CHECK(refusals() == refused_at_work && (!hooked || global_calls() == calls));
  CHECK(run.model_pool.held == 0 && run.other_pool.held == 0 && global_blocks() == 0);
  CHECK(!limit || run.model_pool.peak <= limit);
  return refused_at_work > refused || run.ran_out;
}

void test_allocations(size_t stride) {
  dbmf_model* sample = sample_model(NULL);
  OK(dbmf_save(sample, "position", 8, write_tape, &stored, NULL));
  OK(dbmf_destroy(sample));

  size_t failures = 0, limits = 0;
  for (size_t workload = 0; workload < COUNT(workloads); workload++) {
    for (size_t variant = 0; variant < workloads[workload].variants; variant++) {
      CHECK(!run_once(workload, variant, 0, false, true, 0));
      for (int way = 0; way < 3; way++) {
        size_t nth = 1;
        for (; run_once(workload, variant, nth, way == 1, way < 2, 0); nth += stride) failures++;
        CHECK(nth > 1);
      }
      for (size_t limit = 1; run_once(workload, variant, 0, false, true, limit); limit += stride * (limit / 32 + 200))
        limits++;
    }
  }
  current_case[0] = 0;
  printf("failed %zu allocations in turn, and met %zu memory limits\n", failures, limits);
}
