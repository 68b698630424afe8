/* genA's and RAGTAG's parmfile, and the settings that it stands for. */
#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "lib/base/text.h"
#include "lib/torsion/gena/gena.h"

/* --- Reading */

enum { MOST_KEY_BYTES = 1 << 14 };

struct key {
    const char *name, *meaning;
    bool whole;
    double least, most;
    double defaults[2]; /* by convention; NAN where the key is not read */
};

#define WHOLE(least, most) true, least, most
#define REAL(least, most) false, least, most
#define GENERATIONS(least) WHOLE(least, GA_MOST_GENERATIONS)

/* In the order of enum ga_parm. genA's own default population is 1, which cannot breed. */
static const struct key keys[GA_PARM_COUNT] = {
    {"pSize", "Population Size", WHOLE(2, GA_LARGEST_ISLAND), {2000, 2000}},
    {"nGen", "Number of Generations", GENERATIONS(0), {1, 1000}},
    {"pMut", "Mutation probability", REAL(0, 1), {1, 0.01}},
    {"max", "Largest mutation step", REAL(0, 1e6), {1, 0.5}},
    {"pCross", "Crossover probability", REAL(0, 1), {1, 0.8}},
    {"rseed", "Random seed", WHOLE(INT32_MIN, 0x1p53 - 1), {1, 314245}},
    {"peng", "Generations between listed scores", GENERATIONS(1), {1, 10}},
    {"ncp", "Scores listed each time", WHOLE(0, INT32_MAX), {1, 2}},
    {"nIslands", "Islands", WHOLE(1, GA_MOST_ISLANDS), {1, 1}},
    {"iTime", "Generations between migrations", GENERATIONS(1), {1, 1}},
    {"nEx", "Migrants per island", WHOLE(0, 1 << 16), {1, 1}},
    {"elitist", "Divisor for surviving parents", WHOLE(1, INT32_MAX), {10, NAN}},
    {"keep", "Share of surviving parents", REAL(0, 1), {NAN, 0.2}},
    {"mWo", "Mating weight", WHOLE(1, 3), {NAN, 1}},
    {"tempe", "Temperature in kelvin", WHOLE(1, 1e6), {NAN, 298}},
    {"nChrom", "Rows taken from a restart file", WHOLE(0, INT32_MAX), {NAN, 100}},
    {"nDih", "Declared dihedrals", WHOLE(1, INT32_MAX), {NAN, 1}},
    {"nFg", "Fitting groups", WHOLE(1, INT32_MAX), {NAN, 1}},
};

/* Real parmfiles hold these, and they never changed a result. */
static const char *const idle_keys[] = {"nCos", "nDataset", NULL};

struct reader {
    struct ga_input input;
    struct ga_parmfile *parmfile;
    struct ga_buffer *notes;
    struct ga_error *error;
    struct ga_buffer seen; /* "\nKEY=" for each key so far, known or not */
    struct ga_place title; /* the first, if there is one */
};

#define EXPECTED_SETTING "expected key=value, as in pSize=2000, but found "
#define FAIL(reader, ...) GA_FAIL_AT((reader)->error, (reader)->input.place, __VA_ARGS__)

int ga_parm_count(const struct ga_parmfile *parmfile, enum ga_parm parm) {
    return (int)parmfile->values[parm];
}

void ga_parm_warn(struct ga_buffer *notes, struct ga_place place, const char *format, ...) {
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    ga_format_list(text, sizeof text, format, arguments);
    va_end(arguments);
    struct ga_error warning;
    ga_error_set(&warning, place, "%s", text);
    ga_buffer_print(notes, "warning: %s\n", warning.message);
}

/* GA_PARM_COUNT if there is none. */
static int find_key(const char *name, size_t length) {
    int parm = 0;
    while (parm < GA_PARM_COUNT &&
           !(strlen(keys[parm].name) == length && ga_same_start(keys[parm].name, name, length)))
        parm++;
    return parm;
}

