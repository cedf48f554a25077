// The plain twin of a model's counts, built from its lists alone.
#include "support.h"

typedef struct {
  dbmf_options options;
  size_t line_count[2], lines[2][MOST_LINES];
  size_t rank;
  dbmf_factor factors[MOST_RANK];
  size_t member_count[MOST_RANK][2], members[MOST_RANK][2][MOST_LINES];
  bool in[MOST_RANK][2][MOST_LINES];
  // By row and column.
  bool one[MOST_LINES][MOST_LINES];
  uint8_t depth[MOST_LINES][MOST_LINES];
} twin;

static twin t;
static dbmf_id ids[MOST_LINES];

static void number(size_t count, size_t* lines) {
  CHECK(count <= MOST_LINES);
  for (size_t i = 0; i < count; i++) lines[i] = line_of(ids[i]);
}

static void read_cells(const dbmf_model* model) {
  for (dbmf_side side = DBMF_ROWS; side <= DBMF_COLUMNS; side++) {
    OK(dbmf_lines(model, side, ids, MOST_LINES, &t.line_count[side]));
    number(t.line_count[side], t.lines[side]);
  }
  for (size_t i = 0; i < t.line_count[DBMF_ROWS]; i++) {
    size_t row = t.lines[DBMF_ROWS][i], count;
    memset(t.one[row], 0, sizeof t.one[row]);
    memset(t.depth[row], 0, sizeof t.depth[row]);
    OK(dbmf_line_ones(model, DBMF_ROWS, id_of(row), ids, MOST_LINES, &count));
    for (size_t k = 0; k < count; k++) t.one[row][line_of(ids[k])] = true;
  }
}

static void read_factors(const dbmf_model* model) {
  OK(dbmf_factors(model, t.factors, MOST_RANK, &t.rank));
  CHECK(t.rank <= MOST_RANK && t.rank <= t.options.rank);
  for (size_t f = 0; f < t.rank; f++) {
    memset(t.in[f], 0, sizeof t.in[f]);
    for (dbmf_side side = DBMF_ROWS; side <= DBMF_COLUMNS; side++) {
      OK(dbmf_factor_members(model, t.factors[f].id, side, ids, MOST_LINES, &t.member_count[f][side]));
      number(t.member_count[f][side], t.members[f][side]);
      for (size_t k = 0; k < t.member_count[f][side]; k++) t.in[f][side][t.members[f][side][k]] = true;
    }
    CHECK(t.factors[f].rows == t.member_count[f][DBMF_ROWS] && t.factors[f].rows > 0);
    CHECK(t.factors[f].columns == t.member_count[f][DBMF_COLUMNS] && t.factors[f].columns > 0);
    for (size_t i = 0; i < t.factors[f].rows; i++) {
      for (size_t j = 0; j < t.factors[f].columns; j++)
        t.depth[t.members[f][DBMF_ROWS][i]][t.members[f][DBMF_COLUMNS][j]]++;
    }
  }
}

static void check_cells(const dbmf_model* model) {
  uint64_t ones = 0, missed = 0, extra = 0;
  for (size_t i = 0; i < t.line_count[DBMF_ROWS]; i++) {
    for (size_t j = 0; j < t.line_count[DBMF_COLUMNS]; j++) {
      size_t row = t.lines[DBMF_ROWS][i], column = t.lines[DBMF_COLUMNS][j];
      ones += t.one[row][column];
      missed += t.one[row][column] && !t.depth[row][column];
      extra += !t.one[row][column] && t.depth[row][column];
      // A sample is enough here: the cell queries read what the lists read.
      if ((i + j) % 16 != 0) continue;
      bool contains, covers;
      size_t depth;
      OK(dbmf_contains(model, id_of(row), id_of(column), &contains));
      OK(dbmf_covers(model, id_of(row), id_of(column), &covers));
      OK(dbmf_covering(model, id_of(row), id_of(column), NULL, 0, &depth));
      CHECK(contains == t.one[row][column] && depth == t.depth[row][column] && covers == (depth > 0));
    }
  }
  dbmf_stats stats = stats_of(model);
  CHECK(stats.rows == t.line_count[DBMF_ROWS] && stats.columns == t.line_count[DBMF_COLUMNS] && stats.rank == t.rank);
  CHECK(stats.ones == ones && stats.missed == missed && stats.extra == extra && stats.error == missed + extra);
  CHECK(stats.cost == t.options.miss_cost * missed + t.options.extra_cost * extra);
  CHECK(!t.options.tiling || extra == 0);
}

// Also checks that the columns hold the 1s that the rows do, and that no line is kept for nothing.
static void check_line(const dbmf_model* model, dbmf_side side, size_t line) {
  uint64_t factors[MOST_RANK];
  size_t ones, counted = 0, memberships, seen = 0;
  OK(dbmf_line_ones(model, side, id_of(line), ids, MOST_LINES, &ones));
  if (side == DBMF_COLUMNS) {
    for (size_t k = 0; k < ones; k++) CHECK(t.one[line_of(ids[k])][line]);
    for (size_t i = 0; i < t.line_count[DBMF_ROWS]; i++) counted += t.one[t.lines[DBMF_ROWS][i]][line];
    CHECK(counted == ones);
  }
  OK(dbmf_line_factors(model, side, id_of(line), factors, MOST_RANK, &memberships));
  for (size_t f = 0; f < t.rank; f++) {
    if (t.in[f][side][line]) CHECK(seen < memberships && factors[seen++] == t.factors[f].id);
  }
  CHECK(seen == memberships && ones + memberships > 0);
}

static void check_gains(const dbmf_model* model, size_t f, dbmf_side side) {
  int64_t worth = 0;
  uint64_t ones = 0;
  for (size_t i = 0; i < t.line_count[side]; i++) {
    size_t line = t.lines[side][i];
    bool in = t.in[f][side][line], zeros = false;
    int64_t counted = 0, gain;
    for (size_t k = 0; k < t.member_count[f][!side]; k++) {
      size_t other = t.members[f][!side][k], row = side == DBMF_ROWS ? line : other, column = line + other - row;
      ones += in && t.one[row][column];
      if (t.depth[row][column] > in) continue;
      counted += t.one[row][column] ? (int64_t)t.options.miss_cost : -(int64_t)t.options.extra_cost;
      zeros |= !t.one[row][column];
    }
    OK(dbmf_factor_gain(model, t.factors[f].id, side, id_of(line), &gain));
    // In tiling a 0 has no price: it forbids.
    if (!(t.options.tiling && zeros)) CHECK(gain == counted);
    worth += in ? counted : 0;
  }
  CHECK(t.factors[f].worth == worth && t.factors[f].ones == ones);
  CHECK(t.factors[f].density == (double)ones / (double)(t.factors[f].rows * t.factors[f].columns));
}

void recount(const dbmf_model* model) {
  t.options.size = sizeof t.options;
  OK(dbmf_get_options(model, &t.options));
  read_cells(model);
  read_factors(model);
  check_cells(model);
  for (dbmf_side side = DBMF_ROWS; side <= DBMF_COLUMNS; side++) {
    for (size_t i = 0; i < t.line_count[side]; i++) check_line(model, side, t.lines[side][i]);
    for (size_t f = 0; f < t.rank; f++) check_gains(model, f, side);
  }
}
