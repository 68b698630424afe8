#include "lib/problems/tsp/reader.h"

#include <stdio.h>
#include <stdlib.h>

#include "lib/base/text.h"
#include "lib/problems/tsp/sections.h"

struct reader {
    struct ga_tsplib file;
    struct ga_instance *instance;
    int format;     /* index into ga_weight_formats */
    int dimensions; /* from NODE_COORD_TYPE */
    unsigned seen;  /* a bit for each keyword */
};

#define FAIL(reader, error, ...) GA_FAIL_AT(error, (reader)->file.input->place, __VA_ARGS__)

static bool skip_line(struct reader *reader, struct ga_error *error) {
    (void)error;
    reader->file.rest = NULL;
    return true;
}

static bool read_name(struct reader *reader, struct ga_error *error) {
    const char *word = ga_next_word(&reader->file.rest);
    char *name = reader->instance->name;
    if (word)
        snprintf(name, GA_INSTANCE_NAME_SIZE, "%s", word);
    for (; *name; name++)
        if (*name <= ' ' || *name > '~')
            *name = '_';
    return skip_line(reader, error);
}

static bool read_type(struct reader *reader, struct ga_error *error) {
    const char *type = ga_tsplib_take_choice(&reader->file);
    if (strcmp(type, "TOUR") == 0)
        return FAIL(reader, error, "this is a tour; give it as start, and its .tsp file as input");
    return strcmp(type, "TSP") == 0 ||
           FAIL(reader, error,
                "TYPE is '%.40s', but only TSP, the symmetric problem, can be solved", type);
}

static bool read_dimension(struct reader *reader, struct ga_error *error) {
    return ga_tsplib_take_dimension(&reader->file, &reader->instance->cities, error);
}

static bool read_weight_type(struct reader *reader, struct ga_error *error) {
    const char *name = ga_tsplib_take_choice(&reader->file);
    for (const struct ga_weight_type *type = ga_weight_types; type->name; type++)
        if (strcmp(type->name, name) == 0)
            reader->instance->type = type;
    if (reader->instance->type)
        return true;
    ga_error_set(error, reader->file.input->place, "EDGE_WEIGHT_TYPE '%.40s' is not one of", name);
    for (const struct ga_weight_type *type = ga_weight_types; type->name; type++)
        ga_error_add(error, "%s %s", type == ga_weight_types ? "" : ",", type->name);
    ga_error_add(error, "; give other distances as an EXPLICIT matrix");
    return false;
}

static bool choose(struct reader *reader, const char *const *choices, int *index,
                   struct ga_error *error) {
    const char *word = ga_tsplib_take_choice(&reader->file);
    *index = ga_find_word(choices, word);
    if (*index >= 0)
        return true;
    ga_error_set(error, reader->file.input->place, "found '%.40s', but expected ", word);
    ga_error_add_choices(error, choices);
    ga_error_add_guess(error, ga_nearest_word(choices, word));
    return false;
}

static bool read_weight_format(struct reader *reader, struct ga_error *error) {
    return choose(reader, ga_weight_formats, &reader->format, error);
}

static bool read_coordinate_type(struct reader *reader, struct ga_error *error) {
    static const char *const types[] = {"NO_COORDS", "TWOD_COORDS", "THREED_COORDS", NULL};
    int type = 0;
    bool ok = choose(reader, types, &type, error);
    reader->dimensions = type == 2 ? 3 : 2;
    return ok;
}

static bool read_display(struct reader *reader, int dimensions, struct ga_error *error) {
    struct ga_instance *instance = reader->instance;
    free(instance->display);
    return ga_read_points(&reader->file, instance->cities, dimensions, &instance->display, error);
}

/* Beside a matrix, coordinates serve only for drawing. */
static bool read_coordinates(struct reader *reader, struct ga_error *error) {
    struct ga_instance *instance = reader->instance;
    if (instance->type->metric == GA_METRIC_EXPLICIT)
        return read_display(reader, reader->dimensions, error);
    return ga_read_points(&reader->file, instance->cities, instance->type->dimensions,
                          &instance->coordinates, error);
}

static bool read_display_data(struct reader *reader, struct ga_error *error) {
    return read_display(reader, 2, error);
}

