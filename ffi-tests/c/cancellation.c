// Every long call reports at a steady pace, stops at whichever report says so, and leaves a valid model.
#include <stdio.h>

#include "support.h"

// The library aims at 2^19, about a millisecond. Time is no measure in a test, so promptness is held to in work.
static const uint64_t longest_silence = 1 << 22;

typedef struct {
  size_t stop_at, reports;
  uint64_t work;
} watch;

static int report(void* context, uint64_t work, uint64_t cost) {
  watch* seen = context;
  (void)cost;
  CHECK(seen->reports < seen->stop_at);
  CHECK(work >= seen->work && work - seen->work <= longest_silence);
  seen->work = work;
  return ++seen->reports == seen->stop_at;
}

static stream events;
static tape stored;

static dbmf_status batch(dbmf_model* model, watch* seen) {
  dbmf_batch done;
  const dbmf_status status = dbmf_update_batch(model, events.operations, dbmf_id_list(events.rows, events.count),
                                               dbmf_id_list(events.columns, events.count), report, seen, &done, NULL);
  CHECK(done.applied == (status == DBMF_OK ? events.count : seen->work));
  return status;
}

static dbmf_status refine(dbmf_model* model, watch* seen) {
  bool settled;
  const dbmf_status status = dbmf_refine(model, 0, report, seen, &settled, NULL);
  CHECK(settled || seen->reports == seen->stop_at);
  return status;
}

static dbmf_status set_factors(dbmf_model* model, watch* seen) {
  size_t counts[16];
  for (size_t i = 0; i < COUNT(counts); i++) counts[i] = events.count / COUNT(counts);
  return dbmf_set_factors(model, COUNT(counts), counts, dbmf_id_list(events.rows, events.count), counts,
                          dbmf_id_list(events.columns, events.count), report, seen, NULL);
}

static dbmf_status fit(dbmf_model* model, watch* seen, dbmf_method method) {
  const dbmf_fit_options how = {.size = sizeof how, .method = method, .budget = 1 << 23};
  return dbmf_fit(model, &how, report, seen, NULL);
}

static dbmf_status search(dbmf_model* model, watch* seen) {
  const uint64_t before = stats_of(model).cost;
  const dbmf_status status = fit(model, seen, DBMF_SEARCH);
  CHECK(stats_of(model).cost <= before);
  return status;
}

static dbmf_status asso(dbmf_model* model, watch* seen) { return fit(model, seen, DBMF_ASSO); }
static dbmf_status panda(dbmf_model* model, watch* seen) { return fit(model, seen, DBMF_PANDA); }
static dbmf_status mdl(dbmf_model* model, watch* seen) { return fit(model, seen, DBMF_MDL); }

static dbmf_status load(dbmf_model* model, watch* seen) {
  dbmf_model* loaded = NULL;
  const dbmf_status status = dbmf_load_buffer(stored.bytes, stored.size, NULL, report, seen, &loaded, NULL);
  CHECK(status == DBMF_OK ? fingerprint(loaded) == fingerprint(model) : !loaded);
  OK(dbmf_destroy(loaded));
  return status;
}

static dbmf_status build_scorer(dbmf_model* model, watch* seen) {
  dbmf_scorer* scorer = NULL;
  const dbmf_status status = dbmf_scorer_create(model, NULL, report, seen, &scorer, NULL);
  OK(dbmf_scorer_destroy(scorer));
  return status;
}

static dbmf_status solve(dbmf_model* model, watch* seen) {
  dbmf_capture* capture;
  dbmf_scorer* scorer = NULL;
  bool complete;
  OK(dbmf_capture_create(NULL, &capture, NULL));
  OK(dbmf_capture_step(capture, model, UINT64_MAX, &complete, NULL));
  const dbmf_status status = dbmf_capture_solve(capture, report, seen, &scorer, NULL);
  OK(dbmf_scorer_destroy(scorer));
  OK(dbmf_capture_destroy(capture));
  return status;
}

static const struct {
  const char* name;
  dbmf_status (*call)(dbmf_model*, watch*);
  dbmf_status when_stopped;
  bool keeps_its_work;
} calls[] = {
    {"batch", batch, DBMF_CANCELLED, true},
    {"refine", refine, DBMF_OK, true},
    {"search", search, DBMF_OK, true},
    {"asso", asso, DBMF_CANCELLED, false},
    {"panda", panda, DBMF_CANCELLED, false},
    {"mdl", mdl, DBMF_CANCELLED, false},
    {"set_factors", set_factors, DBMF_CANCELLED, false},
    {"load", load, DBMF_CANCELLED, false},
    {"scorer", build_scorer, DBMF_CANCELLED, false},
    {"solve", solve, DBMF_CANCELLED, false},
};

void test_cancellation(void) {
  dbmf_model* model = new_model((dbmf_options){.rank = 16, .policy = DBMF_ONLINE}, NULL);
  make_stream(&events, MOST_EVENTS, 40, false, 6);
  OK(apply(model, &events, 0, events.count, NULL));
  // Poor factors, so that every call has something to do.
  OK(set_factors(model, &(watch){.stop_at = SIZE_MAX}));
  OK(dbmf_save(model, NULL, 0, write_tape, &stored, NULL));
  const uint64_t before = fingerprint(model);
  OK(dbmf_destroy(model));
  make_stream(&events, MOST_EVENTS, 50, true, 7);

  for (size_t i = 0; i < COUNT(calls); i++) {
    // Stops at reports 1, 2, 4, 8 and so on, until the call ends first.
    for (size_t stop_at = 1;; stop_at *= 2) {
      snprintf(current_case, sizeof current_case, "(%s, stopped at report %zu)", calls[i].name, stop_at);
      OK(dbmf_load_buffer(stored.bytes, stored.size, NULL, NULL, NULL, &model, NULL));
      watch seen = {.stop_at = stop_at};
      const dbmf_status status = calls[i].call(model, &seen);
      const bool stopped = seen.reports == stop_at;
      EXPECT(stopped ? calls[i].when_stopped : DBMF_OK, status);
      CHECK(seen.reports > 0 && (!stopped || calls[i].keeps_its_work || fingerprint(model) == before));
      recount(model);
      OK(dbmf_destroy(model));
      if (!stopped) break;
    }
  }
  current_case[0] = 0;
}