static void warn_of_unknown_key(const struct reader *reader, const char *name) {
    struct ga_error advice = {"docs/gena.md lists the keys"};
    struct ga_guess guess = {.typed = name};
    for (int i = 0; i < GA_PARM_COUNT; i++)
        if (ga_guess_try(&guess, keys[i].name))
            ga_error_set(&advice, (struct ga_place){0}, "did you mean '%s'?", guess.word);
    ga_parm_warn(reader->notes, reader->input.place, "unknown key '%.60s' is ignored; %s", name,
                 advice.message);
}

static bool read_value(struct reader *reader, int parm, const char *text) {
    const struct key *key = &keys[parm];
    double value = 0;
    int64_t integer = 0;
    if (!ga_parse_real(text, &value) || (key->whole && !ga_parse_integer(text, &integer)) ||
        value < key->least || value > key->most)
        return FAIL(reader, "%s must be a %s from %.16g to %.16g, not '%.60s'%s", key->name,
                    key->whole ? "whole number, in digits," : "number", key->least, key->most, text,
                    ga_number_advice(text));
    reader->parmfile->values[parm] = value + 0.0; /* never -0 */
    reader->parmfile->places[parm] = reader->input.place;
    return true;
}

static bool check_first_use(struct reader *reader, const char *name) {
    struct ga_buffer *seen = &reader->seen;
    size_t start = seen->size;
    if (start > MOST_KEY_BYTES)
        return FAIL(reader, "far more keys than a parmfile has; is this another kind of file?");
    ga_buffer_print(seen, "\n%s=", name);
    if (seen->failed)
        return GA_NO_MEMORY(reader->error);
    return ga_find_text(seen->data, seen->data + start) == seen->data + start ||
           FAIL(reader, "%.60s is already set above; remove one, or put ; before it", name);
}

static bool read_setting(struct reader *reader, const char *name, const char *value) {
    int parm = find_key(name, strlen(name));
    if (parm == GA_PARM_COUNT) {
        if (ga_find_word(idle_keys, name) < 0)
            warn_of_unknown_key(reader, name);
        return true;
    }
    if (strcmp(name, keys[parm].name) != 0)
        ga_parm_warn(reader->notes, reader->input.place,
                     "'%s' is read as '%s', though genA and RAGTAG would ignore it", name,
                     keys[parm].name);
    if (!isnan(reader->parmfile->values[parm]))
        return read_value(reader, parm, value);
    ga_parm_warn(reader->notes, reader->input.place, "%s is ignored: it is %s", name,
                 reader->parmfile->convention == GA_GENA ? "RAGTAG's key, read only with -i"
                                                         : "genA's key, read only without -i");
    return true;
}

static bool opens_with_key(const char *line) {
    line += strspn(line, GA_BLANKS "\"");
    return find_key(line, strcspn(line, GA_PUNCTUATION)) < GA_PARM_COUNT;
}

/* A semicolon starts a comment, unless it parts a key's cell from its value's. */
static void strip_remark(char *line) {
    size_t length = strcspn(line, ";");
    if (memchr(line, '=', length) || !opens_with_key(line))
        line[length] = '\0';
}

static bool read_line(struct reader *reader) {
    struct ga_input *input = &reader->input;
    char *line = input->line;
    strip_remark(line);
    if (ga_is_empty_row(line))
        return true;
    bool keyed = opens_with_key(line);
    if (reader->seen.size == 0 && !keyed && !strchr(line, '=') && ga_is_title(line)) {
        ga_note_title(input, reader->notes);
        if (reader->title.line == 0)
            reader->title = input->place;
        return true;
    }
    input->blanks_part_numbers = true; /* a value is one number, so 0,01 is never two */
    if (!ga_input_split_row(input, reader->error))
        return false;
    char *divide = strchr(line, '=');
    if (!divide && keyed)
        divide = strpbrk(line, GA_BLANKS);
    if (!divide || divide == line)
        return FAIL(reader, EXPECTED_SETTING "'%.60s'", line);
    *divide = '\0';
    const char *name = ga_trim(line);
    if (!ga_is_ascii(name, strlen(name)))
        return FAIL(reader, "the key '%.60s' is not plain ASCII; retype it", name);
    return check_first_use(reader, name) && read_setting(reader, name, ga_trim(divide + 1));
}

