#include "lib/engine/run/run.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/engine/population/population.h"
#include "lib/engine/run/seal.h"
#include "lib/io/output.h"
#include "lib/io/paths.h"

enum { NO_EDIT = INT_MAX };

struct upkeep {
    const struct ga_run *run;
    enum ga_access access;
    struct ga_buffer *notes;
    struct ga_error *error;
};

static bool find_unused_folder(const struct upkeep *upkeep, char folder[PATH_MAX]) {
    for (int number = 1;; number++) {
        char name[32];
        snprintf(name, sizeof name, GA_SUPERSEDED_FOLDER "/%d", number);
        if (!ga_path_join(folder, upkeep->run->directory, name, upkeep->error))
            return false;
        if (!ga_is_directory(folder))
            return true;
    }
}

/* Moves the files named for `generation` or later, newest first. */
static bool move_from(const struct upkeep *upkeep, const char *source, int generation,
                      const char *folder, int *moved) {
    struct ga_error *error = upkeep->error;
    struct ga_checkpoints list;
    bool ok = ga_list_checkpoints(upkeep->run->directory, source, &list, error);
    for (int i = 0; ok && i < list.count && list.items[i].generation >= generation; i++) {
        struct ga_checkpoint item = list.items[i];
        char from[PATH_MAX];
        char to[PATH_MAX];
        ok = ga_checkpoint_place(from, upkeep->run->directory, item, error) &&
             ga_checkpoint_path(to, folder, item, error) && ga_make_directory(folder, error) &&
             (item.partial || ga_seal_remove(upkeep->run, item.generation, error)) &&
             (rename(from, to) == 0 || GA_FAIL_IN(error, from, "cannot move: %s", strerror(errno)));
        ++*moved;
    }
    free(list.items);
    return ok;
}

/* What follows an edit is moved, never deleted: it may hold edits of its own. */
static bool supersede(const struct upkeep *upkeep, struct ga_checkpoint edited) {
    char path[PATH_MAX];
    char folder[PATH_MAX];
    int moved = 0;
    bool ok = ga_checkpoint_place(path, upkeep->run->directory, edited, upkeep->error) &&
              find_unused_folder(upkeep, folder) &&
              move_from(upkeep, GA_PARTIAL_FOLDER, edited.generation, folder, &moved) &&
              move_from(upkeep, GA_CHECKPOINT_FOLDER, edited.generation + 1, folder, &moved);
    if (ok && moved > 0)
        ga_buffer_print(upkeep->notes,
                        "%s was edited, so the run goes on from there; what followed it, any later "
                        "edits included, is now in %s\n",
                        path, folder);
    return ok;
}

/* Finds an edited file among one generation's, if there is any. */
static bool update_seal(const struct upkeep *upkeep, struct ga_checkpoints files,
                        struct ga_seal *seal, const struct ga_checkpoint **edit) {
    *edit = NULL;
    for (int i = 0; i < files.count && files.items[i].shard < upkeep->run->settings.shards; i++) {
        bool edited = false;
        if (!ga_seal_update(seal, upkeep->run, files.items[i].shard, &edited, upkeep->error))
            return false;
        if (edited)
            *edit = &files.items[i];
    }
    return true;
}

static bool check_generation(const struct upkeep *upkeep, struct ga_checkpoints files,
                             int *edited_generation) {
    const struct ga_run *run = upkeep->run;
    struct ga_seal seal;
    const struct ga_checkpoint *edit = NULL;
    bool ok = ga_seal_read(&seal, run, files.items->generation, upkeep->error);
    bool sealable = seal.exists || ga_is_whole(files, run->settings.shards);
    ok = ok && (!sealable || update_seal(upkeep, files, &seal, &edit));
    if (edit)
        *edited_generation = edit->generation;
    /* The new seal comes last, so that a stop before it only means finding the edit again. */
    if (ok && sealable && upkeep->access >= (edit ? GA_SOLE_USE : GA_SHARED_USE))
        ok = (!edit || supersede(upkeep, *edit)) && ga_seal_write(&seal, run, upkeep->error);
    free(seal.entries);
    return ok;
}

/* Oldest first, because an edit makes everything after it moot. */
static bool check_seals(const struct upkeep *upkeep, int *edited_generation) {
    struct ga_checkpoints list;
    bool ok =
        ga_list_checkpoints(upkeep->run->directory, GA_CHECKPOINT_FOLDER, &list, upkeep->error);
    for (int i = list.count - 1; ok && *edited_generation == NO_EDIT && i >= 0; i--)
        if (i == 0 || list.items[i - 1].generation != list.items[i].generation)
            ok = check_generation(upkeep, ga_same_generation(list, i), edited_generation);
    free(list.items);
    return ok;
}

/* Some shards can have ended an epoch where the job, since changed, no longer ends one. */
static bool check_no_edit_is_bypassed(const struct upkeep *upkeep, const struct ga_status *status) {
    const struct ga_run *run = upkeep->run;
    struct ga_checkpoints list;
    bool ok = ga_list_checkpoints(run->directory, GA_CHECKPOINT_FOLDER, &list, upkeep->error);
    for (int i = 0; ok && i < list.count && list.items[i].generation > status->generation; i++) {
        int generation = list.items[i].generation;
        if (generation >= status->next_generation)
            continue;
        struct ga_population population = {0};
        char path[PATH_MAX];
        ok = ga_checkpoint_place(path, run->directory, list.items[i], upkeep->error) &&
             ga_population_read(&population, path, &run->problem, upkeep->error);
        if (ok && ga_population_was_edited(&population))
            ok = GA_FAIL_IN(upkeep->error, path,
                            "the run would pass over this edit, because not every shard reached "
                            "it; run with 'generations: %d' first, or move the file away",
                            generation);
        ga_population_free(&population);
    }
    free(list.items);
    return ok;
}

