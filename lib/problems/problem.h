/* A problem: what a genome means, how it is scored, and how a result is written. Everything that
 * knows a particular problem sits behind struct ga_problem_kind. */
#ifndef GA_PROBLEMS_PROBLEM_H
#define GA_PROBLEMS_PROBLEM_H

#include "lib/files/binary.h"
#include "lib/job/job.h"

enum { GA_MOST_GENES = 1 << 16, GA_GENE_NAME_SIZE = 32 };

struct ga_findings;

struct ga_gene_name {
    char text[GA_GENE_NAME_SIZE];
};

struct ga_problem {
    const struct ga_problem_kind *kind;
    uint32_t hash; /* ties populations to this problem */
    int genes;
    struct ga_gene_name *gene_names;
    struct ga_dispersion objective;
    void *data; /* the kind's own */
};

struct ga_problem_kind {
    const char *const *result_files; /* the names that `report` uses; NULL ends the list */
    /* Turns the job's data into a payload. `notes` gets lines that say what was read. */
    bool (*compile)(const struct ga_job *job, struct ga_buffer *payload, struct ga_buffer *notes,
                    struct ga_error *error);
    /* Fills in the problem from a payload. Fails if that is malformed, which sets
     * payload->failed, or if memory runs out. */
    bool (*open)(struct ga_problem *problem, struct ga_fields *payload);
    /* Frees `data`, which may be partly built. */
    void (*close)(void *data);
    /* Writes up a genome. False if out of memory. */
    bool (*report)(const struct ga_problem *problem, const float *genome,
                   struct ga_findings *findings);
};

const struct ga_problem_kind *ga_problem_kind_of(const struct ga_settings *settings);

/* Gives the bytes of problem.bin (see schemas/problem-bin.md). */
GA_CHECKED bool ga_problem_compile(const struct ga_job *job, struct ga_buffer *image,
                                   struct ga_buffer *notes, struct ga_error *error);

/* The hash of a compiled image: the checksum at its end. */
uint32_t ga_problem_hash(const struct ga_buffer *image);

/* Free the problem even if this fails. */
GA_CHECKED bool ga_problem_read(struct ga_problem *problem, const char *path,
                                struct ga_error *error);
void ga_problem_free(struct ga_problem *problem);

#endif
