/* What a population file says about itself, above its rows (see schemas/population.md). */
#ifndef GA_POPULATION_HEADER_H
#define GA_POPULATION_HEADER_H

#include "lib/engine/population/history.h"
#include "lib/fit/solution.h"

#define GA_POPULATION_FIRST_LINE "# format: gapipe-population"
#define GA_CHECKSUM_LINE "# checksum: \"%08x\""

/* Far above any real score, and low enough that sums and plots of scores stay finite. */
#define GA_LARGEST_SCORE 1e100

struct ga_header {
    int numerics;
    uint32_t problem_hash;
    struct ga_settings settings; /* only those that shape the search are stored */
    int shard;
    int generation;
    int64_t evaluations; /* genomes that the search has scored in this shard */
    bool edited;         /* changed by hand or by ga-pop since the search wrote it */
    struct ga_history history;

    /* The solver's file has one row, and these in place of a search's settings and history. */
    bool solved;
    int effort;
    double bound; /* in the user's terms */
    struct ga_validation validation;
};

void ga_header_print(const struct ga_header *header, struct ga_buffer *out);

/* `yaml` is the header without its # marks. Free its history and validation even if this fails. */
GA_CHECKED bool ga_header_parse(struct ga_header *header, const struct ga_buffer *yaml,
                                const char *file, struct ga_error *error);

/* Gives the header the shape of one row. `problem` indexes ga_problem_names. */
void ga_header_mark_solved(struct ga_header *header, int problem);

/* Fails on the solver's file. */
GA_CHECKED bool ga_header_check_searched(const struct ga_header *header, const char *file,
                                         struct ga_error *error);
GA_CHECKED bool ga_header_check_problem(const struct ga_header *header, const char *file,
                                        uint32_t problem_hash, struct ga_error *error);
GA_CHECKED bool ga_header_check_settings(const struct ga_header *header, const char *file,
                                         const struct ga_settings *job, struct ga_error *error);

/* Checks that files are different shards of one run at one generation. Starts as {0}. */
struct ga_roll_call {
    const char *first_file;
    struct ga_settings settings;
    int generation;
    const char **files; /* by shard; NULL where there is none yet. The caller frees the array */
};

/* Borrows `file`. */
GA_CHECKED bool ga_roll_call_add(struct ga_roll_call *roll, const struct ga_header *header,
                                 const char *file, struct ga_error *error);

/* The first shard with no file, or -1. */
int ga_roll_call_missing(const struct ga_roll_call *roll);

#endif
