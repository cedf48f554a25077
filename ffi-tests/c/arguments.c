// Bad arguments get a status and change nothing; structs of other versions work.
#include "support.h"

// Every handle is real, so that each call below has exactly one thing wrong.
static dbmf_model* model;
static dbmf_scorer* scorer;
static dbmf_capture* capture;
static dbmf_workspace* workspace;

static const dbmf_options options = {.size = sizeof options, .rank = 4};
static const dbmf_request request = {.size = sizeof request, .count = 1};
static const uint64_t keys[] = {1, 2, 3};
static const dbmf_id id = {1, NULL, 0}, no_name = {0, NULL, 3};
static const dbmf_ids list = {3, keys, NULL, NULL, NULL, 0};
static const size_t three = 3;
static tape stored;

static void null_is_refused_by_changes(void) {
  dbmf_model* made;
  const dbmf_ids no_keys = dbmf_key_list(NULL, 3);
  INVALID(dbmf_create(NULL, NULL, &made, NULL));
  INVALID(dbmf_create(&options, NULL, NULL, NULL));
  INVALID(dbmf_set_options(NULL, &options, NULL));
  INVALID(dbmf_set_options(model, NULL, NULL));
  INVALID(dbmf_update(NULL, DBMF_ADD, id, id, NULL, NULL));
  INVALID(dbmf_update(model, DBMF_ADD, no_name, id, NULL, NULL));
  INVALID(dbmf_update(model, DBMF_ADD, id, no_name, NULL, NULL));
  INVALID(dbmf_update_batch(NULL, NULL, list, list, NULL, NULL, NULL, NULL));
  INVALID(dbmf_update_batch(model, NULL, no_keys, list, NULL, NULL, NULL, NULL));
  INVALID(dbmf_update_batch(model, NULL, list, no_keys, NULL, NULL, NULL, NULL));
  OK(dbmf_update_batch(model, NULL, dbmf_key_list(NULL, 0), dbmf_id_list(NULL, 0), NULL, NULL, NULL, NULL));
  INVALID(dbmf_fit(NULL, NULL, NULL, NULL, NULL));
  INVALID(dbmf_refine(NULL, 0, NULL, NULL, NULL, NULL));
  INVALID(dbmf_set_factors(NULL, 1, &three, list, &three, list, NULL, NULL, NULL));
  INVALID(dbmf_set_factors(model, 1, NULL, list, &three, list, NULL, NULL, NULL));
  INVALID(dbmf_set_factors(model, 1, &three, list, NULL, list, NULL, NULL, NULL));
  INVALID(dbmf_set_factors(model, 1, &three, no_keys, &three, list, NULL, NULL, NULL));
  OK(dbmf_destroy(NULL));
}

static void null_is_refused_by_queries(uint64_t known) {
  dbmf_options read = {.size = sizeof read};
  dbmf_stats stats = {.size = sizeof stats};
  dbmf_factor factor;
  double bits;
  bool answer;
  int64_t gain;
  size_t total;
  INVALID(dbmf_get_options(NULL, &read));
  INVALID(dbmf_get_options(model, NULL));
  INVALID(dbmf_get_stats(NULL, &stats));
  INVALID(dbmf_get_stats(model, NULL));
  INVALID(dbmf_description_length(NULL, &bits));
  INVALID(dbmf_description_length(model, NULL));
  INVALID(dbmf_contains(NULL, id, id, &answer));
  INVALID(dbmf_contains(model, id, id, NULL));
  INVALID(dbmf_covers(NULL, id, id, &answer));
  INVALID(dbmf_covers(model, id, id, NULL));
  INVALID(dbmf_get_factor(NULL, known, &factor));
  INVALID(dbmf_get_factor(model, known, NULL));
  INVALID(dbmf_factor_gain(NULL, known, DBMF_ROWS, id_of(0), &gain));
  INVALID(dbmf_factor_gain(model, known, DBMF_ROWS, id_of(0), NULL));
  // The model, the room and the total, in turn.
  for (int missing = 0; missing < 3; missing++) {
    const dbmf_model* asked = missing == 0 ? NULL : model;
    size_t capacity = missing == 1, *counted = missing == 2 ? NULL : &total;
    INVALID(dbmf_covering(asked, id, id, NULL, capacity, counted));
    INVALID(dbmf_lines(asked, DBMF_ROWS, NULL, capacity, counted));
    INVALID(dbmf_line_ones(asked, DBMF_ROWS, id, NULL, capacity, counted));
    INVALID(dbmf_line_factors(asked, DBMF_ROWS, id, NULL, capacity, counted));
    INVALID(dbmf_factors(asked, NULL, capacity, counted));
    INVALID(dbmf_factor_members(asked, known, DBMF_ROWS, NULL, capacity, counted));
    INVALID(dbmf_save_buffer(asked, NULL, 0, NULL, capacity, counted, NULL));
  }
}

