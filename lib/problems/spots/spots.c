#include "lib/problems/spots/spots.h"

#include <stdlib.h>

#include "lib/algorithms/swarm.h"
#include "lib/files/json.h"
#include "lib/job/job.h"
#include "lib/job/values.h"
#include "lib/problems/spots/fitting.h"
#include "lib/problems/spots/page.h"
#include "lib/run/directory.h"

#define CENTRES_FILE "centres.tsv"

enum { DEFAULT_BATCH = 1 << 18, DEFAULT_PARTICLES = 32, DEFAULT_GENERATIONS = 100 };

static bool spots_compile(const struct ga_job *job, struct ga_compiled *compiled,
                          struct ga_buffer *notes, struct ga_error *error) {
    int batch_size = DEFAULT_BATCH;
    int count = 0;
    bool ok = ga_check_spot_settings(&job->settings, &job->root, error) &&
              ga_read_count_value(ga_yaml_find(&job->root, "batch"), 1, GA_MOST_PATCHES,
                                  &batch_size, error) &&
              ga_patches_compile(job->input, batch_size, &compiled->payload, &count, error);
    if (ok)
        ga_buffer_print(notes, "read %s patch%s\n", ga_grouped(count).text, count == 1 ? "" : "es");
    return ok;
}

static bool spots_open(struct ga_problem *problem, struct ga_fields *payload, bool extended) {
    (void)extended;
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

static void print_centres(const struct ga_spot_review *review, struct ga_buffer *out) {
    ga_buffer_print(out, "line\tx\ty\trms\n");
    for (int i = 0; i < review->patches->count; i++)
        ga_buffer_print(out, "%d\t%.8f\t%.8f\t%.6e\n", review->patches->lines[i],
                        review->centres[i].x, review->centres[i].y, review->rms[i]);
}

/* In the columns of every other problem: a patch's swarm is an island. */
static void print_history(const struct ga_spot_review *review, struct ga_buffer *out) {
    ga_buffer_print(out, "generation\tshard\tisland\tscore\n");
    for (int generation = 0; generation <= review->generations; generation++)
        for (int trace = 0; trace < review->traced; trace++)
            if (generation <= review->centres[ga_traced_patch(review, trace)].generations)
                ga_buffer_print(out, "%d\t0\t%d\t%.6e\n", generation,
                                ga_traced_patch(review, trace),
                                ga_traced_rms(review, trace, generation));
}

static void add_figures(const struct ga_spot_review *review, struct ga_findings *findings) {
    ga_buffer_print(&findings->summary,
                    "  \"patches\": %d,\n  \"on_edge\": %d,\n  \"unsettled\": %d,\n",
                    review->patches->count, review->on_edge.count, review->unsettled.count);
    ga_json_member(&findings->summary, "worst_rms", review->worst_rms);
    ga_buffer_print(
        &findings->table, "patches    %d\nmean rms   %.6g\nworst rms  %.6g\non edge    %d\n",
        review->patches->count, review->mean_rms, review->worst_rms, review->on_edge.count);
}

static void warn(const struct ga_spot_review *review, struct ga_patch_tally tally, const char *text,
                 struct ga_buffer *warnings) {
    if (tally.count > 0)
        ga_buffer_print(warnings, "in %s of %s patches, first at line %d, %s\n",
                        ga_grouped(tally.count).text, ga_grouped(review->patches->count).text,
                        tally.first_line, text);
}

static bool spots_report(const struct ga_problem *problem, const struct ga_settings *settings,
                         const struct ga_buffer *states, struct ga_findings *findings,
                         struct ga_stage_totals *totals, struct ga_error *error) {
    struct ga_spot_review review;
    bool ok = ga_review_spots(&review, problem->data, settings, states, error);
    if (ok) {
        *totals = (struct ga_stage_totals){review.mean_rms, review.generations, review.evaluations};
        print_centres(&review, ga_findings_add_file(findings, CENTRES_FILE));
        print_history(&review, ga_findings_add_file(findings, GA_SCORES_FILE));
        add_figures(&review, findings);
        warn(&review, review.unsettled,
             "the swarm stopped short of the best centre; raise `generations` or `population`, "
             "or use the default `swarm` settings, in a new directory",
             &findings->warnings);
        warn(&review, review.misfits,
             "the residual is as large as the model's spot; subtract the background, and scale "
             "each patch to a spot of volume 1, whose peak is 0.159",
             &findings->warnings);
        ga_add_spots_page(&review, &findings->page);
    }
    ga_spot_review_free(&review);
    return ok;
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
    .report = spots_report,
};

const struct ga_problem_kind ga_spots_kind = {
    .keys = (const char *const[]){"input", "batch", "shards", NULL},
    .algorithms = (const struct ga_algorithm *const[]){&swarm_for_each_patch, NULL},
    .stage = &stage,
    .result_files = (const char *const[]){CENTRES_FILE, NULL},
    .result_name = "centres",
    .compile = spots_compile,
    .open = spots_open,
    .close = spots_close,
};