static bool remove_files(const struct upkeep *upkeep, const char *source,
                         struct ga_checkpoints files) {
    char folder[PATH_MAX];
    char path[PATH_MAX];
    bool ok = ga_path_join(folder, upkeep->run->directory, source, upkeep->error);
    for (int i = 0; ok && i < files.count; i++)
        ok = ga_checkpoint_path(path, folder, files.items[i], upkeep->error) &&
             (!files.items[i].partial ||
              ga_partial_spare_edit(path, &upkeep->run->problem, upkeep->notes, upkeep->error)) &&
             ga_remove_file(path, upkeep->error);
    return ok;
}

/* `announce` is set for the one generation that has just become too old. */
static bool prune_generation(const struct upkeep *upkeep, struct ga_checkpoints files,
                             bool announce) {
    const struct ga_run *run = upkeep->run;
    struct ga_seal seal;
    bool ok = ga_seal_read(&seal, run, files.items->generation, upkeep->error);
    /* A generation that never became whole has no seal to say whether it was edited. */
    const struct ga_checkpoint *edit = NULL;
    ok = ok && (seal.exists || update_seal(upkeep, files, &seal, &edit));
    if (ok && !seal.edited)
        ok = remove_files(upkeep, GA_CHECKPOINT_FOLDER, files) &&
             ga_seal_remove(run, seal.generation, upkeep->error);
    else if (ok && announce)
        ga_buffer_print(upkeep->notes,
                        "generation %d was edited, so its checkpoint is not pruned\n",
                        seal.generation);
    free(seal.entries);
    return ok;
}

static bool prune(const struct upkeep *upkeep, int newest) {
    int keep = upkeep->run->settings.keep;
    struct ga_checkpoints list;
    bool ok =
        ga_list_checkpoints(upkeep->run->directory, GA_CHECKPOINT_FOLDER, &list, upkeep->error);
    for (int first = 0, age = 0; ok && first < list.count;) {
        struct ga_checkpoints same = ga_same_generation(list, first);
        if (same.items->generation <= newest && ++age > keep)
            ok = prune_generation(upkeep, same, age == keep + 1);
        first += same.count;
    }
    free(list.items);
    return ok;
}

/* Migrated populations and saves serve one epoch. */
static bool remove_spent(const struct upkeep *upkeep, const char *source, int newest) {
    struct ga_checkpoints list;
    bool ok = ga_list_checkpoints(upkeep->run->directory, source, &list, upkeep->error);
    for (int i = 0; ok && i < list.count; i++)
        if (list.items[i].generation < newest)
            ok = remove_files(upkeep, source, (struct ga_checkpoints){&list.items[i], 1});
    free(list.items);
    return ok;
}

/* A seal whose checkpoints someone has deleted must not judge their successors. */
static bool forget_unwritten(const struct upkeep *upkeep, const struct ga_status *status) {
    return status->finished || ga_seal_remove(upkeep->run, status->next_generation, upkeep->error);
}

bool ga_reconcile_run(const struct ga_run *run, enum ga_access access, struct ga_status *status,
                      struct ga_buffer *notes, struct ga_error *error) {
    struct upkeep upkeep = {run, access, notes, error};
    int edited_generation = NO_EDIT;
    if (!check_seals(&upkeep, &edited_generation) ||
        !ga_status_read(status, run, edited_generation, error))
        return false;
    status->edit_waits = edited_generation != NO_EDIT && access != GA_SOLE_USE;
    if (status->edit_waits || access == GA_READ_ONLY)
        return true;
    return check_no_edit_is_bypassed(&upkeep, status) && forget_unwritten(&upkeep, status) &&
           remove_spent(&upkeep, GA_MIGRATED_FOLDER, status->generation) &&
           remove_spent(&upkeep, GA_PARTIAL_FOLDER, status->generation) &&
           (run->settings.keep == GA_KEEP_ALL || prune(&upkeep, status->generation));
}

void ga_run_sweep(const struct ga_run *run) {
    static const char *const folders[] = {".",
                                          GA_CHECKPOINT_FOLDER,
                                          GA_SEAL_FOLDER,
                                          GA_PARTIAL_FOLDER,
                                          GA_MIGRATED_FOLDER,
                                          GA_BATCH_FOLDER};
    struct ga_error ignored; /* litter harms nothing */
    /* They are made afresh, so leave none to be edited in vain. */
    remove_spent(&(struct upkeep){run, GA_SOLE_USE, NULL, &ignored}, GA_MIGRATED_FOLDER, INT_MAX);
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
        char path[PATH_MAX];
        if (!ga_path_join(path, run->directory, folders[i], &ignored))
            continue;
        ga_sweep_temporaries(path);
        if (i > 0)
            rmdir(path); /* only if it is empty */
    }
}