static void null_is_refused_by_storage(void) {
  dbmf_model* made;
  const void* bytes;
  size_t size;
  INVALID(dbmf_save(NULL, NULL, 0, write_tape, &stored, NULL));
  INVALID(dbmf_save(model, NULL, 1, write_tape, &stored, NULL));
  INVALID(dbmf_save(model, NULL, 0, NULL, NULL, NULL));
  OK(dbmf_save(model, NULL, 0, write_tape, &stored, NULL));
  INVALID(dbmf_load(NULL, NULL, NULL, NULL, &made, NULL));
  INVALID(dbmf_load(read_tape, NULL, NULL, &stored, NULL, NULL));
  INVALID(dbmf_load_buffer(NULL, stored.size, NULL, NULL, NULL, &made, NULL));
  INVALID(dbmf_load_buffer(stored.bytes, stored.size, NULL, NULL, NULL, NULL, NULL));
  INVALID(dbmf_host_bytes(NULL, &bytes, &size));
  INVALID(dbmf_host_bytes(model, NULL, &size));
  INVALID(dbmf_host_bytes(model, &bytes, NULL));
}

// For a loop over `missing`, which leaves out one argument at a time.
#define BUT(n, pointer) (missing == n ? NULL : pointer)

static void null_is_refused_by_serving(void) {
  dbmf_scorer* made;
  dbmf_scorer_stats stats = {.size = sizeof stats};
  const dbmf_recommendation* best;
  const dbmf_usage* used;
  bool complete;
  size_t count;
  INVALID(dbmf_scorer_create(NULL, NULL, NULL, NULL, &made, NULL));
  INVALID(dbmf_scorer_create(model, NULL, NULL, NULL, NULL, NULL));
  INVALID(dbmf_scorer_get_stats(NULL, &stats));
  INVALID(dbmf_scorer_get_stats(scorer, NULL));
  INVALID(dbmf_capture_create(NULL, NULL, NULL));
  INVALID(dbmf_capture_step(NULL, model, 0, &complete, NULL));
  INVALID(dbmf_capture_step(capture, NULL, 0, &complete, NULL));
  INVALID(dbmf_capture_step(capture, model, 0, NULL, NULL));
  OK(dbmf_capture_step(capture, model, UINT64_MAX, &complete, NULL));
  INVALID(dbmf_capture_solve(NULL, NULL, NULL, &made, NULL));
  INVALID(dbmf_capture_solve(capture, NULL, NULL, NULL, NULL));
  INVALID(dbmf_workspace_create(NULL, NULL, NULL));
  INVALID(dbmf_recommend(scorer, NULL, id, &request, workspace, &best, &count, NULL));
  for (int missing = 0; missing < 5; missing++) {
    INVALID(dbmf_recommend(BUT(0, scorer), model, id, BUT(4, &request), BUT(1, workspace), BUT(2, &best),
                           BUT(3, &count), NULL));
    INVALID(dbmf_recommend_for(BUT(0, scorer), NULL, list, BUT(4, &request), BUT(1, workspace), BUT(2, &best),
                               BUT(3, &count), NULL));
    INVALID(dbmf_fold_in(BUT(0, scorer), dbmf_key_list(BUT(4, keys), 3), BUT(1, workspace), BUT(2, &used),
                         BUT(3, &count), NULL));
  }
  OK(dbmf_scorer_destroy(NULL));
  OK(dbmf_capture_destroy(NULL));
  OK(dbmf_workspace_destroy(NULL));
}

