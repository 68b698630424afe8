#include "lib/engine/population/table.h"

#include <stdio.h>
#include <stdlib.h>

#include "lib/base/text.h"
#include "lib/engine/population/lines.h"
#include "lib/engine/population/own_rows.h"
#include "lib/io/input.h"

#define FAIL(reader, error, ...) GA_FAIL_AT(error, (reader)->input.place, __VA_ARGS__)

/* What each row is read into, and against. */
struct table {
    struct ga_population_reader *reader;
    const struct ga_problem *problem;
    struct ga_population *population;
    double *values; /* by cell */
    int most_surplus_rows;
};

static struct ga_cell_name column_name(const struct table *table, int column) {
    const struct ga_layout *layout = &table->population->layout;
    if (column < 2)
        return column == 0 ? (struct ga_cell_name){"island"} : (struct ga_cell_name){"score"};
    return ga_cell_name(layout, table->problem, ga_cell_in_column(layout, column - 2));
}

static bool check_width(const struct table *table, int found, struct ga_error *error) {
    const struct ga_layout *layout = &table->population->layout;
    return found == layout->cells + 2 ||
           FAIL(table->reader, error,
                "expected %d columns (island, score%s and %d genes) but found %d%s",
                layout->cells + 2, layout->cells > layout->genes ? ", the algorithm's state" : "",
                layout->genes, found, ga_row_advice(&table->reader->input));
}

static bool split_row(struct ga_input *input, struct ga_error *error) {
    ga_strip_row_comment(input->line);
    return ga_input_split_row(input, error);
}

static bool read_column_names(const struct table *table, struct ga_error *error) {
    ga_checksum_line(table->reader);
    if (!split_row(&table->reader->input, error))
        return false;
    char *cursor = table->reader->input.line;
    int column = 0;
    for (const char *name; (name = ga_next_word(&cursor)) != NULL; column++) {
        if (column >= table->population->layout.cells + 2)
            continue;
        struct ga_cell_name expected = column_name(table, column);
        if (column < 2 ? !ga_same_word(name, expected.text) : strcmp(name, expected.text) != 0)
            return FAIL(table->reader, error,
                        "column %d is named '%.40s', not '%s'; keep the row of names, in order, or "
                        "read the table with 'ga-pop import'",
                        column + 1, name, expected.text);
    }
    return check_width(table, column, error);
}

static bool read_cells(const struct table *table, char *cursor, uint32_t *row,
                       struct ga_error *error) {
    const struct ga_layout *layout = &table->population->layout;
    struct ga_place place = table->reader->input.place;
    for (int column = 2; column < layout->cells + 2; column++) {
        const char *text = ga_next_word(&cursor);
        if (!text)
            return check_width(table, column, error);
        int cell = ga_cell_in_column(layout, column - 2);
        double *value = &table->values[cell];
        if (!ga_parse_cell(text, value) || !ga_cell_allows(layout, cell, *value)) {
            ga_error_set(error, place, "column %d (%s) is '%.40s', not ", column + 1,
                         column_name(table, column).text, text);
            ga_describe_cell(layout, cell, error);
            ga_error_add(error, "%s", ga_number_advice(text));
            return false;
        }
        ga_set_cell(layout, row, cell, *value);
    }
    return check_width(table, layout->cells + 2 + ga_count_words(cursor), error) &&
           ga_check_genes(table->problem, table->values, place, error);
}

