#include "lib/population/reader.h"

#include <stdio.h>
#include <stdlib.h>

#include "lib/base/numbers.h"
#include "lib/base/words.h"
#include "lib/files/appended.h"

enum { LARGEST_HEADER = 1 << 29 };

#define RECOVERY "; restore it, or delete it and run again from the checkpoint before"
#define FAIL(reader, error, ...) GA_FAIL_AT(error, (reader)->input.place, __VA_ARGS__)

/* Call before altering the line. Endings count as LF, so another ending is no edit. */
static void add_to_checksum(struct ga_population_reader *reader) {
    const char *line = reader->input.line;
    reader->checksum = ga_crc32(ga_crc32(reader->checksum, line, strlen(line)), "\n", 1);
}

static bool is_blank(const char *line) {
    return line[strspn(line, GA_BLANKS)] == '\0';
}

static bool advance(struct ga_population_reader *reader, struct ga_error *error) {
    if (!ga_input_next(&reader->input, error))
        return false;
    return reader->input.line ||
           FAIL(reader, error,
                "truncated: the file ends before its # checksum line" RECOVERY
                ". If an edit dropped that line, 'ga-pop import' reads the rows");
}

static bool explain_failure(struct ga_population_reader *reader, struct ga_error *error) {
    if (ga_input_proves_damaged(&reader->input, error))
        ga_error_add(error, RECOVERY);
    return false;
}

static bool collect_header(struct ga_population_reader *reader, struct ga_buffer *yaml,
                           struct ga_error *error) {
    struct ga_input *input = &reader->input;
    if (!advance(reader, error))
        return false;
    size_t length = strlen(GA_POPULATION_FIRST_LINE);
    if (strncmp(input->line, GA_POPULATION_FIRST_LINE, length) != 0 ||
        !is_blank(input->line + length))
        return FAIL(
            reader, error,
            "not a population file: one starts with '" GA_POPULATION_FIRST_LINE
            "', and an edit must keep all its # lines; 'ga-pop import' reads a table without them");
    while (input->line[0] == '#' || is_blank(input->line)) {
        if (yaml->size > LARGEST_HEADER)
            return FAIL(reader, error, "the header is longer than %d MiB", LARGEST_HEADER >> 20);
        add_to_checksum(reader);
        /* Only "# " carries YAML; "## a note" stays a comment. */
        ga_buffer_print(yaml, "%s\n", strncmp(input->line, "# ", 2) == 0 ? input->line + 2 : "");
        if (!advance(reader, error))
            return false;
    }
    return true;
}

bool ga_population_open(struct ga_population_reader *reader, const char *path,
                        struct ga_population *population, struct ga_error *error) {
    *population = (struct ga_population){0};
    reader->checksum = 0;
    struct ga_buffer yaml = {0};
    bool ok = ga_input_open(&reader->input, path, error) && collect_header(reader, &yaml, error) &&
              ga_header_parse(&population->header, &yaml, reader->input.place.file, error);
    ga_buffer_free(&yaml);
    return ok || explain_failure(reader, error);
}

static const char *column_name(const struct ga_problem *problem, int column) {
    if (column < 2)
        return column == 0 ? "island" : "score";
    return problem->gene_names[column - 2].text;
}

static bool check_width(const struct ga_population_reader *reader, const struct ga_problem *problem,
                        int found, struct ga_error *error) {
    return found == problem->genes + 2 ||
           FAIL(reader, error, "expected %d columns (island, score and %d genes) but found %d",
                problem->genes + 2, problem->genes, found);
}

static bool read_column_names(struct ga_population_reader *reader, const struct ga_problem *problem,
                              struct ga_error *error) {
    add_to_checksum(reader);
    char *cursor = reader->input.line;
    int column = 0;
    for (const char *name; (name = ga_next_word(&cursor)) != NULL; column++)
        if (column < problem->genes + 2 && strcmp(name, column_name(problem, column)) != 0)
            return FAIL(reader, error,
                        "column %d is named '%.40s', not '%s'; keep the row of names, in order, or "
                        "read the table with 'ga-pop import'",
                        column + 1, name, column_name(problem, column));
    return check_width(reader, problem, column, error);
}