static void null_is_refused_by_the_filter(void) {
  static tape blob;
  const dbmf_bloom* bloom;
  dbmf_bloom* made;
  dbmf_bloom_stats stats = {.size = sizeof stats};
  bool answer;
  size_t size;
  INVALID(dbmf_set_bloom(NULL, 0.01, NULL));
  INVALID(dbmf_get_bloom(NULL, &bloom));
  INVALID(dbmf_get_bloom(model, NULL));
  OK(dbmf_set_bloom(model, 0.01, NULL));
  OK(dbmf_get_bloom(model, &bloom));
  OK(dbmf_bloom_save(bloom, write_tape, &blob, NULL));
  for (int missing = 0; missing < 2; missing++) {
    INVALID(dbmf_bloom_may_contain(BUT(0, bloom), 1, DBMF_ROWS, id, BUT(1, &answer)));
    INVALID(dbmf_bloom_may_cover(BUT(0, bloom), id, id, BUT(1, &answer)));
    INVALID(dbmf_bloom_factors(BUT(0, bloom), NULL, 0, BUT(1, &size)));
    INVALID(dbmf_bloom_get_stats(BUT(0, bloom), BUT(1, &stats)));
    INVALID(dbmf_bloom_save(BUT(0, bloom), BUT(1, write_tape), &blob, NULL));
    INVALID(dbmf_bloom_save_buffer(BUT(0, bloom), NULL, 0, BUT(1, &size), NULL));
    INVALID(dbmf_bloom_load(BUT(0, read_tape), NULL, &blob, BUT(1, &made), NULL));
    INVALID(dbmf_bloom_load_buffer(BUT(0, blob.bytes), blob.size, NULL, BUT(1, &made), NULL));
  }
  INVALID(dbmf_bloom_may_contain(bloom, 1, 2, id, &answer));
  OK(dbmf_bloom_destroy(NULL));
}

static void bad_values_are_refused(uint64_t known) {
  size_t total;
  int64_t gain;
  dbmf_factor factor;
  INVALID(dbmf_update(model, 4, id, id, NULL, NULL));
  INVALID(dbmf_lines(model, 2, NULL, 0, &total));
  INVALID(dbmf_line_ones(model, UINT32_MAX, id, NULL, 0, &total));
  INVALID(dbmf_line_factors(model, 256, id, NULL, 0, &total));
  INVALID(dbmf_factor_members(model, known, 2, NULL, 0, &total));
  INVALID(dbmf_factor_gain(model, known, 2, id_of(0), &gain));
  INVALID(dbmf_factor_gain(model, known, DBMF_ROWS, id, &gain));
  INVALID(dbmf_factors(model, &factor, SIZE_MAX, &total));
  EXPECT(DBMF_NO_SUCH_FACTOR, dbmf_get_factor(model, 0, &factor));
  EXPECT(DBMF_NO_SUCH_FACTOR, dbmf_factor_members(model, UINT64_MAX, DBMF_ROWS, NULL, 0, &total));
  EXPECT(DBMF_NO_SUCH_FACTOR, dbmf_factor_gain(model, known + (1ull << 32), DBMF_ROWS, id_of(0), &gain));
  INVALID(dbmf_set_options(model, &(dbmf_options){.size = sizeof options, .rank = 4, .policy = 2}, NULL));
  INVALID(dbmf_set_options(model, &(dbmf_options){.size = sizeof options}, NULL));

  INVALID(dbmf_set_bloom(model, -1, NULL));
  INVALID(dbmf_set_bloom(model, __builtin_nan(""), NULL));

  const uint32_t size = sizeof(dbmf_fit_options);
  const dbmf_fit_options fits[] = {{.size = size, .method = 4},
                                   {.size = size, .candidates = 2},
                                   {.size = size, .reserved = 1},
                                   {.size = size, .method = DBMF_ASSO, .tau = -0.5},
                                   {.size = size, .method = DBMF_MDL, .tau = __builtin_nan("")}};
  for (size_t i = 0; i < COUNT(fits); i++) INVALID(dbmf_fit(model, &fits[i], NULL, NULL, NULL));

  dbmf_model* made;
  dbmf_memory one_hook = memory_of(NULL, 0);
  one_hook.release = NULL;
  INVALID(dbmf_create(&options, &one_hook, &made, NULL));
}

