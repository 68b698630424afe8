#include "lib/problems/spots/spots.h"

#include <stdlib.h>

#include "lib/engine/job/job.h"
#include "lib/engine/search/search.h"
#include "lib/io/html/html.h"
#include "lib/problems/spots/fitting.h"
#include "lib/problems/spots/results.h"

enum { DEFAULT_BATCH = 1 << 18, DEFAULT_PARTICLES = 32, DEFAULT_GENERATIONS = 100 };

static bool spots_compile(const struct ga_job *job, struct ga_compiled *compiled,
                          struct ga_buffer *notes, struct ga_error *error) {
    int batch_size = DEFAULT_BATCH;
    int count = 0;
    bool ok = ga_check_spot_settings(&job->settings, &job->root, error) &&
              ga_read_count_value(ga_yaml_find(&job->root, "batch"), 1, GA_MOST_PATCHES,
                                  &batch_size, error) &&
              ga_patches_compile(job->input, batch_size, &compiled->data, &count, notes, error);
    if (ok)
        ga_buffer_print(notes, "read %s patch%s\n", ga_grouped(count).text, count == 1 ? "" : "es");
    return ok;
}

static bool spots_open(struct ga_problem *problem, struct ga_sections *sections) {
    struct ga_fields *payload = &sections->in;
    problem->data = malloc(sizeof(struct ga_patches));
    return problem->data && ga_patches_decode(problem->data, payload);
}

static void spots_close(void *data) {
    ga_patches_free(data);
    free(data);
}

static int count_batches(const struct ga_problem *problem) {
    const struct ga_patches *patches = problem->data;
    return ga_divide_up(patches->count, patches->batch_size);
}

static void set_defaults(struct ga_settings *settings, const struct ga_settings *asked, int genes) {
    (void)genes;
    settings->population = DEFAULT_PARTICLES;
    settings->generations = DEFAULT_GENERATIONS;
    settings->swarm = ga_swarm_defaults(asked->swarm.update);
}

/* It has no rows, so it gives only its keys and defaults. */
static const struct ga_algorithm swarm_for_each_patch = {
    .name = "swarm",
    .keys = (const char *const[]){"algorithm", "seed", "population", "generations", "target",
                                  "swarm", NULL},
    .set_defaults = set_defaults,
};

static const struct ga_stage stage = {
    .searches = true,
    .count_batches = count_batches,
    .advance = ga_fit_batch,
    .report = ga_spots_report,
};

const struct ga_problem_kind ga_spots_kind = {
    .keys = (const char *const[]){"input", "batch", "shards", NULL},
    .algorithms = (const struct ga_algorithm *const[]){&swarm_for_each_patch, NULL},
    .stage = &stage,
    .result_files = (const char *const[]){GA_CENTRES_FILE, NULL},
    .result_name = "centres",
    .compile = spots_compile,
    .open = spots_open,
    .close = spots_close,
};
