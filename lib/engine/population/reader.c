#include "lib/engine/population/population.h"

#include <string.h>

#include "lib/base/text.h"
#include "lib/engine/population/lines.h"
#include "lib/engine/population/table.h"
#include "lib/io/input.h"

/* A converged population, and the history of its islands, are as repetitive as any gzip bomb. */
enum { FREE_HEADER_BYTES = 1 << 25, FREE_BYTES_PER_CELL = 32 };

/* What follows the mark, if the line is the first of a population; else NULL. */
static const char *after_first_line(const char *line) {
    size_t length = strlen(GA_POPULATION_FIRST_LINE);
    line += *line == '"';
    return strncmp(line, GA_POPULATION_FIRST_LINE, length) == 0 && !ga_is_table_row(line + length)
               ? line + length
               : NULL;
}

static bool pass_titles(struct ga_population_reader *reader, struct ga_error *error) {
    struct ga_input *input = &reader->input;
    for (int titles = 0;; titles++) {
        if (!(titles == 0 ? ga_need_line(reader, error) : ga_input_next(input, error)))
            return false;
        const char *line = input->line;
        if (!line)
            break;
        if (after_first_line(line))
            return true;
        if (titles == GA_MOST_TITLE_LINES || (ga_is_table_row(line) && !ga_is_title(line)))
            break;
    }
    return GA_FAIL_AT(
        error, ((struct ga_place){input->place.file, 1}),
        "not a population file: one starts with '" GA_POPULATION_FIRST_LINE
        "', and an edit must keep all its # lines; 'ga-pop import' reads a table without them");
}

/* Only "# key: value" and what continues it carry YAML; "# a note" and "## a: note" do not. A
 * spreadsheet quotes such lines, and pads them with empty cells. */
static const char *yaml_in(char *line, bool padded) {
    char *cursor = line;
    if (*line == '"')
        line = ga_cut_cell(&cursor, ga_find_separator(line));
    for (size_t length = strlen(line); padded && length > 0 && strchr(",;\t", line[length - 1]);)
        line[--length] = '\0';
    if (strncmp(line, "# ", 2) != 0 || (ga_is_letter(line[2]) && !strchr(line, ':')))
        return "";
    return line + 2;
}

static bool collect_header(struct ga_population_reader *reader, struct ga_buffer *yaml,
                           struct ga_error *error) {
    struct ga_input *input = &reader->input;
    if (!pass_titles(reader, error))
        return false;
    bool padded = *after_first_line(input->line) != '\0';
    for (long above = 1; above < input->place.line; above++)
        ga_buffer_print(yaml, "\n"); /* which keeps the numbers of the lines */
    ga_stream_allow_bytes(input->stream, FREE_HEADER_BYTES);
    while (!ga_is_table_row(input->line)) {
        ga_checksum_line(reader);
        ga_buffer_print(yaml, "%s\n", yaml_in(input->line, padded));
        if (!ga_need_line(reader, error))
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
    return ok || ga_explain_damage(reader, error);
}

static bool fit_header(struct ga_header *header, const char *file, const struct ga_problem *problem,
                       struct ga_error *error) {
    if (!ga_header_check_problem(header, file, problem->hash, error))
        return false;
    int number = ga_problem_number(problem);
    if (header->solved)
        ga_header_mark_solved(header, number);
    if (header->settings.problem != number)
        return GA_FAIL_IN(error, file, "the header's problem is %s, not %s; restore the # lines",
                          ga_problem_names[header->settings.problem], ga_problem_names[number]);
    ga_settings_complete(&header->settings, problem);
    return true;
}

static bool make_room(const struct ga_population_reader *reader, const struct ga_problem *problem,
                      struct ga_population *population, struct ga_error *error) {
    struct ga_error cause;
    return ga_population_allocate(population, problem, &cause) ||
           GA_FAIL_IN(error, reader->input.place.file, "%s", cause.message);
}

static bool read_rows(struct ga_population_reader *reader, const struct ga_problem *problem,
                      bool skim, struct ga_population *population, struct ga_error *error) {
    struct ga_header *header = &population->header;
    if (!fit_header(header, reader->input.place.file, problem, error) ||
        !make_room(reader, problem, population, error))
        return ga_explain_damage(reader, error);
    ga_stream_allow_bytes(reader->input.stream, (double)FREE_BYTES_PER_CELL *
                                                    ga_population_rows(population) *
                                                    (population->layout.cells + 2));
    if (!ga_read_population_table(reader, problem, skim, population, error))
        return ga_explain_damage(reader, error);
    population->stale = population->altered || header->numerics != GA_NUMERICS;
    return true;
}

bool ga_population_read_rows(struct ga_population_reader *reader, const struct ga_problem *problem,
                             struct ga_population *population, struct ga_error *error) {
    return read_rows(reader, problem, false, population, error);
}

bool ga_population_skim_rows(struct ga_population_reader *reader, const struct ga_problem *problem,
                             struct ga_population *population, struct ga_error *error) {
    return read_rows(reader, problem, !population->header.edited, population, error);
}

bool ga_population_read(struct ga_population *population, const char *path,
                        const struct ga_problem *problem, struct ga_error *error) {
    struct ga_population_reader reader;
    bool ok = ga_population_open(&reader, path, population, error) &&
              ga_population_read_rows(&reader, problem, population, error);
    ga_input_close(&reader.input);
    return ok;
}
