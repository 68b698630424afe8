/* A problem: what a genome means, how it is scored, and how a result is written. Everything that
 * knows a particular problem sits behind struct ga_problem_kind. */
#ifndef GA_PROBLEMS_PROBLEM_H
#define GA_PROBLEMS_PROBLEM_H

#include "lib/files/binary.h"
#include "lib/files/input.h"
#include "lib/job/job.h"

enum { GA_MOST_GENES = 1 << 16, GA_GENE_NAME_SIZE = 32, GA_FIXED = -1 };

struct ga_findings;

struct ga_gene_name {
    char text[GA_GENE_NAME_SIZE];
};

/* A gene of the data, which a job may hold fixed. */
struct ga_declared_gene {
    struct ga_gene_name name;
    int slot;     /* in a genome, or GA_FIXED */
    double value; /* if fixed */
};

struct ga_problem {
    const struct ga_problem_kind *kind;
    uint32_t hash; /* ties populations to this problem */
    int genes;     /* in a genome: those that are not fixed */
    struct ga_gene_name *gene_names;
    int declared_genes;
    struct ga_declared_gene *declared; /* in the order of legacy restart files */
    int start_rows;
    float *start; /* start_rows x genes; NAN where the start file has no value */
    struct ga_dispersion objective;
    void *data; /* the kind's own */
};

struct ga_problem_kind {
    const char *const *result_files; /* the names that `report` uses; NULL ends the list */
    const char *result_name;         /* what messages call the first of them */
    /* Turns the job's data into a payload. `notes` gets lines that say what was read. */
    bool (*compile)(const struct ga_job *job, struct ga_buffer *payload, struct ga_buffer *notes,
                    struct ga_error *error);
    /* Fills in `data` and the declared genes' names from a payload. Fails if that is malformed,
     * which sets payload->failed, or if memory runs out. */
    bool (*open)(struct ga_problem *problem, struct ga_fields *payload);
    /* Builds the objective, once it is known which genes are fixed. False if out of memory. */
    bool (*build)(struct ga_problem *problem);
    /* Frees `data`, which may be partly built. */
    void (*close)(void *data);
    /* Writes up a genome. False if out of memory. */
    bool (*report)(const struct ga_problem *problem, const float *genome,
                   struct ga_findings *findings);
    /* The declared gene that goes by this name or any other spelling of it, or -1. */
    int (*find_gene)(const struct ga_problem *problem, const char *name);
    /* Whether a file's text looks like the result that `report` writes. */
    bool (*is_result)(const char *text);
    /* Reads such a file into one value per declared gene. Genes that it lacks stay NAN. */
    bool (*read_result)(const struct ga_problem *problem, struct ga_input *input, double *values,
                        struct ga_buffer *notes, struct ga_error *error);
};

const struct ga_problem_kind *ga_problem_kind_of(const struct ga_settings *settings);

/* Gives the bytes of problem.bin (see schemas/problem-bin.md). */
GA_CHECKED bool ga_problem_compile(const struct ga_job *job, struct ga_buffer *image,
                                   struct ga_buffer *notes, struct ga_error *error);

/* The hash of a compiled image: the checksum at its end. */
uint32_t ga_problem_hash(const struct ga_buffer *image);

/* Free the problem even if these fail. `file` names the image in messages. */
GA_CHECKED bool ga_problem_open(struct ga_problem *problem, const struct ga_buffer *image,
                                const char *file, struct ga_error *error);
GA_CHECKED bool ga_problem_read(struct ga_problem *problem, const char *path,
                                struct ga_error *error);

/* For a problem that has only its `kind`: opens a bare payload, with no gene fixed. */
GA_CHECKED bool ga_problem_open_payload(struct ga_problem *problem, const struct ga_buffer *image,
                                        size_t offset, struct ga_error *error);
void ga_problem_free(struct ga_problem *problem);

/* An index into `declared`, or -1 and an error that lists near names. */
int ga_problem_find_gene(const struct ga_problem *problem, const char *name, struct ga_place place,
                         struct ga_error *error);

/* Puts start rows over the worst of one island's `size` starters, which are sorted best first.
 * Genes that the start file lacks keep their values. If there are more rows than fit, successive
 * islands, numbered across shards, take successive rows. */
void ga_problem_seed_island(const struct ga_problem *problem, int island, int size, float *genomes);

#endif
