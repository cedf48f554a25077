// Small seeded streams, and short ways to say common things.
#include "support.h"

// A name is two bytes, the first often 0, which a library that looked for a NUL would get wrong.
#define NAMES_4(n) \
  {(n) / 128, (n) % 128}, {(n) / 128, (n) % 128 + 1}, {(n) / 128, (n) % 128 + 2}, {(n) / 128, (n) % 128 + 3}
#define NAMES_16(n) NAMES_4(n), NAMES_4(n + 4), NAMES_4(n + 8), NAMES_4(n + 12)
#define NAMES_64(n) NAMES_16(n), NAMES_16(n + 16), NAMES_16(n + 32), NAMES_16(n + 48)
#define NAMES_256(n) NAMES_64(n), NAMES_64(n + 64), NAMES_64(n + 128), NAMES_64(n + 192)
static const char names[MOST_LINES][2] = {NAMES_256(0), NAMES_256(256)};
static const uint64_t key_step = UINT64_MAX / MOST_LINES;

dbmf_id id_of(size_t line) {
  return line % 3 == 2 ? dbmf_name(names[line], 2) : dbmf_key(UINT64_MAX - line * key_step);
}

size_t line_of(dbmf_id id) {
  CHECK(id.length == (id.name ? 2 : 0));
  size_t line = id.name ? (size_t)(id.name[0] * 128 + id.name[1]) : (UINT64_MAX - id.key) / key_step;
  CHECK(line < MOST_LINES && id_of(line).key == id.key);
  return line;
}

static size_t below(uint64_t* state, size_t bound) {
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  return (*state >> 33) % bound;
}

void make_stream(stream* events, size_t count, size_t groups, bool removals, uint64_t seed) {
  // Many groups have to be small ones to fit.
  const size_t step = groups > 8 ? 3 : 8, span = groups > 8 ? 3 : 11, lines = groups * step + span;
  CHECK(count <= MOST_EVENTS && lines <= MOST_LINES / 2);
  events->count = count;
  for (size_t i = 0; i < count; i++) {
    size_t corner = below(&seed, groups) * step, row = corner + below(&seed, span),
           column = corner + below(&seed, span);
    // Half of the noise falls in one long row, whose set goes through every form.
    if (below(&seed, 10) == 0) {
      row = below(&seed, 2) * below(&seed, lines);
      column = below(&seed, 2 * lines);
    }
    size_t luck = removals ? below(&seed, 200) : 200;
    events->operations[i] = luck == 0   ? DBMF_REMOVE_ROW
                            : luck == 1 ? DBMF_REMOVE_COLUMN
                            : luck < 30 ? DBMF_REMOVE
                                        : DBMF_ADD;
    events->rows[i] = id_of(row);
    events->columns[i] = id_of(column);
  }
}

dbmf_status apply(dbmf_model* model, const stream* events, size_t from, size_t to, dbmf_batch* batch) {
  return dbmf_update_batch(model, events->operations + from, dbmf_id_list(events->rows + from, to - from),
                           dbmf_id_list(events->columns + from, to - from), NULL, NULL, batch, NULL);
}

dbmf_model* new_model(dbmf_options options, const dbmf_memory* memory) {
  dbmf_model* model;
  options.size = sizeof options;
  OK(dbmf_create(&options, memory, &model, NULL));
  return model;
}

dbmf_model* sample_model(const dbmf_memory* memory) {
  static stream events;
  make_stream(&events, 600, 4, false, 1);
  dbmf_model* model = new_model((dbmf_options){.rank = 4}, memory);
  OK(apply(model, &events, 0, events.count, NULL));
  CHECK(stats_of(model).rank > 0);
  return model;
}

dbmf_stats stats_of(const dbmf_model* model) {
  dbmf_stats stats = {.size = sizeof stats};
  OK(dbmf_get_stats(model, &stats));
  return stats;
}

static int hash_bytes(void* context, const void* bytes, size_t size) {
  uint64_t hash = *(uint64_t*)context;
  for (size_t i = 0; i < size; i++) hash = (hash ^ ((const unsigned char*)bytes)[i]) * 1099511628211u;
  *(uint64_t*)context = hash;
  return 0;
}

uint64_t fingerprint(const dbmf_model* model) {
  uint64_t hash = 1;
  OK(dbmf_save(model, NULL, 0, hash_bytes, &hash, NULL));
  return hash;
}

int write_tape(void* context, const void* bytes, size_t size) {
  tape* to = context;
  if (size > sizeof to->bytes - to->size) return 1;
  memcpy(to->bytes + to->size, bytes, size);
  to->size += size;
  return 0;
}

// Gives a few bytes at a time, as a pipe may.
int read_tape(void* context, void* buffer, size_t capacity, size_t* filled) {
  tape* from = context;
  *filled = capacity < 97 ? capacity : 97;
  if (*filled > from->size - from->read) *filled = from->size - from->read;
  memcpy(buffer, from->bytes + from->read, *filled);
  from->read += *filled;
  return 0;
}

int stop_at_once(void* context, uint64_t work, uint64_t cost) {
  (void)context, (void)work, (void)cost;
  return 1;
}
