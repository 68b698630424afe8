/* The layout of a run directory. */
#ifndef GA_RUN_DIRECTORY_H
#define GA_RUN_DIRECTORY_H

#include <limits.h>

#include "lib/population/population.h"

#define GA_PROBLEM_FILE "problem.bin"
#define GA_SETTINGS_FILE "run-settings.yaml"
#define GA_SCORES_FILE "scores.tsv"
#define GA_SUMMARY_FILE "summary.json"
#define GA_CHECKPOINT_FOLDER "pop"

/* A checkpoint is named by generation and shard, so names sort by epoch, and none is reused when
 * a run is extended. */
#define GA_GENERATION_STEM "g%09d"

struct ga_checkpoint {
    int generation, shard;
};

GA_CHECKED bool ga_checkpoint_path(char path[PATH_MAX], const char *folder,
                                   struct ga_checkpoint checkpoint, struct ga_error *error);

/* The checkpoints in a run directory, newest first. Free `*list`. */
GA_CHECKED bool ga_list_checkpoints(const char *directory, struct ga_checkpoint **list, int *count,
                                    struct ga_error *error);

/* Reads a checkpoint's header alone, and checks it against its name, the problem and the job. Free
 * the population even if this fails. */
GA_CHECKED bool ga_peek_at_checkpoint(const char *directory, struct ga_checkpoint checkpoint,
                                      uint32_t problem_hash, const struct ga_settings *job,
                                      struct ga_population *population, struct ga_error *error);

/* Fails if a run in `directory` would write over `source`. */
GA_CHECKED bool ga_check_run_spares(const char *directory, const struct ga_settings *settings,
                                    const char *source, struct ga_error *error);

/* Puts the problem and the settings into a run directory, unless its checkpoints come from others.
 * Files that would not change keep their times. */
GA_CHECKED bool ga_prepare_directory(const char *directory, const struct ga_buffer *problem_image,
                                     const struct ga_settings *settings, struct ga_error *error);

#endif
