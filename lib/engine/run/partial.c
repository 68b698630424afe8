#include "lib/engine/run/run.h"

#include <errno.h>
#include <stdio.h>

#include "lib/engine/population/population.h"
#include "lib/engine/search/search.h"
#include "lib/io/paths.h"

static bool name_save(struct ga_partial *partial, const struct ga_population *start,
                      struct ga_error *error) {
    struct ga_buffer header = {0};
    ga_header_print(&start->header, &header);
    size_t bytes = (size_t)ga_population_rows(start) * ga_row_bytes(start);
    struct ga_checkpoint name = {
        start->header.generation, start->header.shard, true,
        ga_crc32(ga_crc32(0, header.data, header.size), start->rows, bytes)};
    bool ok = (!header.failed || GA_NO_MEMORY(error)) &&
              ga_checkpoint_path(partial->path, partial->folder, name, error);
    ga_buffer_free(&header);
    return ok;
}

bool ga_partial_resume(struct ga_partial *partial, const char *folder,
                       const struct ga_problem *problem, struct ga_population *population,
                       struct ga_buffer *notes, struct ga_error *error) {
    *partial = (struct ga_partial){.folder = folder};
    if (!name_save(partial, population, error))
        return false;
    if (!ga_is_regular_file(partial->path))
        return true;

    const struct ga_header *start = &population->header;
    struct ga_population saved;
    bool ok = ga_population_read(&saved, partial->path, problem, error) &&
              ga_header_check_settings(&saved.header, partial->path, &start->settings, error) &&
              ga_population_refresh(&saved, partial->path, problem, notes, error);
    /* The job may since have been cut to end before the save. */
    int end = ga_epoch_end(&start->settings, start->generation);
    partial->in_use = ok && saved.header.generation < end;
    if (partial->in_use) {
        ga_buffer_print(notes, "going on from generation %d, saved in %s\n",
                        saved.header.generation, partial->path);
        saved.header.settings = start->settings;
        struct ga_population replaced = *population;
        *population = saved;
        saved = replaced;
    }
    ga_population_free(&saved);
    return ok;
}

bool ga_partial_spare_edit(const char *path, const struct ga_problem *problem,
                           struct ga_buffer *notes, struct ga_error *error) {
    struct ga_population saved;
    struct ga_error bad_edit;
    bool untouched =
        ga_population_read(&saved, path, problem, &bad_edit) && !ga_population_was_edited(&saved);
    ga_population_free(&saved);
    if (untouched || ga_is_gone(path))
        return true;
    char kept[PATH_MAX + 32];
    int number = 0;
    do
        snprintf(kept, sizeof kept, "%s.edit%d", path, ++number);
    while (ga_is_regular_file(kept));
    ga_buffer_print(notes, "%s was edited and is no longer current, so it is kept as %s\n", path,
                    kept);
    return rename(path, kept) == 0 || GA_FAIL_IN(error, path, "cannot move: %s", strerror(errno));
}

bool ga_partial_save(struct ga_partial *partial, const struct ga_problem *problem,
                     const struct ga_population *population, int threads, struct ga_buffer *notes,
                     struct ga_error *error) {
    partial->in_use = true;
    return ga_make_directory(partial->folder, error) &&
           ga_partial_spare_edit(partial->path, problem, notes, error) &&
           ga_population_write(population, problem, partial->path, threads, error);
}

bool ga_partial_discard(const struct ga_partial *partial, const struct ga_problem *problem,
                        struct ga_buffer *notes, struct ga_error *error) {
    return !partial->in_use || (ga_partial_spare_edit(partial->path, problem, notes, error) &&
                                ga_remove_file(partial->path, error));
}