/* An edit may have put the rows in any order, and any number of them in an island. */
static bool read_row(const struct table *table, struct ga_error *error) {
    struct ga_population_reader *reader = table->reader;
    struct ga_population *population = table->population;
    const struct ga_settings *settings = &population->header.settings;
    if (!split_row(&reader->input, error))
        return false;
    char *cursor = reader->input.line;
    const char *cell = ga_next_word(&cursor);
    int64_t island = 0;
    if (!ga_parse_whole(cell, &island) || island < 0 || island >= settings->islands)
        return FAIL(reader, error, "column 1 (island) is '%.40s', not a whole number from 0 to %d",
                    cell, settings->islands - 1);
    cell = ga_next_word(&cursor);
    if (!cell)
        return check_width(table, 1, error);
    if (population->vacant[island] == 0) {
        if (population->extras.count == table->most_surplus_rows)
            return FAIL(reader, error, "over %d more rows than the header states; give fewer",
                        population->extras.count);
        struct ga_error cause;
        uint32_t *extra = ga_population_add_extra(population, (int)island, &cause);
        population->altered = true;
        return extra ? read_cells(table, cursor, extra, error)
                     : FAIL(reader, error, "%s", cause.message);
    }
    int rank = settings->population - population->vacant[island]--;
    int row = (int)island * settings->population + rank;
    double shown = 0;
    bool is_number = ga_parse_real(cell, &shown) && fabs(shown) <= GA_LARGEST_SCORE;
    double *score = &population->scores[row];
    *score = ga_orient(settings, shown);
    if (!is_number || (rank > 0 && *score < score[-1]))
        population->altered = true;
    if (!read_cells(table, cursor, ga_population_row(population, row), error))
        return false;
    if (population->exact)
        memcpy(population->exact, table->values, (size_t)table->problem->genes * sizeof(double));
    return true;
}

/* Reading on to the end is also what makes zlib verify the stream. */
static bool read_ending(const struct table *table, struct ga_error *error) {
    struct ga_population_reader *reader = table->reader;
    struct ga_population *population = table->population;
    char expected[32];
    snprintf(expected, sizeof expected, GA_CHECKSUM_LINE, reader->checksum);
    if (strcmp(reader->input.line, expected) != 0)
        population->altered = true;
    while (ga_input_next(&reader->input, error)) {
        if (!reader->input.line)
            return true;
        if (!ga_is_table_row(reader->input.line))
            continue;
        population->altered = true;
        ga_checksum_line(reader);
        if (!read_row(table, error))
            return false;
    }
    return false;
}

static bool read_names_and_rows(const struct table *table, bool skim, struct ga_error *error) {
    struct ga_population_reader *reader = table->reader;
    struct ga_population *population = table->population;
    if (!read_column_names(table, error))
        return false;
    if (skim ? ga_skip_own_rows(reader, population)
             : ga_read_own_rows(reader, table->problem, population))
        return true;
    for (int island = 0; island < population->header.settings.islands; island++)
        population->vacant[island] = population->header.settings.population;
    while (ga_need_line(reader, error)) {
        const char *line = reader->input.line;
        if (strncmp(line + (*line == '"'), "# checksum:", strlen("# checksum:")) == 0)
            return read_ending(table, error);
        ga_checksum_line(reader);
        if (ga_is_table_row(line) && !read_row(table, error))
            return false;
    }
    return false;
}

/* Rows that an edit deleted are drawn afresh, but a header far beyond its rows is a mistake. */
static bool count_vacancies(const struct ga_population_reader *reader,
                            struct ga_population *population, struct ga_error *error) {
    int vacant = 0;
    for (int island = 0; island < population->header.settings.islands; island++)
        vacant += population->vacant[island];
    population->altered = population->altered || vacant > 0;
    int rows = ga_population_rows(population);
    return vacant <= rows - vacant + GA_VACANT_CELLS / (population->layout.cells + 2) ||
           GA_FAIL_IN(error, reader->input.place.file,
                      "the header states %d rows, but there are only %d; restore it, or give these "
                      "rows to a new run as its 'start'",
                      rows, rows - vacant);
}

bool ga_read_population_table(struct ga_population_reader *reader, const struct ga_problem *problem,
                              bool skim, struct ga_population *population, struct ga_error *error) {
    int cells = population->layout.cells;
    struct table table = {reader, problem, population, calloc((size_t)cells, sizeof(double)),
                          ga_population_rows(population) + GA_SURPLUS_CELLS / (cells + 2)};
    bool ok = table.values ? read_names_and_rows(&table, skim, error) : GA_NO_MEMORY(error);
    free(table.values);
    return ok && count_vacancies(reader, population, error);
}