static void bad_lists_are_refused(void) {
  const uint32_t lengths[] = {1, 1, 1};
  const uint64_t far[] = {0, 0, UINT64_MAX};
  const dbmf_id ids[] = {id, id, no_name};
  const dbmf_ids lists[] = {{3, keys, ids, NULL, NULL, 0},        {3, keys, NULL, NULL, "abcd", 4},
                            {3, keys, NULL, lengths, NULL, 4},    {3, keys, NULL, lengths, "abcd", 3},
                            {3, far, NULL, lengths, "abcd", 4},   {3, NULL, ids, NULL, NULL, 0},
                            {SIZE_MAX, keys, NULL, NULL, NULL, 0}};
  const dbmf_usage* used;
  size_t count;
  for (size_t i = 0; i < COUNT(lists); i++) {
    INVALID(dbmf_set_factors(model, 1, &three, list, &three, lists[i], NULL, NULL, NULL));
    INVALID(dbmf_fold_in(scorer, lists[i], workspace, &used, &count, NULL));
  }
  INVALID(dbmf_update_batch(model, NULL, list, dbmf_key_list(keys, 2), NULL, NULL, NULL, NULL));
  const size_t wrapping[] = {SIZE_MAX, 4};
  INVALID(dbmf_set_factors(model, 2, wrapping, list, wrapping, list, NULL, NULL, NULL));
  INVALID(dbmf_set_factors(model, 1, &three, list, &three, dbmf_key_list(keys, 2), NULL, NULL, NULL));
}

static void errors_name_their_cause(void) {
  static const char long_name[65537];
  dbmf_error error = {DBMF_OK, "untouched"};
  OK(dbmf_update(model, DBMF_REMOVE, id, id, NULL, &error));
  CHECK(strcmp(error.message, "untouched") == 0);
  EXPECT(DBMF_LIMIT_EXCEEDED, dbmf_update(model, DBMF_ADD, id, dbmf_name(long_name, sizeof long_name), NULL, &error));
  CHECK(error.status == DBMF_LIMIT_EXCEEDED && strstr(error.message, "65,536 bytes"));
  EXPECT(DBMF_LIMIT_EXCEEDED, dbmf_set_options(model, &(dbmf_options){.size = sizeof options, .rank = 4097}, &error));
  CHECK(strcmp(error.message, "limit exceeded: the rank is from 1 to 4,096") == 0);

  // The format's version follows eight bytes of magic.
  dbmf_model* made;
  stored.bytes[8] = 200;
  EXPECT(DBMF_NEWER_FORMAT, dbmf_load_buffer(stored.bytes, stored.size, NULL, NULL, NULL, &made, &error));
  CHECK(strstr(error.message, "version 200"));

  for (dbmf_status status = DBMF_OK; status <= DBMF_INTERNAL + 1; status++) {
    for (dbmf_status earlier = DBMF_OK; earlier < status; earlier++) {
      CHECK(strcmp(dbmf_status_message(status), dbmf_status_message(earlier)) != 0);
    }
  }
  CHECK(strcmp(dbmf_status_message(-1), "unknown status") == 0);
}

