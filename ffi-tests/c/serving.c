// Scorers, recommendations, fold-in and the Bloom filter, from C.
#include "support.h"

// Rows 0 to 9 have columns 0 to 7, and rows 10 to 29 have columns 8 to 11.
static dbmf_model* two_groups(void) {
  dbmf_model* model = new_model((dbmf_options){.rank = 2, .policy = DBMF_ONLINE}, NULL);
  for (size_t cell = 0; cell < 30 * 12; cell++) {
    if ((cell / 12 < 10) == (cell % 12 < 8))
      OK(dbmf_update(model, DBMF_ADD, id_of(cell / 12), id_of(cell % 12), NULL, NULL));
  }
  OK(dbmf_fit(model, NULL, NULL, NULL, NULL));
  return model;
}

static bool is_not(void* unwanted, dbmf_id column) { return line_of(column) != *(size_t*)unwanted; }

static void ask(const dbmf_scorer* scorer, dbmf_model* model, dbmf_workspace* workspace) {
  const dbmf_id seen[] = {id_of(0), id_of(1), id_of(2), id_of(3), id_of(4), id_of(6)};
  const dbmf_ids seen_list = dbmf_id_list(seen, COUNT(seen));
  uint64_t factor;
  size_t count;
  OK(dbmf_covering(model, id_of(0), id_of(0), &factor, 1, &count));

  const dbmf_recommendation* best;
  dbmf_request request = {.size = sizeof request, .count = 2, .reasons = 3};
  OK(dbmf_recommend_for(scorer, NULL, seen_list, &request, workspace, &best, &count, NULL));
  CHECK(count == 2 && line_of(best[0].column) + line_of(best[1].column) == 5 + 7 && best[0].score >= best[1].score);
  for (size_t i = 0; i < count; i++) {
    CHECK(best[i].reason_count == 1 && best[i].reasons->factor == factor);
    CHECK(best[i].reasons->weight > 0 && best[i].reasons->holds_column);
  }

  const dbmf_usage* used;
  OK(dbmf_fold_in(scorer, seen_list, workspace, &used, &count, NULL));
  CHECK(count == 1 && used->factor == factor && used->ones == 6 && used->columns == 8 && used->gain == 4);
  OK(dbmf_fold_in(scorer, dbmf_key_list(NULL, 0), workspace, &used, &count, NULL));
  CHECK(count == 0 && !used);

  // A row that the scorer has never seen: popular columns at first, and its own taste as soon as it has one.
  size_t unwanted = 7;
  request = (dbmf_request){.size = sizeof request, .count = 1, .filter = is_not, .context = &unwanted};
  OK(dbmf_recommend(scorer, model, id_of(99), &request, workspace, &best, &count, NULL));
  CHECK(count == 1 && line_of(best->column) >= 8 && best->reason_count == 0 && !best->reasons);
  for (size_t i = 0; i < COUNT(seen); i++) OK(dbmf_update(model, DBMF_ADD, id_of(99), seen[i], NULL, NULL));
  OK(dbmf_recommend(scorer, model, id_of(99), &request, workspace, &best, &count, NULL));
  CHECK(count == 1 && line_of(best->column) == 5);

  OK(dbmf_update(model, DBMF_REMOVE_COLUMN, id_of(0), id_of(5), NULL, NULL));
  request.count = SIZE_MAX;
  OK(dbmf_recommend_for(scorer, model, seen_list, &request, workspace, &best, &count, NULL));
  CHECK(count == 4);
  for (size_t i = 0; i < count; i++) CHECK(line_of(best[i].column) >= 8);

  dbmf_scorer_stats stats = {.size = sizeof stats};
  OK(dbmf_scorer_get_stats(scorer, &stats));
  CHECK(stats.rank == 2 && stats.columns == 12 && stats.bytes > 0 && stats_of(model).events - stats.events == 7);
}

static dbmf_scorer* build_in_steps(const dbmf_model* model) {
  dbmf_capture* capture;
  dbmf_scorer* scorer;
  bool complete = false;
  size_t steps = 0;
  OK(dbmf_capture_create(NULL, &capture, NULL));
  for (; !complete; steps++) {
    INVALID(dbmf_capture_solve(capture, NULL, NULL, &scorer, NULL));
    OK(dbmf_capture_step(capture, model, 1, &complete, NULL));
  }
  CHECK(steps > 1);
  OK(dbmf_capture_solve(capture, NULL, NULL, &scorer, NULL));
  INVALID(dbmf_capture_solve(capture, NULL, NULL, &scorer, NULL));
  INVALID(dbmf_capture_step(capture, model, 0, &complete, NULL));
  OK(dbmf_capture_destroy(capture));
  return scorer;
}