/* genA took 1 for whatever was left out, which is seldom what was meant. */
static void warn_of_defaults(const struct ga_parmfile *parmfile, struct ga_buffer *notes) {
    for (int parm = GA_PARM_POPULATION; parm <= GA_PARM_CROSSOVER_RATE; parm++)
        if (parmfile->places[parm].line == 0)
            ga_parm_warn(notes, parmfile->places[parm], "%s is not set, so it is %g; %s%g",
                         keys[parm].name, parmfile->values[parm],
                         parm == GA_PARM_POPULATION ? "genA's default cannot breed, being "
                                                    : "a usual value is ",
                         parm == GA_PARM_POPULATION ? 1 : keys[parm].defaults[GA_RAGTAG]);
}

bool ga_parmfile_read(struct ga_parmfile *parmfile, const char *path, enum ga_convention convention,
                      struct ga_buffer *notes, struct ga_error *error) {
    parmfile->convention = convention;
    for (int parm = 0; parm < GA_PARM_COUNT; parm++) {
        parmfile->values[parm] = keys[parm].defaults[convention];
        parmfile->places[parm] = (struct ga_place){path ? ga_input_name(path) : NULL, 0};
    }
    if (!path)
        return true;
    struct reader reader = {.parmfile = parmfile, .notes = notes, .error = error};
    struct ga_input *input = &reader.input;
    bool ok = ga_input_open(input, path, error);
    ga_input_limit(input, GA_LARGEST_PARMFILE);
    ok = ok && ga_input_next_content(input, error);
    while (ok && input->line)
        ok = read_line(&reader) && ga_input_next_content(input, error);
    if (ok && reader.seen.size == 0 && reader.title.line > 0)
        ok = GA_FAIL_AT(error, reader.title, EXPECTED_SETTING "only other text");
    if (ok && reader.seen.size == 0)
        ga_parm_warn(notes, parmfile->places[0], "no key is set here, so each has its default");
    ga_input_close(&reader.input);
    ga_buffer_free(&reader.seen);
    if (ok && convention == GA_GENA)
        warn_of_defaults(parmfile, notes);
    return ok;
}

void ga_parmfile_describe(const struct ga_parmfile *parmfile, struct ga_buffer *out) {
    for (int parm = 0; parm < GA_PARM_COUNT; parm++) {
        if (isnan(parmfile->values[parm]))
            continue;
        ga_buffer_print(out, "%s (%s): ", keys[parm].meaning, keys[parm].name);
        ga_print_real(out, parmfile->values[parm]);
        ga_buffer_print(out, "\n\n");
    }
}

/* --- From keys to settings */

/* For a key that only repeats what the training file declares. */
static bool derive(struct ga_parmfile *parmfile, enum ga_parm parm, int count,
                   const struct ga_labels *labels, struct ga_error *error) {
    if (parmfile->places[parm].line > 0 && ga_parm_count(parmfile, parm) != count)
        return GA_FAIL_AT(error, parmfile->places[parm],
                          "%s is %d, but %s declares %d; correct it, or remove the line",
                          keys[parm].name, ga_parm_count(parmfile, parm),
                          labels->items[0]->place.file, count);
    parmfile->values[parm] = count;
    return true;
}

