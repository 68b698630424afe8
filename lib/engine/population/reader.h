/* Reads a population file, gzipped or plain (see schemas/population.md). */
#ifndef GA_POPULATION_READER_H
#define GA_POPULATION_READER_H

#include "lib/engine/population/population.h"
#include "lib/engine/problem/problem.h"
#include "lib/io/input.h"

/* A file may hold twice the rows that its header states, or half, and then this many cells more or
 * fewer. */
enum { GA_SURPLUS_CELLS = 1 << 22, GA_VACANT_CELLS = 1 << 25 };

struct ga_population_reader {
    struct ga_input input; /* at the column names, once the header is read */
    uint32_t checksum;     /* of the text so far, less the # checksum line */
};

/* Reads the header alone. Close reader->input and free the population even if this fails. */
GA_CHECKED bool ga_population_open(struct ga_population_reader *reader, const char *path,
                                   struct ga_population *population, struct ga_error *error);

/* Reads the rest. Follow it with ga_population_refresh: rows may be stale, missing or surplus. */
GA_CHECKED bool ga_population_read_rows(struct ga_population_reader *reader,
                                        const struct ga_problem *problem,
                                        struct ga_population *population, struct ga_error *error);

/* In its place, learns only the checksum and whether the file was edited. The rows of one that was
 * not may go unread, and with them any damage to them. */
GA_CHECKED bool ga_population_skim_rows(struct ga_population_reader *reader,
                                        const struct ga_problem *problem,
                                        struct ga_population *population, struct ga_error *error);

/* Opens the file and reads its rows. Free the population even if this fails. */
GA_CHECKED bool ga_population_read(struct ga_population *population, const char *path,
                                   const struct ga_problem *problem, struct ga_error *error);

#endif
