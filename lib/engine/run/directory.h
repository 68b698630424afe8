/* The layout of a run directory. */
#ifndef GA_RUN_DIRECTORY_H
#define GA_RUN_DIRECTORY_H

#include <limits.h>

#include "lib/engine/population/population.h"

#define GA_PROBLEM_FILE "problem.bin"
#define GA_SETTINGS_FILE "run-settings.yaml"
#define GA_SCORES_FILE "scores.tsv"
#define GA_SUMMARY_FILE "summary.json"
#define GA_PAGE_FILE "report.html"
#define GA_SOLUTION_FILE "solution.pop.gz"
#define GA_CHECKPOINT_FOLDER "pop"
#define GA_PARTIAL_FOLDER "partial"
#define GA_MIGRATED_FOLDER "migrated"
#define GA_BATCH_FOLDER "batches"
#define GA_SEAL_FOLDER "seals"
#define GA_SUPERSEDED_FOLDER "superseded"

/* A checkpoint is named by generation and shard, so names sort by epoch, and none is reused when
 * a run is extended. */
#define GA_GENERATION_STEM "g%09d"

/* A population file in a run directory. An unfinished epoch is named by the generation that it
 * started from, and by a digest of that start. */
struct ga_checkpoint {
    int generation, shard;
    bool partial;
    uint32_t origin;
};

struct ga_checkpoints {
    struct ga_checkpoint *items; /* newest first, then by shard; the caller frees them */
    int count;
};

/* The file's path in `folder`. */
GA_CHECKED bool ga_checkpoint_path(char path[PATH_MAX], const char *folder,
                                   struct ga_checkpoint checkpoint, struct ga_error *error);

/* Its path in a run directory. */
GA_CHECKED bool ga_checkpoint_place(char path[PATH_MAX], const char *directory,
                                    struct ga_checkpoint checkpoint, struct ga_error *error);

/* The population files in one of a run directory's folders, which need not exist. */
GA_CHECKED bool ga_list_checkpoints(const char *directory, const char *folder,
                                    struct ga_checkpoints *list, struct ga_error *error);

/* The items from `first` on that share its generation. */
struct ga_checkpoints ga_same_generation(struct ga_checkpoints list, int first);

/* Whether such a run of items holds every shard. */
bool ga_is_whole(struct ga_checkpoints generation, int shards);

/* Checks a header against its file's name, the problem and the job. */
GA_CHECKED bool ga_check_checkpoint(const struct ga_header *header, const char *path,
                                    struct ga_checkpoint checkpoint, uint32_t problem_hash,
                                    const struct ga_settings *job, struct ga_error *error);

/* Reads a checkpoint's header alone, and checks it. Free the population even if this fails. */
GA_CHECKED bool ga_peek_at_checkpoint(const char *directory, struct ga_checkpoint checkpoint,
                                      uint32_t problem_hash, const struct ga_settings *job,
                                      struct ga_population *population, struct ga_error *error);

#endif