/* One island has no migrations, so, as in the single-GPU genA, iTime and nEx change nothing. */
static bool settle_islands(struct ga_parmfile *parmfile, struct ga_buffer *notes,
                           struct ga_error *error) {
    int islands = ga_parm_count(parmfile, GA_PARM_ISLANDS);
    int size = ga_parm_count(parmfile, GA_PARM_POPULATION);
    int migrants = ga_parm_count(parmfile, GA_PARM_MIGRANTS);
    if (islands == 1)
        return true;
    if (ga_row(islands, size) > GA_MOST_INDIVIDUALS)
        return GA_FAIL_AT(error, parmfile->places[GA_PARM_ISLANDS],
                          "nIslands x pSize must be at most %d; lower one", GA_MOST_INDIVIDUALS);
    if (migrants >= size)
        return GA_FAIL_AT(error, parmfile->places[GA_PARM_MIGRANTS],
                          "nEx (%d) must be less than pSize (%d)", migrants, size);
    int generations = ga_parm_count(parmfile, GA_PARM_GENERATIONS);
    int spare = generations % ga_parm_count(parmfile, GA_PARM_MIGRATE_EVERY);
    parmfile->values[GA_PARM_GENERATIONS] -= spare;
    if (spare > 0)
        ga_parm_warn(notes, parmfile->places[GA_PARM_GENERATIONS],
                     "nGen is rounded down to %d, a multiple of iTime", generations - spare);
    return true;
}

static void settle_listing(struct ga_parmfile *parmfile, struct ga_buffer *notes) {
    int size = ga_parm_count(parmfile, GA_PARM_POPULATION);
    if (ga_parm_count(parmfile, GA_PARM_LISTED) <= size)
        return;
    parmfile->values[GA_PARM_LISTED] = size;
    ga_parm_warn(notes, parmfile->places[GA_PARM_LISTED], "ncp is lowered to pSize, %d", size);
}

static void set_operators(const struct ga_parmfile *parmfile, struct ga_genetic_settings *genetic) {
    static const int weights[] = {GA_WEIGHT_RELATIVE, GA_WEIGHT_INVERSE, GA_WEIGHT_BOLTZMANN};
    genetic->mutation_rate = parmfile->values[GA_PARM_MUTATION_RATE];
    genetic->mutation_step = parmfile->values[GA_PARM_MUTATION_STEP];
    genetic->crossover_rate = parmfile->values[GA_PARM_CROSSOVER_RATE];
    if (parmfile->convention == GA_GENA) {
        int size = ga_parm_count(parmfile, GA_PARM_POPULATION);
        int survivors = size / ga_parm_count(parmfile, GA_PARM_ELITE_DIVISOR);
        genetic->elite = (double)survivors / size;
    } else {
        genetic->elite = parmfile->values[GA_PARM_ELITE_SHARE];
        genetic->mating_weight = weights[ga_parm_count(parmfile, GA_PARM_MATING_WEIGHT) - 1];
        genetic->temperature = parmfile->values[GA_PARM_TEMPERATURE];
    }
}

bool ga_parmfile_translate(struct ga_parmfile *parmfile, const struct ga_labels *labels,
                           struct ga_settings *settings, struct ga_buffer *notes,
                           struct ga_error *error) {
    if (parmfile->convention == GA_RAGTAG &&
        !(derive(parmfile, GA_PARM_LABELS, labels->count, labels, error) &&
          derive(parmfile, GA_PARM_GROUPS, labels->groups, labels, error)))
        return false;
    if (!settle_islands(parmfile, notes, error))
        return false;
    settle_listing(parmfile, notes);
    *settings =
        ga_preset_settings(parmfile->convention == GA_GENA ? GA_PRESET_GENA : GA_PRESET_RAGTAG);

    /* The legacy seed is a signed 32-bit integer, where ours is never negative. */
    double seed = parmfile->values[GA_PARM_SEED];
    settings->seed = (int64_t)(seed < 0 ? seed + 0x1p32 : seed);
    settings->population = ga_parm_count(parmfile, GA_PARM_POPULATION);
    settings->islands = ga_parm_count(parmfile, GA_PARM_ISLANDS);
    settings->generations = ga_parm_count(parmfile, GA_PARM_GENERATIONS);
    settings->epoch = GA_MOST_GENERATIONS;
    settings->migration.every = ga_parm_count(parmfile, GA_PARM_MIGRATE_EVERY);
    settings->migration.migrants =
        settings->islands > 1 ? ga_parm_count(parmfile, GA_PARM_MIGRANTS) : 0;
    set_operators(parmfile, &settings->genetic);
    return true;
}
