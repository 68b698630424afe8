#include "lib/problems/spots/results.h"

#include "lib/engine/run/run.h"
#include "lib/io/html/html.h"
#include "lib/io/json.h"
#include "lib/problems/spots/page.h"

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
    ga_json_set(&findings->summary, "patches", json_integer(review->patches->count));
    ga_json_set(&findings->summary, "on_edge", json_integer(review->on_edge.count));
    ga_json_set(&findings->summary, "unsettled", json_integer(review->unsettled.count));
    ga_json_set(&findings->summary, "worst_rms", ga_json_number(review->worst_rms));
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

bool ga_spots_report(const struct ga_problem *problem, const struct ga_settings *settings,
                     const struct ga_buffer *states, struct ga_findings *findings,
                     struct ga_stage_totals *totals, struct ga_error *error) {
    struct ga_spot_review review;
    bool ok = ga_review_spots(&review, problem->data, settings, states, error);
    if (ok) {
        *totals = (struct ga_stage_totals){review.mean_rms, review.generations, review.evaluations};
        print_centres(&review, ga_findings_add_file(findings, GA_CENTRES_FILE));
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