static void scorers_built_either_way_recommend(void) {
  dbmf_workspace* workspace;
  OK(dbmf_workspace_create(NULL, &workspace, NULL));
  for (int in_steps = 0; in_steps < 2; in_steps++) {
    dbmf_model* model = two_groups();
    dbmf_scorer* scorer = in_steps ? build_in_steps(model) : NULL;
    if (!in_steps) OK(dbmf_scorer_create(model, NULL, NULL, NULL, &scorer, NULL));
    ask(scorer, model, workspace);
    OK(dbmf_destroy(model));

    const dbmf_recommendation* best;
    size_t count;
    const dbmf_request request = {.size = sizeof request, .count = 100};
    OK(dbmf_recommend_for(scorer, NULL, dbmf_key_list(NULL, 0), &request, workspace, &best, &count, NULL));
    CHECK(count == 12);
    for (size_t i = 0; i < count; i++) CHECK(line_of(best[i].column) < 12);
    OK(dbmf_scorer_destroy(scorer));
  }
  OK(dbmf_workspace_destroy(workspace));
}

// Checks that the filter has every membership, and returns how many of 1,000 strangers it takes for members.
static size_t false_positives(const dbmf_bloom* bloom, const dbmf_model* model) {
  uint64_t factors[4] = {0}, memberships = 0;
  size_t rank, wrong = 0;
  bool answer;
  OK(dbmf_bloom_factors(bloom, factors, COUNT(factors), &rank));
  CHECK(rank == stats_of(model).rank && rank <= COUNT(factors));
  for (size_t f = 0; f < rank; f++) {
    dbmf_id members[2][MOST_LINES];
    for (dbmf_side side = DBMF_ROWS; side <= DBMF_COLUMNS; side++) {
      size_t count;
      OK(dbmf_factor_members(model, factors[f], side, members[side], MOST_LINES, &count));
      for (memberships += count; count-- > 0; CHECK(answer)) {
        OK(dbmf_bloom_may_contain(bloom, factors[f], side, members[side][count], &answer));
      }
    }
    OK(dbmf_bloom_may_cover(bloom, members[DBMF_ROWS][0], members[DBMF_COLUMNS][0], &answer));
    CHECK(answer);
  }
  for (uint64_t key = 1; key <= 1000; key++, wrong += answer) {
    OK(dbmf_bloom_may_contain(bloom, factors[0], DBMF_ROWS, dbmf_key(key), &answer));
  }
  dbmf_bloom_stats stats = {.size = sizeof stats};
  OK(dbmf_bloom_get_stats(bloom, &stats));
  CHECK(stats.rank == rank && stats.memberships == memberships && stats.events == stats_of(model).events);
  CHECK(stats.rate == 0.01 && stats.expected_rate <= 1 && stats.bits > 0);
  return wrong;
}

void expect_every_membership(const dbmf_bloom* bloom, const dbmf_model* model) { false_positives(bloom, model); }

static void a_filter_follows_its_model_and_travels_as_a_blob(void) {
  static stream events;
  static tape blob;
  static unsigned char buffer[4096];
  dbmf_model* model = sample_model(NULL);
  const dbmf_bloom* lent;
  OK(dbmf_get_bloom(model, &lent));
  CHECK(!lent);
  OK(dbmf_set_bloom(model, 0.01, NULL));
  OK(dbmf_get_bloom(model, &lent));
  make_stream(&events, 2000, 5, true, 9);
  OK(apply(model, &events, 0, events.count, NULL));
  const size_t wrong = false_positives(lent, model);
  CHECK(wrong < 50);

  size_t size;
  dbmf_bloom* loaded[2];
  OK(dbmf_bloom_save(lent, write_tape, &blob, NULL));
  OK(dbmf_bloom_load(read_tape, NULL, &blob, &loaded[0], NULL));
  EXPECT(DBMF_BUFFER_TOO_SMALL, dbmf_bloom_save_buffer(loaded[0], NULL, 0, &size, NULL));
  OK(dbmf_bloom_save_buffer(loaded[0], buffer, size, &size, NULL));
  CHECK(size == blob.size && memcmp(buffer, blob.bytes, size) == 0);
  OK(dbmf_bloom_load_buffer(buffer, size, NULL, &loaded[1], NULL));
  buffer[size / 2] ^= 1;
  EXPECT(DBMF_CORRUPT, dbmf_bloom_load_buffer(buffer, size, NULL, &loaded[1], NULL));

  bool answer;
  INVALID(dbmf_bloom_destroy((dbmf_bloom*)lent));
  OK(dbmf_set_bloom(model, 0, NULL));
  INVALID(dbmf_bloom_may_cover(lent, id_of(0), id_of(0), &answer));
  for (size_t i = 0; i < COUNT(loaded); i++) {
    CHECK(false_positives(loaded[i], model) == wrong);
    OK(dbmf_bloom_destroy(loaded[i]));
  }
  OK(dbmf_destroy(model));
}

void test_serving(void) {
  scorers_built_either_way_recommend();
  a_filter_follows_its_model_and_travels_as_a_blob();
}
