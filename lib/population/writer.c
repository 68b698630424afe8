/* The file is a series of gzip members, which threads format and compress independently. */
#include "lib/population/writer.h"

#include <zlib.h>

#include "kernels/cpu/pool.h"
#include "lib/base/numbers.h"
#include "lib/files/gzip.h"
#include "lib/files/output.h"

enum { CELLS_PER_MEMBER = 1 << 15, MEMBERS_AT_ONCE = 64 };

struct member {
    struct ga_buffer text, packed;
    uint32_t checksum;
};

struct writer {
    const struct ga_population *population;
    int rows_per_member;
    int first_row; /* of the members in hand */
    struct member members[MEMBERS_AT_ONCE];
    uint32_t checksum;
    struct ga_output output;
};

void ga_print_column_names(const struct ga_layout *layout, const struct ga_problem *problem,
                           char separator, struct ga_buffer *out) {
    ga_buffer_print(out, "island%cscore", separator);
    for (int column = 0; column < layout->cells; column++) {
        struct ga_cell_name whole =
            ga_cell_name(layout, problem, ga_cell_in_column(layout, column));
        const char *name = whole.text;
        bool quoted = separator == ',' && strpbrk(name, ",\"");
        ga_buffer_print(out, "%c%s", separator, quoted ? "\"" : "");
        for (; *name; name++)
            ga_buffer_print(out, "%c%s", *name, quoted && *name == '"' ? "\"" : "");
        ga_buffer_print(out, "%s", quoted ? "\"" : "");
    }
    ga_buffer_add(out, "\n", 1);
}

void ga_print_row(const struct ga_population *population, int row, char separator,
                  struct ga_buffer *out) {
    const struct ga_layout *layout = &population->layout;
    const uint32_t *words = ga_population_row(population, row);
    ga_buffer_print(out, "%d%c", row / population->header.settings.population, separator);
    ga_print_real(out, ga_shown_score(population, row));
    for (int column = 0; column < layout->cells; column++) {
        int cell = ga_cell_in_column(layout, column);
        double value = ga_cell(layout, words, cell);
        ga_buffer_add(out, &separator, 1);
        if (!ga_cell_is_real(layout, cell))
            ga_print_whole(out, (uint64_t)value);
        else if (population->exact && cell < layout->genes &&
                 (float)population->exact[cell] == value)
            ga_buffer_print(out, "%.17g", population->exact[cell]);
        else
            ga_print_float(out, (float)value);
    }
    ga_buffer_add(out, "\n", 1);
}

static void pack(struct member *member) {
    member->checksum = ga_gzip(&member->text, &member->packed);
}

static bool write_member(struct writer *writer, struct member *member, struct ga_error *error) {
    writer->checksum =
        (uint32_t)crc32_combine(writer->checksum, member->checksum, (z_off_t)member->text.size);
    member->text.size = 0;
    return ga_output_write(&writer->output, &member->packed, error);
}

static void pack_rows(void *context, int item, int thread) {
    (void)thread;
    struct writer *writer = context;
    const struct ga_population *population = writer->population;
    struct ga_buffer *text = &writer->members[item].text;
    int first = writer->first_row + item * writer->rows_per_member;
    int end = ga_min(first + writer->rows_per_member, ga_population_rows(population));
    for (int row = first; row < end; row++)
        ga_print_row(population, row, '\t', text);
    pack(&writer->members[item]);
}

static bool write_head(struct writer *writer, const struct ga_problem *problem,
                       struct ga_error *error) {
    struct member *member = &writer->members[0];
    ga_header_print(&writer->population->header, &member->text);
    ga_print_column_names(&writer->population->layout, problem, '\t', &member->text);
    pack(member);
    return write_member(writer, member, error);
}

static bool write_rows(struct writer *writer, int threads, struct ga_error *error) {
    struct ga_pool *pool = ga_pool_open(threads);
    bool ok = pool || GA_NO_MEMORY(error);
    int rows = ga_population_rows(writer->population);
    while (ok && writer->first_row < rows) {
        int count = ga_min(MEMBERS_AT_ONCE,
                           ga_divide_up(rows - writer->first_row, writer->rows_per_member));
        ga_pool_run(pool, pack_rows, writer, count);
        for (int i = 0; ok && i < count; i++)
            ok = write_member(writer, &writer->members[i], error);
        writer->first_row += count * writer->rows_per_member;
    }
    ga_pool_close(pool);
    return ok;
}

static bool write_checksum(struct writer *writer, struct ga_error *error) {
    struct member *member = &writer->members[0];
    ga_buffer_print(&member->text, GA_CHECKSUM_LINE "\n", writer->checksum);
    pack(member);
    return write_member(writer, member, error);
}

bool ga_population_write(const struct ga_population *population, const struct ga_problem *problem,
                         const char *path, int threads, struct ga_error *error) {
    struct writer writer = {.population = population,
                            .rows_per_member =
                                ga_divide_up(CELLS_PER_MEMBER, population->layout.cells + 2)};
    bool ok = ga_output_open(&writer.output, path, error) && write_head(&writer, problem, error) &&
              write_rows(&writer, threads, error) && write_checksum(&writer, error) &&
              ga_output_sync(&writer.output, error) && ga_output_publish(&writer.output, error);
    ga_output_release(&writer.output);
    for (int i = 0; i < MEMBERS_AT_ONCE; i++) {
        ga_buffer_free(&writer.members[i].text);
        ga_buffer_free(&writer.members[i].packed);
    }
    return ok;
}
