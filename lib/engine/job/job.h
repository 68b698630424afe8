/* A job file: settings, and the data that they apply to. */
#ifndef GA_JOB_JOB_H
#define GA_JOB_JOB_H

#include <limits.h>

#include "lib/engine/job/goal.h"
#include "lib/engine/job/settings.h"

enum { GA_MOST_FIXED_GENES = 1000, GA_LARGEST_JOB = 1 << 20 };

struct ga_fixed_gene {
    char name[48];
    double value; /* NAN for its value in the start file's first row */
    struct ga_place place;
};

struct ga_job {
    struct ga_settings settings;
    struct ga_goal goal;
    struct ga_yaml root;  /* for the keys that only the problem reads */
    char input[PATH_MAX]; /* as seen from the working directory; empty if the job names none */
    char start[PATH_MAX]; /* likewise */
    int fixed_count;
    struct ga_fixed_gene fixed[GA_MOST_FIXED_GENES];
};

/* Borrows `path`. Free the job even if this fails. */
GA_CHECKED bool ga_job_read(struct ga_job *job, const char *path, struct ga_error *error);
void ga_job_free(struct ga_job *job);

/* For a file that holds every setting, as a run directory's does. */
GA_CHECKED bool ga_job_read_settings(struct ga_settings *settings, const char *path,
                                     struct ga_error *error);

/* A job's settings, with the defaults for this problem. A NULL path is the default job. */
GA_CHECKED bool ga_job_settings_for(struct ga_settings *settings, const char *path,
                                    const struct ga_problem *problem, struct ga_error *error);

/* Fails if writing `output` would replace a file that the job names. */
GA_CHECKED bool ga_job_spares(const struct ga_job *job, const char *output, struct ga_error *error);

/* Whether the job has `fit` or `datasets`. */
bool ga_job_has_datasets(const struct ga_job *job);

/* Fails unless the job says where its data come from. */
GA_CHECKED bool ga_job_check_data(const struct ga_job *job, struct ga_error *error);

/* The default job on a data file: a tour of one named *.tsp or *.tsp.gz, and otherwise a fit. */
GA_CHECKED bool ga_job_for_input(struct ga_job *job, const char *input, struct ga_error *error);

/* Whether a file given as "job or input" is an input: it opens with no setting, is no text, or is
 * named as a TSPLIB file. Pipes, which can be read only once, and *.yaml, *.yml and *.json never
 * are. */
bool ga_is_training_file(const char *path);

/* Reads a job, which must name its data, or takes the default job on a training file. */
GA_CHECKED bool ga_job_read_or_default(struct ga_job *job, const char *path,
                                       struct ga_error *error);

#endif