static bool read_genes(struct ga_population_reader *reader, const struct ga_problem *problem,
                       char *cursor, float *genome, double *exact, struct ga_error *error) {
    float limit = problem->objective.gene_limit;
    for (int g = 0; g < problem->genes; g++) {
        const char *cell = ga_next_word(&cursor);
        double value = 0;
        if (!cell)
            return check_width(reader, problem, g + 2, error);
        if (!ga_parse_real(cell, &value) || fabsf((float)value) > limit)
            return FAIL(reader, error, "column %d (%s) is '%.40s', not a number within +-%g%s",
                        g + 3, problem->gene_names[g].text, cell, limit, ga_number_advice(cell));
        genome[g] = (float)value;
        if (exact)
            exact[g] = value;
    }
    return check_width(reader, problem, problem->genes + 2 + ga_count_words(cursor), error);
}

/* An edit may have put the rows in any order, and any number of them in an island. */
static bool read_row(struct ga_population_reader *reader, const struct ga_problem *problem,
                     struct ga_population *population, struct ga_error *error) {
    const struct ga_settings *settings = &population->header.settings;
    char *cursor = reader->input.line;
    const char *cell = ga_next_word(&cursor);
    int64_t island = 0;
    if (!ga_parse_integer(cell, &island) || island < 0 || island >= settings->islands)
        return FAIL(reader, error, "column 1 (island) is '%.40s', not a whole number from 0 to %d",
                    cell, settings->islands - 1);
    cell = ga_next_word(&cursor);
    if (!cell)
        return check_width(reader, problem, 1, error);
    if (population->vacant[island] == 0) {
        struct ga_error cause;
        float *extra = ga_population_add_extra(population, (int)island, &cause);
        population->altered = true;
        return extra ? read_genes(reader, problem, cursor, extra, NULL, error)
                     : FAIL(reader, error, "%s", cause.message);
    }
    int rank = settings->population - population->vacant[island]--;
    int row = (int)island * settings->population + rank;
    double *score = &population->scores[row];
    if (!ga_parse_real(cell, score) || (rank > 0 && *score < score[-1]))
        population->altered = true;
    return read_genes(reader, problem, cursor, ga_genome(population, row), population->exact,
                      error);
}

static bool is_row(const char *line) {
    return !is_blank(line) && line[strspn(line, GA_BLANKS)] != '#';
}

/* Reading on to the end is also what makes zlib verify the stream. */
static bool read_ending(struct ga_population_reader *reader, const struct ga_problem *problem,
                        struct ga_population *population, struct ga_error *error) {
    char expected[32];
    snprintf(expected, sizeof expected, GA_CHECKSUM_LINE, reader->checksum);
    if (strcmp(reader->input.line, expected) != 0)
        population->altered = true;
    while (ga_next_line_or_appended(&reader->input, error)) {
        if (!reader->input.line)
            return true;
        if (!is_row(reader->input.line))
            continue;
        population->altered = true;
        add_to_checksum(reader);
        if (!read_row(reader, problem, population, error))
            return false;
    }
    return false;
}

static bool read_table(struct ga_population_reader *reader, const struct ga_problem *problem,
                       struct ga_population *population, struct ga_error *error) {
    if (!read_column_names(reader, problem, error))
        return false;
    while (advance(reader, error)) {
        const char *line = reader->input.line;
        if (strncmp(line, "# checksum:", strlen("# checksum:")) == 0)
            return read_ending(reader, problem, population, error);
        add_to_checksum(reader);
        if (is_row(line) && !read_row(reader, problem, population, error))
            return false;
    }
    return false;
}

bool ga_population_read_rows(struct ga_population_reader *reader, const struct ga_problem *problem,
                             struct ga_population *population, struct ga_error *error) {
    const struct ga_header *header = &population->header;
    if (!ga_header_check_problem(header, reader->input.place.file, problem->hash, error) ||
        !ga_population_allocate(population, problem->genes, error))
        return explain_failure(reader, error);
    for (int island = 0; island < header->settings.islands; island++)
        population->vacant[island] = header->settings.population;
    if (!read_table(reader, problem, population, error))
        return explain_failure(reader, error);
    for (int island = 0; island < header->settings.islands; island++)
        if (population->vacant[island] > 0)
            population->altered = true;
    population->stale = population->altered || header->numerics != GA_NUMERICS;
    return true;
}

bool ga_population_read(struct ga_population *population, const char *path,
                        const struct ga_problem *problem, struct ga_error *error) {
    struct ga_population_reader reader;
    bool ok = ga_population_open(&reader, path, population, error) &&
              ga_population_read_rows(&reader, problem, population, error);
    ga_input_close(&reader.input);
    return ok;
}
