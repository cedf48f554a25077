// What a C host relies on: ids, events, options, factors, fits and snapshots.
#include "support.h"

static stream events;
static tape stored;

static bool update(dbmf_model* model, dbmf_operation operation, dbmf_id row, dbmf_id column) {
  bool changed;
  OK(dbmf_update(model, operation, row, column, &changed, NULL));
  return changed;
}

static void ids_never_merge_and_come_back_whole(void) {
  dbmf_model* model = new_model((dbmf_options){.rank = 2, .policy = DBMF_ONLINE}, NULL);
  const dbmf_id rows[] = {dbmf_key(0),       dbmf_name(NULL, 0),  dbmf_key(7),
                          dbmf_name("7", 1), dbmf_name("7\0", 2), dbmf_key(UINT64_MAX)};
  for (size_t i = 0; i < COUNT(rows); i++) CHECK(update(model, DBMF_ADD, rows[i], dbmf_key(1)));

  dbmf_id listed[COUNT(rows)];
  size_t total;
  OK(dbmf_lines(model, DBMF_ROWS, listed, COUNT(listed), &total));
  CHECK(total == COUNT(rows));
  for (size_t i = 0; i < total; i++) {
    CHECK(listed[i].key == rows[i].key && listed[i].length == rows[i].length && !listed[i].name == !rows[i].name);
    CHECK(!rows[i].name || memcmp(listed[i].name, rows[i].name, rows[i].length) == 0);
  }

  listed[2] = dbmf_key(99);
  OK(dbmf_line_ones(model, DBMF_COLUMNS, dbmf_key(1), listed, 2, &total));
  CHECK(total == COUNT(rows) && listed[2].key == 99);
  OK(dbmf_line_ones(model, DBMF_COLUMNS, dbmf_key(2), NULL, 0, &total));
  CHECK(total == 0);
  OK(dbmf_destroy(model));
}

static void an_event_says_whether_it_changed_anything(void) {
  dbmf_model* model = sample_model(NULL);
  const dbmf_id row = id_of(500), column = id_of(501), ignored = {0, NULL, 5};
  CHECK(update(model, DBMF_ADD, row, column));
  uint64_t before = fingerprint(model);
  CHECK(!update(model, DBMF_ADD, row, column) && !update(model, DBMF_REMOVE, column, row));
  CHECK(fingerprint(model) == before);
  CHECK(update(model, DBMF_REMOVE, row, column) && !update(model, DBMF_REMOVE_ROW, row, ignored));

  size_t ones;
  CHECK(update(model, DBMF_REMOVE_ROW, id_of(1), ignored) && update(model, DBMF_REMOVE_COLUMN, ignored, id_of(2)));
  OK(dbmf_line_ones(model, DBMF_ROWS, id_of(1), NULL, 0, &ones));
  CHECK(ones == 0);
  OK(dbmf_line_ones(model, DBMF_COLUMNS, id_of(2), NULL, 0, &ones));
  CHECK(ones == 0);
  recount(model);
  OK(dbmf_destroy(model));
}

typedef struct {
  uint64_t keys[MOST_EVENTS];
  uint32_t lengths[MOST_EVENTS];
  char names[2 * MOST_EVENTS];
} packed;

static dbmf_ids pack(packed* into, const dbmf_id* ids, size_t count) {
  size_t size = 0;
  for (size_t i = 0; i < count; size += ids[i++].length) {
    into->keys[i] = ids[i].name ? size : ids[i].key;
    into->lengths[i] = ids[i].name ? (uint32_t)ids[i].length : DBMF_IS_KEY;
    if (ids[i].name) memcpy(into->names + size, ids[i].name, ids[i].length);
  }
  return (dbmf_ids){count, into->keys, NULL, into->lengths, into->names, size};
}

// Applies `events` one by one, as a list of ids, and in the given form, and expects the same model each time.
static void expect_as_single_events(const uint8_t* operations, dbmf_ids rows, dbmf_ids columns) {
  dbmf_model* models[3];
  for (size_t i = 0; i < COUNT(models); i++) models[i] = new_model((dbmf_options){.rank = 6, .seed = 3}, NULL);
  size_t changed = 0;
  for (size_t i = 0; i < events.count; i++) {
    changed += update(models[0], events.operations[i], events.rows[i], events.columns[i]);
  }
  dbmf_batch listed, formed;
  OK(apply(models[1], &events, 0, events.count, &listed));
  OK(dbmf_update_batch(models[2], operations, rows, columns, NULL, NULL, &formed, NULL));
  CHECK(listed.applied == events.count && listed.changed == changed);
  CHECK(formed.applied == events.count && formed.changed == changed && stats_of(models[2]).events == changed);
  CHECK(fingerprint(models[1]) == fingerprint(models[0]) && fingerprint(models[2]) == fingerprint(models[0]));
  recount(models[2]);
  for (size_t i = 0; i < COUNT(models); i++) OK(dbmf_destroy(models[i]));
}

