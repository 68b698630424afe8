/* Keeps a run directory consistent between epochs. Each change is safe to interrupt. */
#ifndef GA_RUN_UPKEEP_H
#define GA_RUN_UPKEEP_H

#include "lib/engine/run/status.h"

/* A shard that is running may publish work from before an edit, so only a directory's sole user
 * may follow one. Others get status->edit_waits. */
enum ga_access { GA_READ_ONLY, GA_SHARED_USE, GA_SOLE_USE };

/* Seals new checkpoints, sets aside those that follow an edit, prunes old ones if the job asks,
 * and then reads the status. `notes` hears of what a person should know. GA_READ_ONLY changes and
 * notes nothing. */
GA_CHECKED bool ga_run_upkeep(const struct ga_run *run, enum ga_access access,
                              struct ga_status *status, struct ga_buffer *notes,
                              struct ga_error *error);

/* Removes what killed processes left behind. Only for the directory's sole user. */
void ga_run_sweep(const struct ga_run *run);

#endif
