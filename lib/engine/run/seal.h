/* A seal records what a generation's checkpoints held when the run went on from them, so that a
 * later edit shows by content, whatever has happened to the files' times. */
#ifndef GA_RUN_SEAL_H
#define GA_RUN_SEAL_H

#include "lib/engine/run/run.h"

struct ga_seal_entry {
    uint32_t glance; /* of the file's size and gzip trailer; 0 if only reading it can tell */
    uint32_t digest; /* of its text */
};

struct ga_seal {
    int generation;
    bool exists;
    bool edited;                   /* by a person, in any shard: never prune it */
    struct ga_seal_entry *entries; /* by shard; the caller frees them */
};

/* A seal that is missing or unreadable does not exist. */
GA_CHECKED bool ga_seal_read(struct ga_seal *seal, const struct ga_run *run, int generation,
                             struct ga_error *error);
GA_CHECKED bool ga_seal_write(const struct ga_seal *seal, const struct ga_run *run,
                              struct ga_error *error);
GA_CHECKED bool ga_seal_remove(const struct ga_run *run, int generation, struct ga_error *error);

/* Brings a shard's entry up to date. `edited` says whether the checkpoint differs from its seal or,
 * if there is none, shows an edit by itself. Fails if it is damaged, or badly edited. */
GA_CHECKED bool ga_seal_update(struct ga_seal *seal, const struct ga_run *run, int shard,
                               bool *edited, struct ga_error *error);

#endif