static void every_form_of_batch_equals_single_events(void) {
  static packed rows, columns;
  make_stream(&events, 3000, 6, true, 2);
  expect_as_single_events(events.operations, pack(&rows, events.rows, events.count),
                          pack(&columns, events.columns, events.count));

  for (size_t i = 0; i < events.count; i++) {
    events.rows[i] = id_of(line_of(events.rows[i]) * 3);
    events.columns[i] = id_of(line_of(events.columns[i]) * 3);
    rows.keys[i] = events.rows[i].key;
    columns.keys[i] = events.columns[i].key;
  }
  const dbmf_ids row_keys = dbmf_key_list(rows.keys, events.count),
                 column_keys = dbmf_key_list(columns.keys, events.count);
  expect_as_single_events(events.operations, row_keys, column_keys);
  memset(events.operations, DBMF_ADD, events.count);
  expect_as_single_events(NULL, row_keys, column_keys);
}

static void options_come_back_and_take_effect(void) {
  dbmf_model* model = new_model((dbmf_options){.auto_rank = 1}, NULL);
  dbmf_options read = {.size = sizeof read};
  OK(dbmf_get_options(model, &read));
  const dbmf_options defaults = {sizeof read, 512, 1, DBMF_ADAPTIVE, 100, 1, 1, 0, 0, 0};
  CHECK(memcmp(&read, &defaults, sizeof read) == 0);

  const dbmf_options all = {sizeof all, 5, 0, DBMF_ONLINE, 250, 3, 2, 1, 1000, UINT64_MAX};
  OK(dbmf_set_options(model, &all, NULL));
  OK(dbmf_get_options(model, &read));
  CHECK(memcmp(&read, &all, sizeof read) == 0);
  OK(dbmf_destroy(model));

  model = sample_model(NULL);
  OK(dbmf_set_options(model, &(dbmf_options){.size = sizeof all, .rank = 1, .miss_cost = 4}, NULL));
  CHECK(stats_of(model).rank == 1 && stats_of(model).cost > stats_of(model).error);
  recount(model);
  OK(dbmf_destroy(model));
}

static void host_factors_keep_their_ids_and_count_their_versions(void) {
  dbmf_model* model = new_model((dbmf_options){.rank = 2, .policy = DBMF_ONLINE}, NULL);
  const dbmf_id rows[] = {id_of(0), id_of(1), id_of(9), id_of(2)}, columns[] = {id_of(0), id_of(1), id_of(2)};
  const size_t row_counts[] = {2, 1, 1}, column_counts[] = {1, 0, 2};
  OK(dbmf_set_factors(model, 3, row_counts, dbmf_id_list(rows, 4), column_counts, dbmf_id_list(columns, 3), NULL, NULL,
                      NULL));
  dbmf_factor given[2], now;
  size_t rank;
  OK(dbmf_factors(model, given, 2, &rank));
  CHECK(rank == 2 && given[0].rows == 2 && given[0].columns == 1 && given[1].rows == 1 && given[1].columns == 2);
  CHECK(stats_of(model).extra == 4 && stats_of(model).rows == 3);

  // The new row has the whole of the first factor's one column, and so joins it.
  update(model, DBMF_ADD, id_of(5), id_of(0));
  OK(dbmf_get_factor(model, given[0].id, &now));
  CHECK(now.rows == 3 && now.version > given[0].version);
  OK(dbmf_get_factor(model, given[1].id, &now));
  CHECK(now.version == given[1].version);

  // The second covers only 0s, and so refinement dissolves it.
  bool settled = false;
  const uint64_t work = stats_of(model).work;
  OK(dbmf_refine(model, 0, NULL, NULL, &settled, NULL));
  CHECK(settled && stats_of(model).work > work);
  EXPECT(DBMF_NO_SUCH_FACTOR, dbmf_get_factor(model, given[1].id, &now));
  recount(model);
  OK(dbmf_destroy(model));
}

static void every_method_finds_two_clean_blocks(void) {
  for (dbmf_method method = DBMF_SEARCH; method <= DBMF_MDL; method++) {
    dbmf_model* model = new_model((dbmf_options){.rank = 2, .policy = DBMF_ONLINE}, NULL);
    for (size_t cell = 0; cell < 30 * 30; cell++) {
      if ((cell / 30 < 12) == (cell % 30 < 20)) update(model, DBMF_ADD, id_of(cell / 30), id_of(cell % 30));
    }
    double before, after;
    OK(dbmf_description_length(model, &before));
    dbmf_fit_options how = {.size = sizeof how, .method = method};
    if (method == DBMF_ASSO) how.tau = 0.5, how.candidates = DBMF_COLUMNS;
    OK(dbmf_fit(model, method == DBMF_SEARCH ? NULL : &how, NULL, NULL, NULL));
    OK(dbmf_description_length(model, &after));
    CHECK(stats_of(model).error == 0 && stats_of(model).rank == 2 && after < before);
    recount(model);
    OK(dbmf_destroy(model));
  }
}

