#include "base/settings.h"

#define SPACES " \t\r\n\f"
#define MILLION 1000000

typedef struct Option {
  const char *name;
  // What the error message says that it takes.
  const char *takes;
  // Word i stands for the value i.
  const char *words[4];
  // The numbers that it takes; none if `most` is 0. The library checks its own, lower limits.
  uint64_t least, most;
  // A decimal fraction, held in millionths. Unlike strtod, that does not depend on the host's locale.
  bool fraction;
} Option;

#define POSITIVE .takes = "a whole number above 0", .least = 1, .most = UINT32_MAX
#define ANY_NUMBER .takes = "a whole number from 0", .most = UINT64_MAX

static const Option MODEL_OPTIONS[MODEL_SETTING_COUNT] = {
    [RANK] =
        {.name = "rank", .takes = "auto or a whole number above 0", .words = {"auto"}, .least = 1, .most = UINT32_MAX},
    [MAX_RANK] = {.name = "max_rank", POSITIVE},
    [POLICY] = {.name = "policy",
                .takes = "adaptive or online",
                .words = {[DBMF_ADAPTIVE] = "adaptive", [DBMF_ONLINE] = "online"}},
    [EFFORT] = {.name = "effort", POSITIVE},
    [MISS_COST] = {.name = "miss_cost", POSITIVE},
    [EXTRA_COST] = {.name = "extra_cost", POSITIVE},
    [TILING] = {.name = "tiling", .takes = "true, false, 1 or 0", .words = {"false", "true"}, .most = 1},
    [REFINE_EVERY] = {.name = "refine_every", ANY_NUMBER},
    [SEED] = {.name = "seed", ANY_NUMBER},
};

enum { METHOD, TAU, CANDIDATES, BUDGET, TIME_LIMIT, FIT_SETTING_COUNT };

static const Option FIT_OPTIONS[FIT_SETTING_COUNT] = {
    [METHOD] = {.name = "method",
                .takes = "search, asso, panda or mdl",
                .words = {[DBMF_SEARCH] = "search", [DBMF_ASSO] = "asso", [DBMF_PANDA] = "panda", [DBMF_MDL] = "mdl"}},
    [TAU] = {.name = "tau", .takes = "a number above 0 and at most 1", .least = 1, .most = MILLION, .fraction = true},
    [CANDIDATES] = {.name = "candidates",
                    .takes = "rows or columns",
                    .words = {[DBMF_ROWS] = "rows", [DBMF_COLUMNS] = "columns"}},
    [BUDGET] = {.name = "budget", .takes = "a whole number above 0", .least = 1, .most = UINT64_MAX},
    [TIME_LIMIT] =
        {.name = "time_limit", .takes = "seconds, from 0.001", .least = 1000, .most = INT64_MAX, .fraction = true},
};

typedef struct Span {
  const char *start;
  int length;
} Span;

// The text between two places, without the spaces and quotes around it.
static Span trimmed(const char *start, const char *end) {
  while (start < end && strchr(SPACES, *start)) start++;
  while (start < end && strchr(SPACES, end[-1])) end--;
  if (end - start >= 2 && strchr("'\"", *start) && end[-1] == *start) start++, end--;
  return (Span){start, (int)(end - start)};
}

static bool spells(Span span, const char *word) {
  return word && (size_t)span.length == strlen(word) && sqlite3_strnicmp(span.start, word, span.length) == 0;
}

static bool parse_number(Span span, bool fraction, uint64_t *number) {
  uint64_t unit = fraction ? MILLION : 1, place = unit;
  bool has_digit = false, past_point = false;
  *number = 0;
  for (int i = 0; i < span.length; i++) {
    uint64_t digit = (uint64_t)(span.start[i] - '0');
    if (span.start[i] == '.' && fraction && !past_point) {
      past_point = true;
      continue;
    }
    if (digit > 9) return false;
    uint64_t scale = past_point ? 1 : 10, addend = digit * (past_point ? (place /= 10) : unit);
    if (*number > (UINT64_MAX - addend) / scale) return false;
    *number = *number * scale + addend;
    has_digit = true;
  }
  return has_digit;
}

static bool parse_value(const Option *option, Span span, uint64_t *value) {
  for (*value = 0; *value < COUNT_OF(option->words); ++*value) {
    if (spells(span, option->words[*value])) return true;
  }
  return option->most && parse_number(span, option->fraction, value) && *value >= option->least &&
         *value <= option->most;
}

static int refuse_name(const Option *options, int count, Span name, Problem *problem) {
  problem_set(problem, SQLITE_ERROR, "dbmf: unknown option \"%.*s\"; the options are", name.length, name.start);
  for (int i = 0; i < count; i++) {
    problem_set(problem, SQLITE_ERROR, "%s%s %s", problem->text, i ? "," : "", options[i].name);
  }
  return SQLITE_ERROR;
}