static void a_batch_stops_at_its_first_bad_event(void) {
  static stream events;
  static const char long_name[65537];
  const size_t places[] = {0, 31, 1024, 1500};
  for (size_t i = 0; i < COUNT(places); i++) {
    for (int kind = 0; kind < 3; kind++) {
      const size_t bad = places[i];
      make_stream(&events, 1600, 4, false, 5);
      events.operations[kind == 0 ? bad : bad + 1] = 9;
      if (kind > 0) events.columns[bad] = kind == 1 ? no_name : dbmf_name(long_name, sizeof long_name);
      dbmf_model *stopped = new_model(options, NULL), *prefix = new_model(options, NULL);
      dbmf_batch batch, good;
      EXPECT(kind == 2 ? DBMF_LIMIT_EXCEEDED : DBMF_INVALID_ARGUMENT, apply(stopped, &events, 0, events.count, &batch));
      OK(apply(prefix, &events, 0, bad, &good));
      CHECK(batch.applied == bad && batch.changed == good.changed && fingerprint(stopped) == fingerprint(prefix));
      OK(dbmf_destroy(stopped));
      OK(dbmf_destroy(prefix));
    }
  }
}

// The short structs stand alone on the stack, so that AddressSanitizer sees any access past their end.
static void shorter_and_longer_structs_work(void) {
  struct {
    uint32_t size, rank;
  } __attribute__((aligned(8))) old = {sizeof old, 7};
  dbmf_model* made;
  OK(dbmf_create((dbmf_options*)&old, NULL, &made, NULL));
  struct {
    dbmf_options known;
    uint64_t later;
  } future = {{.size = sizeof future}, 99};
  OK(dbmf_get_options(made, &future.known));
  CHECK(future.known.size == sizeof future && future.known.rank == 7 && future.known.effort == 100 &&
        future.later == 0);
  OK(dbmf_set_options(made, &future.known, NULL));
  future.later = 1;
  INVALID(dbmf_set_options(made, &future.known, NULL));
  future.known.size = 0;
  INVALID(dbmf_set_options(made, &future.known, NULL));
  INVALID(dbmf_get_options(made, &future.known));
  future.known.size = sizeof options - 1;
  INVALID(dbmf_set_options(made, &future.known, NULL));

  old.rank = DBMF_PANDA;
  OK(dbmf_fit(made, (dbmf_fit_options*)&old, NULL, NULL, NULL));
  OK(dbmf_destroy(made));
  OK(dbmf_get_stats(model, (dbmf_stats*)&old));
  CHECK(old.size == sizeof old && old.rank == stats_of(model).rank);

  struct {
    uint32_t size;
    size_t limit;
  } only_limit = {sizeof only_limit, 1};
  EXPECT(DBMF_OUT_OF_MEMORY, dbmf_create(&options, (dbmf_memory*)&only_limit, &made, NULL));
}

void test_arguments(void) {
  model = sample_model(NULL);
  OK(dbmf_scorer_create(model, NULL, NULL, NULL, &scorer, NULL));
  OK(dbmf_capture_create(NULL, &capture, NULL));
  OK(dbmf_workspace_create(NULL, &workspace, NULL));
  const uint64_t before = fingerprint(model);
  dbmf_factor first;
  size_t rank;
  OK(dbmf_factors(model, &first, 1, &rank));

  null_is_refused_by_changes();
  null_is_refused_by_queries(first.id);
  null_is_refused_by_storage();
  null_is_refused_by_serving();
  null_is_refused_by_the_filter();
  bad_values_are_refused(first.id);
  bad_lists_are_refused();
  errors_name_their_cause();
  a_batch_stops_at_its_first_bad_event();
  shorter_and_longer_structs_work();

  CHECK(fingerprint(model) == before);
  OK(dbmf_workspace_destroy(workspace));
  OK(dbmf_capture_destroy(capture));
  OK(dbmf_scorer_destroy(scorer));
  OK(dbmf_destroy(model));
}