static void a_loaded_model_goes_on_as_the_saved_one(void) {
  static unsigned char buffer[sizeof stored.bytes];
  dbmf_model* models[3] = {sample_model(NULL)};
  const void* host_bytes;
  size_t size;
  OK(dbmf_host_bytes(models[0], &host_bytes, &size));
  CHECK(!host_bytes && size == 0);

  stored.size = stored.read = 0;
  OK(dbmf_save(models[0], "position", 8, write_tape, &stored, NULL));
  EXPECT(DBMF_BUFFER_TOO_SMALL, dbmf_save_buffer(models[0], "position", 8, NULL, 0, &size, NULL));
  CHECK(size == stored.size);
  buffer[size - 1] = (unsigned char)~stored.bytes[size - 1];
  EXPECT(DBMF_BUFFER_TOO_SMALL, dbmf_save_buffer(models[0], "position", 8, buffer, size - 1, &size, NULL));
  CHECK(buffer[size - 1] != stored.bytes[size - 1]);
  OK(dbmf_save_buffer(models[0], "position", 8, buffer, size, &size, NULL));
  CHECK(size == stored.size && memcmp(buffer, stored.bytes, size) == 0);

  write_tape(&stored, "what follows", 12);
  OK(dbmf_load(read_tape, NULL, NULL, &stored, &models[1], NULL));
  CHECK(stored.read == size);
  OK(dbmf_load_buffer(buffer, size, NULL, NULL, NULL, &models[2], NULL));

  make_stream(&events, 1000, 6, true, 4);
  for (size_t i = 0; i < COUNT(models); i++) OK(apply(models[i], &events, 0, events.count, NULL));
  for (size_t i = 1; i < COUNT(models); i++) {
    CHECK(fingerprint(models[i]) == fingerprint(models[0]));
    OK(dbmf_host_bytes(models[i], &host_bytes, &size));
    CHECK(size == 8 && memcmp(host_bytes, "position", 8) == 0);
  }
  for (size_t i = 0; i < COUNT(models); i++) OK(dbmf_destroy(models[i]));
}

static int fail_to_read(void* context, void* buffer, size_t capacity, size_t* filled) {
  (void)context, (void)buffer, (void)capacity, (void)filled;
  return -1;
}

static int claim_too_much(void* context, void* buffer, size_t capacity, size_t* filled) {
  (void)context, (void)buffer;
  *filled = capacity + 1;
  return 0;
}

static void failures_of_storage_say_what_happened(void) {
  dbmf_model *model = sample_model(NULL), *loaded = NULL;
  dbmf_error error;
  stored.size = sizeof stored.bytes;
  EXPECT(DBMF_IO, dbmf_save(model, NULL, 0, write_tape, &stored, &error));
  EXPECT(DBMF_IO, dbmf_load(fail_to_read, NULL, NULL, NULL, &loaded, &error));
  EXPECT(DBMF_IO, dbmf_load(claim_too_much, NULL, NULL, NULL, &loaded, &error));

  stored.size = 0;
  OK(dbmf_save(model, NULL, 0, write_tape, &stored, NULL));
  EXPECT(DBMF_CORRUPT, dbmf_load_buffer(stored.bytes, stored.size - 1, NULL, NULL, NULL, &loaded, &error));
  EXPECT(DBMF_CORRUPT, dbmf_load_buffer(NULL, 0, NULL, NULL, NULL, &loaded, &error));
  stored.bytes[stored.size / 2] ^= 1;
  EXPECT(DBMF_CORRUPT, dbmf_load_buffer(stored.bytes, stored.size, NULL, NULL, NULL, &loaded, &error));
  CHECK(error.status == DBMF_CORRUPT && strstr(error.message, "checksum") && !loaded);
  OK(dbmf_destroy(model));
}

void test_model(void) {
  CHECK(strcmp(dbmf_version(), DBMF_EXPECTED_VERSION) == 0);
  CHECK(strstr("avx512 avx2 neon baseline", dbmf_kernel()) && *dbmf_kernel());
  ids_never_merge_and_come_back_whole();
  an_event_says_whether_it_changed_anything();
  every_form_of_batch_equals_single_events();
  options_come_back_and_take_effect();
  host_factors_keep_their_ids_and_count_their_versions();
  every_method_finds_two_clean_blocks();
  a_loaded_model_goes_on_as_the_saved_one();
  failures_of_storage_say_what_happened();
}
