/* A problem: what a genome means, how it is scored, and how a result is written. Everything that
 * knows a particular problem sits behind struct ga_problem_kind. */
#ifndef GA_PROBLEMS_PROBLEM_H
#define GA_PROBLEMS_PROBLEM_H

#include "lib/engine/problem/algorithm.h"
#include "lib/engine/problem/goal.h"
#include "lib/engine/problem/sections.h"
#include "lib/fit/linear.h"
#include "lib/io/input.h"

enum { GA_MOST_GENES = 1 << 16, GA_GENE_NAME_SIZE = 32, GA_FIXED = -1 };

#define GA_LARGEST_IMAGE ((size_t)4 << 30) /* bytes of a problem file */

struct ga_findings;
struct ga_job;
struct ga_outcome;
struct ga_population;
struct ga_solution;
struct ga_solving;
struct ga_stage;

/* In files, in imports and in an outcome, a gene is a number, as people see it. */
enum ga_genome_type {
    GA_REALS,       /* a float for each gene */
    GA_PERMUTATION, /* a word for each gene, from 0; people see them from 1 */
    GA_BITS,        /* packed: see kernels/ops/row.h */
};

struct ga_gene_name {
    char text[GA_GENE_NAME_SIZE];
};

/* A gene of the data, which a job may hold fixed. */
struct ga_declared_gene {
    struct ga_gene_name name;
    int slot;     /* in a genome, or GA_FIXED */
    int partner;  /* the declared gene that makes one term with it, or GA_NO_PARTNER */
    double value; /* if fixed */
    double base;  /* the centre of its restraint */
};

struct ga_problem {
    const struct ga_problem_kind *kind;
    uint32_t hash;     /* ties populations to this problem */
    uint32_t checksum; /* of its whole file */
    int genes;         /* in a genome: those that are not fixed */
    struct ga_gene_name *gene_names;
    int declared_genes;
    struct ga_declared_gene *declared; /* in the order of legacy restart files */
    int start_rows;
    float *start; /* start_rows x genes; NAN where the start file has no value */
    struct ga_goal goal;
    double bound;          /* on the objective, if the job stops at a gap; otherwise NAN */
    double cost_per_score; /* 1 unless `build` changes it */
    float gene_limit;      /* on the size of a real gene */
    /* For linear fits alone. */
    double bytes; /* that their tables take, with a back end's copy; 0 for other problems */
    struct ga_linear_fit fit;       /* over the free genes */
    struct ga_dispersion objective; /* the same, in fixed point */
    void *data;                     /* the kind's own */
};

/* The members from `open_details` to `open_sources`, and from `appraise` on, may be NULL. */
struct ga_problem_kind {
    enum ga_genome_type genome;
    /* A higher score is better. Costs and a population's `scores` are then negated, so that lower
     * is always better there. */
    bool maximises;
    /* The job's keys that it takes whatever the algorithm: those that `compile` reads from
     * job->root, and settings, spelt as in struct ga_algorithm. NULL ends the list. */
    const char *const *keys;
    /* The first is the default. NULL ends the list, which is empty if nothing is searched. */
    const struct ga_algorithm *const *algorithms;
    /* Set if it is run in batches. Of the rest it then needs result_files, compile, open, close. */
    const struct ga_stage *stage;
    const char *const *result_files; /* the names that `report` uses; NULL ends the list */
    const char *result_name;         /* what messages call the first of them */
    /* Reads the job's data. `notes` gets lines that say what was read. */
    bool (*compile)(const struct ga_job *job, struct ga_compiled *compiled, struct ga_buffer *notes,
                    struct ga_error *error);
    /* Fills in `data` and the declared genes from the data section, which has been entered, and any
     * others of its own. Fails if one is malformed, which fails sections->in, or out of memory. */
    bool (*open)(struct ga_problem *problem, struct ga_sections *sections);
    /* These add to `data` likewise, in this order. Either part may be missing. */
    bool (*open_details)(struct ga_problem *problem, struct ga_fields *details);
    bool (*open_sources)(struct ga_problem *problem, struct ga_fields *sources);
    /* Builds the objective, once it is known which genes are fixed. False if out of memory. */
    bool (*build)(struct ga_problem *problem);
    /* Frees `data`, which may be partly built. */
    void (*close)(void *data);
    /* Writes up a result. False if out of memory. */
    bool (*report)(const struct ga_problem *problem, const struct ga_outcome *outcome,
                   struct ga_findings *findings);
    /* The declared gene that goes by this name or any other spelling of it, or -1. */
    int (*find_gene)(const struct ga_problem *problem, const char *name);
    /* Moves genes to the values that the written result will have, and scores them afresh. Without
     * it, a result has its row's score. False if out of memory. */
    bool (*appraise)(const struct ga_problem *problem, double *genes, double *score,
                     double *objective);
    /* Sees each shard that is reported. `report` finds in the outcome what this wrote. */
    void (*survey)(const struct ga_problem *problem, const struct ga_population *shard,
                   struct ga_buffer *survey);
    /* Solves the problem directly: see solution.h. False if out of memory. */
    bool (*solve)(const struct ga_problem *problem, const struct ga_solving *solving,
                  struct ga_solution *solution, struct ga_buffer *notes);
    /* Whether a file's text looks like the result that `report` writes. */
    bool (*is_result)(const char *text);
    /* Reads such a file into one value per declared gene. Genes that it lacks stay NAN. */
    bool (*read_result)(const struct ga_problem *problem, struct ga_input *input, double *values,
                        struct ga_buffer *notes, struct ga_error *error);
};