static bool read_weights(struct reader *reader, struct ga_error *error) {
    if (reader->instance->type->metric != GA_METRIC_EXPLICIT)
        return FAIL(reader, error, "a matrix needs EDGE_WEIGHT_TYPE : EXPLICIT, not %s",
                    reader->instance->type->name);
    if (reader->format == GA_FORMAT_FUNCTION)
        return FAIL(reader, error,
                    "the matrix needs a layout before it, such as EDGE_WEIGHT_FORMAT : UPPER_ROW");
    return ga_read_matrix(&reader->file, reader->format, reader->instance, error);
}

static bool refuse_constraints(struct reader *reader, struct ga_error *error) {
    return FAIL(reader, error,
                "fixed and missing edges are not supported; remove the section to allow any tour, "
                "or give an EXPLICIT matrix that makes them very cheap or very dear");
}

static const struct keyword {
    const char *name;
    bool (*read)(struct reader *reader, struct ga_error *error);
} keywords[] = {
    {"COMMENT", skip_line}, /* the only one that may come twice */
    {"NAME", read_name},
    {"TYPE", read_type},
    {"DIMENSION", read_dimension},
    {"EDGE_WEIGHT_TYPE", read_weight_type},
    {"EDGE_WEIGHT_FORMAT", read_weight_format},
    {"EDGE_DATA_FORMAT", skip_line},
    {"NODE_COORD_TYPE", read_coordinate_type},
    {"DISPLAY_DATA_TYPE", skip_line},
    {"NODE_COORD_SECTION", read_coordinates},
    {"DISPLAY_DATA_SECTION", read_display_data},
    {"EDGE_WEIGHT_SECTION", read_weights},
    {"FIXED_EDGES_SECTION", refuse_constraints},
    {"EDGE_DATA_SECTION", refuse_constraints},
};

enum { KEYWORDS = sizeof keywords / sizeof *keywords };

/* What must come before any section, or NULL. */
static const char *missing_keyword(const struct ga_instance *instance) {
    if (instance->cities == 0)
        return "DIMENSION";
    return instance->type ? NULL : "EDGE_WEIGHT_TYPE";
}

static bool read_keyword(struct reader *reader, const char *name, struct ga_error *error) {
    for (int i = 0; i < KEYWORDS; i++) {
        if (strcmp(keywords[i].name, name) != 0)
            continue;
        if (i > 0 && reader->seen >> i & 1)
            return FAIL(reader, error, "%s is given twice; keep one", name);
        reader->seen |= 1U << i;
        const char *missing = missing_keyword(reader->instance);
        if (missing && strstr(name, "_SECTION"))
            return FAIL(reader, error, "%s must be given before %s", missing, name);
        return keywords[i].read(reader, error);
    }
    struct ga_guess guess = {.typed = name};
    for (int i = 0; i < KEYWORDS; i++)
        ga_guess_try(&guess, keywords[i].name);
    if (guess.word)
        return FAIL(reader, error, "unknown keyword '%.40s'; did you mean %s?", name, guess.word);
    return FAIL(reader, error, "'%.40s' is not a keyword of a symmetric TSPLIB instance", name);
}

static bool check_complete(const struct ga_instance *instance, const char *file,
                           struct ga_error *error) {
    const char *missing = missing_keyword(instance);
    if (!missing && !instance->matrix && !instance->coordinates)
        missing = instance->type->metric == GA_METRIC_EXPLICIT ? "EDGE_WEIGHT_SECTION"
                                                               : "NODE_COORD_SECTION";
    return !missing ||
           GA_FAIL_IN(error, file, "not a whole TSPLIB instance: it has no %s", missing);
}

static bool read_all(struct reader *reader, struct ga_error *error) {
    for (;;) {
        char *keyword = NULL;
        if (!ga_tsplib_next_keyword(&reader->file, &keyword, error))
            return false;
        if (!keyword)
            return check_complete(reader->instance, reader->file.input->place.file, error);
        if (!read_keyword(reader, keyword, error))
            return false;
    }
}

bool ga_instance_read(struct ga_instance *instance, const char *path, struct ga_error *error) {
    *instance = (struct ga_instance){.name = "unnamed"};
    struct ga_input input;
    struct reader reader = {.file = {.input = &input}, .instance = instance, .dimensions = 2};
    bool opened = ga_input_open(&input, path, error);
    bool ok = opened && read_all(&reader, error);
    if (opened && !ok)
        ga_input_proves_damaged(&input, error);
    ga_input_close(&input);
    return ok;
}