static int parse(const Option *options, int count, Settings *settings, const char *text, Problem *problem) {
  for (const char *end; *text; text = *end ? end + 1 : end) {
    end = text + strcspn(text, ",");
    const char *equals = text + strcspn(text, "=,");
    Span name = trimmed(text, equals), value = trimmed(equals < end ? equals + 1 : end, end);
    if (equals == end && name.length == 0) continue;
    int i = 0;
    while (i < count && !spells(name, options[i].name)) i++;
    if (i == count) return refuse_name(options, count, name, problem);
    if (!parse_value(&options[i], value, &settings->values[i])) {
      return problem_set(problem, SQLITE_ERROR, "dbmf: %s= takes %s, not \"%.*s\"", options[i].name, options[i].takes,
                         value.length, value.start);
    }
    settings->given |= 1u << i;
  }
  return SQLITE_OK;
}

int settings_parse_model(Settings *settings, const char *text, Problem *problem) {
  return parse(MODEL_OPTIONS, MODEL_SETTING_COUNT, settings, text, problem);
}

int settings_parse_fit(Settings *settings, const char *text, Problem *problem) {
  return parse(FIT_OPTIONS, FIT_SETTING_COUNT, settings, text, problem);
}

int settings_to_options(const Settings *settings, dbmf_options *options, Problem *problem) {
  const uint64_t *values = settings->values;
  if (values[RANK] && (settings->given & 1u << MAX_RANK)) {
    return problem_set(problem, SQLITE_ERROR, "dbmf: max_rank needs rank=auto");
  }
  *options = (dbmf_options){
      .size = sizeof *options,
      .rank = (uint32_t)(values[RANK] ? values[RANK] : values[MAX_RANK]),
      .auto_rank = !values[RANK],
      .policy = (dbmf_policy)values[POLICY],
      .effort = (uint32_t)values[EFFORT],
      .miss_cost = (uint32_t)values[MISS_COST],
      .extra_cost = (uint32_t)values[EXTRA_COST],
      .tiling = (uint32_t)values[TILING],
      .refine_every = values[REFINE_EVERY],
      .seed = values[SEED],
  };
  return SQLITE_OK;
}

Settings settings_of_model(const dbmf_model *model) {
  dbmf_options options = {.size = sizeof options};
  dbmf_get_options(model, &options);
  return (Settings){.values = {
                        [RANK] = options.auto_rank ? 0 : options.rank,
                        [MAX_RANK] = options.auto_rank ? options.rank : 0,
                        [POLICY] = options.policy,
                        [EFFORT] = options.effort,
                        [MISS_COST] = options.miss_cost,
                        [EXTRA_COST] = options.extra_cost,
                        [TILING] = options.tiling != 0,
                        [REFINE_EVERY] = options.refine_every,
                        [SEED] = options.seed,
                    }};
}

int settings_to_fit(const Settings *settings, dbmf_fit_options *options, int64_t *time_limit, Problem *problem) {
  const uint64_t *values = settings->values;
  bool for_asso = settings->given & (1u << TAU | 1u << CANDIDATES);
  dbmf_method method = settings->given & 1u << METHOD ? (dbmf_method)values[METHOD]
                       : for_asso                     ? DBMF_ASSO
                                                      : DBMF_SEARCH;
  if (for_asso && method != DBMF_ASSO && method != DBMF_MDL) {
    return problem_set(problem, SQLITE_ERROR, "dbmf: tau and candidates need method=asso or method=mdl");
  }
  if ((values[TIME_LIMIT] || values[BUDGET]) && method != DBMF_SEARCH) {
    return problem_set(problem, SQLITE_ERROR, "dbmf: budget and time_limit need method=search");
  }
  *time_limit = (int64_t)(values[TIME_LIMIT] / 1000);
  *options = (dbmf_fit_options){
      .size = sizeof *options,
      .method = method,
      .tau = (double)values[TAU] / MILLION,
      .budget = *time_limit && !values[BUDGET] ? UINT64_MAX : values[BUDGET],
      .candidates = (dbmf_side)values[CANDIDATES],
  };
  return SQLITE_OK;
}

const char *settings_describe(const Settings *settings, int option, SettingText *value) {
  const Option *known = &MODEL_OPTIONS[option];
  uint64_t number = settings->values[option];
  if (option == MAX_RANK && settings->values[RANK]) return NULL;
  if (number < COUNT_OF(known->words) && known->words[number]) {
    sqlite3_snprintf(sizeof value->text, value->text, "%s", known->words[number]);
  } else {
    sqlite3_snprintf(sizeof value->text, value->text, "%llu", (sqlite3_uint64)number);
  }
  return known->name;
}

char *settings_format(const Settings *settings) {
  sqlite3_str *text = sqlite3_str_new(NULL);
  for (int option = 0; option < MODEL_SETTING_COUNT; option++) {
    SettingText value;
    const char *name = settings_describe(settings, option, &value);
    if (name) sqlite3_str_appendf(text, "%s%s=%s", option ? ", " : "", name, value.text);
  }
  return sqlite3_str_finish(text);
}