/* In the order of ga_problem_names. */
extern const struct ga_problem_kind *const ga_problem_kinds[];

const struct ga_problem_kind *ga_problem_kind_of(const struct ga_settings *settings);

/* The problem's index in both lists. */
int ga_problem_number(const struct ga_problem *problem);

/* NULL if the problem does not allow the algorithm. */
const struct ga_algorithm *ga_algorithm_of(const struct ga_settings *settings);

/* Negates a score if the problem maximises: from the user's terms to lower-is-better, or back. */
double ga_orient(const struct ga_settings *settings, double score);

/* For `open`: declares genes named STEM1, STEM2, ... False if out of memory. */
GA_CHECKED bool ga_declare_numbered_genes(struct ga_problem *problem, const char *stem, int count);

/* The `find_gene` for such genes. */
int ga_find_numbered_gene(const struct ga_problem *problem, const char *name);

/* Numbers the free genes and builds the objective. False if out of memory. */
GA_CHECKED bool ga_problem_build(struct ga_problem *problem);

/* After that failed: says how much memory was wanted, where that is known. Gives false. */
bool ga_fail_to_build(const struct ga_problem *problem, struct ga_error *error);

/* For a problem that has only its `kind`: opens compiled data, with no gene fixed. */
GA_CHECKED bool ga_problem_open_compiled(struct ga_problem *problem,
                                         const struct ga_compiled *compiled,
                                         struct ga_error *error);

/* Reads the details section, if there is one. Fails as a kind's `open` does. */
GA_CHECKED bool ga_problem_open_details(struct ga_problem *problem, struct ga_sections *sections);

/* Free the problem even if these fail. `file` names the image in messages. */
GA_CHECKED bool ga_problem_open(struct ga_problem *problem, const struct ga_buffer *image,
                                const char *file, struct ga_error *error);
GA_CHECKED bool ga_problem_read(struct ga_problem *problem, const char *path,
                                struct ga_error *error);
/* The same, but it also takes a problem that has no genome, as it is run in batches. */
GA_CHECKED bool ga_problem_read_any(struct ga_problem *problem, const char *path,
                                    struct ga_error *error);
void ga_problem_free(struct ga_problem *problem);

/* An index into `declared`, or -1 and an error that lists near names. */
int ga_problem_find_gene(const struct ga_problem *problem, const char *name, struct ga_place place,
                         struct ga_error *error);

/* The value of a declared gene, given the free ones. */
double ga_declared_value(const struct ga_problem *problem, const double *genes, int declared);

/* The terms that are held at a value other than zero. */
int ga_count_fixed_terms(const struct ga_problem *problem);

#endif
