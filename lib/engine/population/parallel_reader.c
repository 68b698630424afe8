/* The quick way through an unedited file: threads inflate and parse its gzip members. It never
 * explains a fault, but leaves the file to reader.c, which takes 1.8 times the CPU time. */
#include "lib/engine/population/internal.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "kernels/cpu/pool.h"
#include "lib/io/output.h"

/* One thread's. */
struct scratch {
    struct ga_buffer packed, text;
    double *values; /* by cell */
};

struct reading {
    const struct ga_member_file *file; /* the head, the blocks of rows, and the checksum line */
    const struct ga_problem *problem;
    struct ga_population *population;
    int *first_rows; /* by block */
    struct scratch *scratches;
    atomic_bool given_up;
};

static bool last_line_holds(const struct ga_member_file *file, uint32_t checksum) {
    char expected[32];
    int length = snprintf(expected, sizeof expected, GA_CHECKSUM_LINE "\n", checksum);
    struct ga_buffer packed = {0};
    struct ga_buffer text = {0};
    bool holds = ga_member_unpack(file, file->count - 1, &packed, &text) &&
                 text.size == (size_t)length && strcmp(text.data, expected) == 0;
    ga_buffer_free(&packed);
    ga_buffer_free(&text);
    return holds;
}

/* `checksum` is of all but the last line. Close the file even if this fails. */
static bool open_own_file(struct ga_member_file *file, const struct ga_population_reader *reader,
                          const struct ga_population *population, uint32_t *checksum) {
    const char *name = reader->input.place.file;
    int64_t rows = ga_population_rows(population);
    if (!ga_member_file_open(file, strcmp(name, ga_input_name("-")) == 0 ? "-" : name,
                             (int)rows + 2) ||
        population->header.solved || file->count < 3 ||
        file->members[0].checksum != reader->checksum)
        return false;
    *checksum = reader->checksum;
    for (int i = 1; i < file->count - 1; i++) {
        *checksum = ga_member_extend_checksum(*checksum, &file->members[i]);
        rows -= file->members[i].lines;
    }
    return rows == 0 && last_line_holds(file, *checksum);
}

/* Takes the number at the cursor, which must end at `ending`. */
static bool take_number(char **cursor, char ending, double *value) {
    char *text = *cursor;
    char *end = strchr(text, ending);
    if (!end || end == text)
        return false;
    *end = '\0';
    *cursor = end + 1;
    return ga_parse_cell(text, value);
}

static bool take_row(const struct reading *reading, char **cursor, int row, double *values) {
    struct ga_population *population = reading->population;
    const struct ga_layout *layout = &population->layout;
    int island = row / population->header.settings.population;
    double number = 0;
    if (!take_number(cursor, '\t', &number) || number != island ||
        !take_number(cursor, layout->cells > 0 ? '\t' : '\n', &number) ||
        fabs(number) > GA_LARGEST_SCORE)
        return false;
    population->scores[row] = ga_orient(&population->header.settings, number);
    uint32_t *words = ga_population_row(population, row);
    for (int column = 0; column < layout->cells; column++) {
        int cell = ga_cell_in_column(layout, column);
        if (!take_number(cursor, column + 1 < layout->cells ? '\t' : '\n', &values[cell]) ||
            !ga_cell_allows(layout, cell, values[cell]))
            return false;
        ga_set_cell(layout, words, cell, values[cell]);
    }
    struct ga_error ignored;
    return ga_check_genes(reading->problem, values, (struct ga_place){0}, &ignored);
}

static void take_block(void *context, int block, int thread) {
    struct reading *reading = context;
    struct scratch *scratch = &reading->scratches[thread];
    if (!scratch->values)
        scratch->values = calloc((size_t)reading->population->layout.cells + 1, sizeof(double));
    bool ok = scratch->values && !atomic_load(&reading->given_up) &&
              ga_member_unpack(reading->file, block + 1, &scratch->packed, &scratch->text);
    char *cursor = scratch->text.data;
    for (int row = reading->first_rows[block]; ok && row < reading->first_rows[block + 1]; row++)
        ok = take_row(reading, &cursor, row, scratch->values);
    if (!ok || cursor != scratch->text.data + scratch->text.size)
        atomic_store(&reading->given_up, true);
}

static bool is_ranked(const struct ga_population *population) {
    int size = population->header.settings.population;
    int rows = ga_population_rows(population);
    for (int row = 1; row < rows; row++)
        if (population->scores[row] < population->scores[row - 1] && row % size != 0)
            return false;
    return true;
}

static bool take_blocks(const struct ga_member_file *file, const struct ga_problem *problem,
                        struct ga_population *population) {
    int blocks = file->count - 2;
    int threads = ga_min(blocks, ga_default_threads());
    struct ga_pool *pool = ga_pool_open(threads);
    struct reading reading = {.file = file,
                              .problem = problem,
                              .population = population,
                              .first_rows = calloc((size_t)blocks + 1, sizeof(int)),
                              .scratches = calloc((size_t)threads, sizeof(struct scratch))};
    bool ok = pool && reading.first_rows && reading.scratches;
    for (int block = 0; ok && block < blocks; block++)
        reading.first_rows[block + 1] =
            reading.first_rows[block] + (int)file->members[block + 1].lines;
    if (ok)
        ga_pool_run(pool, take_block, &reading, blocks);
    ga_pool_close(pool);
    for (int i = 0; reading.scratches && i < threads; i++) {
        ga_buffer_free(&reading.scratches[i].packed);
        ga_buffer_free(&reading.scratches[i].text);
        free(reading.scratches[i].values);
    }
    free(reading.scratches);
    free(reading.first_rows);
    if (ok && !atomic_load(&reading.given_up) && is_ranked(population))
        return true;
    size_t rows = (size_t)ga_population_rows(population);
    memset(population->rows, 0, rows * ga_row_bytes(population));
    memset(population->scores, 0, rows * sizeof *population->scores);
    return false;
}

bool ga_read_rows_in_parallel(struct ga_population_reader *reader, const struct ga_problem *problem,
                              bool skim, struct ga_population *population) {
    struct ga_member_file file;
    uint32_t checksum = 0;
    bool ok = open_own_file(&file, reader, population, &checksum) &&
              (skim || take_blocks(&file, problem, population));
    ga_member_file_close(&file);
    if (ok)
        reader->checksum = checksum;
    return ok;
}
