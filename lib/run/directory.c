#include "lib/run/directory.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/files/output.h"
#include "lib/files/paths.h"
#include "lib/population/reader.h"

enum { NAME_SIZE = 48 };

static void print_name(char name[NAME_SIZE], struct ga_checkpoint checkpoint) {
    snprintf(name, NAME_SIZE, GA_GENERATION_STEM "-s%04d.pop.gz", checkpoint.generation,
             checkpoint.shard);
}

static bool parse_name(const char *name, struct ga_checkpoint *checkpoint) {
    char *end = NULL;
    long generation = name[0] == 'g' ? strtol(name + 1, &end, 10) : -1;
    if (generation < 0 || generation > GA_MOST_GENERATIONS || strncmp(end, "-s", 2) != 0)
        return false;
    *checkpoint = (struct ga_checkpoint){(int)generation, (int)strtol(end + 2, NULL, 10)};
    char proper[NAME_SIZE];
    print_name(proper, *checkpoint);
    return checkpoint->shard >= 0 && strcmp(name, proper) == 0;
}

bool ga_checkpoint_path(char path[PATH_MAX], const char *folder, struct ga_checkpoint checkpoint,
                        struct ga_error *error) {
    char name[NAME_SIZE];
    print_name(name, checkpoint);
    return ga_path_join(path, folder, name, error);
}

static int compare_newest_first(const void *left, const void *right) {
    const struct ga_checkpoint *a = left;
    const struct ga_checkpoint *b = right;
    return a->generation != b->generation ? b->generation - a->generation : a->shard - b->shard;
}

bool ga_list_checkpoints(const char *directory, struct ga_checkpoint **list, int *count,
                         struct ga_error *error) {
    *list = NULL;
    *count = 0;
    char path[PATH_MAX];
    if (!ga_path_join(path, directory, GA_CHECKPOINT_FOLDER, error))
        return false;
    DIR *folder = opendir(path);
    if (!folder)
        return errno == ENOENT || GA_FAIL_IN(error, path, "cannot list: %s", strerror(errno));
    bool ok = true;
    for (const struct dirent *entry; ok && (entry = readdir(folder)) != NULL;) {
        struct ga_checkpoint checkpoint;
        if (!parse_name(entry->d_name, &checkpoint))
            continue;
        struct ga_checkpoint *slot = ga_array_push(list, count, sizeof *slot);
        ok = slot || GA_NO_MEMORY(error);
        if (ok)
            *slot = checkpoint;
    }
    closedir(folder);
    if (*list)
        qsort(*list, (size_t)*count, sizeof **list, compare_newest_first);
    return ok;
}

bool ga_peek_at_checkpoint(const char *directory, struct ga_checkpoint checkpoint,
                           uint32_t problem_hash, const struct ga_settings *job,
                           struct ga_population *population, struct ga_error *error) {
    *population = (struct ga_population){0};
    char folder[PATH_MAX];
    char path[PATH_MAX];
    if (!ga_path_join(folder, directory, GA_CHECKPOINT_FOLDER, error) ||
        !ga_checkpoint_path(path, folder, checkpoint, error))
        return false;
    struct ga_population_reader reader;
    const struct ga_header *header = &population->header;
    bool ok = ga_population_open(&reader, path, population, error) &&
              ga_header_check_problem(header, path, problem_hash, error) &&
              ga_header_check_settings(header, path, job, error);
    if (ok && (header->generation != checkpoint.generation || header->shard != checkpoint.shard))
        ok = GA_FAIL_IN(error, path, "holds generation %d of shard %d; rename it to match",
                        header->generation, header->shard);
    ga_input_close(&reader.input);
    return ok;
}

static bool check_names_spare(const char *directory, const char *const *names, const char *source,
                              struct ga_error *error) {
    char path[PATH_MAX];
    for (; *names; names++)
        if (!ga_path_join(path, directory, *names, error) ||
            !ga_check_not_overwriting(path, source, error))
            return false;
    return true;
}

bool ga_check_run_spares(const char *directory, const struct ga_settings *settings,
                         const char *source, struct ga_error *error) {
    static const char *const names[] = {GA_PROBLEM_FILE, GA_SETTINGS_FILE, GA_SCORES_FILE,
                                        GA_SUMMARY_FILE, NULL};
    return check_names_spare(directory, names, source, error) &&
           check_names_spare(directory, ga_problem_kind_of(settings)->result_files, source, error);
}

/* Shards trade at epoch ends, so the epoch shapes their search, though no checkpoint records it. */
static bool check_same_epoch(const char *settings_path, const struct ga_settings *settings,
                             struct ga_error *error) {
    struct ga_job earlier;
    if (settings->shards == 1 || !ga_is_regular_file(settings_path))
        return true;
    if (!ga_job_read(&earlier, settings_path, error))
        return false;
    return earlier.settings.epoch == settings->epoch ||
           GA_FAIL_IN(error, settings_path,
                      "this run's shards trade with epoch %d, not %d as in the job; change the job "
                      "back, or start again in a new directory",
                      earlier.settings.epoch, settings->epoch);
}

static bool check_checkpoints(const char *directory, const char *settings_path,
                              uint32_t problem_hash, const struct ga_settings *settings,
                              struct ga_error *error) {
    struct ga_checkpoint *list = NULL;
    int count = 0;
    struct ga_population newest = {0};
    bool ok = ga_list_checkpoints(directory, &list, &count, error);
    if (ok && count > 0)
        ok = ga_peek_at_checkpoint(directory, list[0], problem_hash, settings, &newest, error) &&
             check_same_epoch(settings_path, settings, error);
    ga_population_free(&newest);
    free(list);
    return ok;
}

bool ga_prepare_directory(const char *directory, const struct ga_buffer *problem_image,
                          const struct ga_settings *settings, struct ga_error *error) {
    char problem_path[PATH_MAX];
    char settings_path[PATH_MAX];
    struct ga_buffer text = {0};
    ga_buffer_print(&text, "# Written by ga-prep, with every default. Edit the job, not this.\n");
    ga_settings_print(settings, GA_ALL_SETTINGS, "", &text);
    bool ok = ga_path_join(problem_path, directory, GA_PROBLEM_FILE, error) &&
              ga_path_join(settings_path, directory, GA_SETTINGS_FILE, error) &&
              check_checkpoints(directory, settings_path, ga_problem_hash(problem_image), settings,
                                error) &&
              ga_make_directory(directory, error) &&
              ga_update_file(problem_path, problem_image, error) &&
              ga_update_file(settings_path, &text, error);
    ga_buffer_free(&text);
    return ok;
}
