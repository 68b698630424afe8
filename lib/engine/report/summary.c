#include "lib/engine/report/summary.h"

#include <inttypes.h>

#include "lib/base/numbers.h"
#include "lib/io/json.h"

void ga_print_history(const struct ga_outcome *outcome, struct ga_buffer *out) {
    ga_buffer_print(out, "generation\tshard\tisland\tscore\n");
    for (int record = 0, more = outcome->histories != NULL; more; record++) {
        int generation = ga_outcome_generation(outcome, record);
        for (int shard = 0; shard < outcome->settings.shards; shard++) {
            const struct ga_history *history = &outcome->histories[shard];
            for (int island = 0; island < history->islands; island++) {
                ga_buffer_print(out, "%d\t%d\t%d\t", generation, shard, island);
                ga_print_real(out, history->best[record * history->islands + island]);
                ga_buffer_print(out, "\n");
            }
        }
        more = generation < outcome->generation;
    }
}

/* The members that every problem has. */
struct figures {
    double score, ga_score, objective, bound, held_out;
    int generations;
    int64_t evaluations;
};

static void print_start(const struct ga_settings *settings, bool searches, struct figures figures,
                        struct ga_buffer *out) {
    ga_buffer_print(out, "{\n  \"problem\": \"%s\",\n", ga_problem_names[settings->problem]);
    if (searches)
        ga_buffer_print(out,
                        "  \"algorithm\": \"%s\",\n  \"seed\": %" PRId64 ",\n"
                        "  \"population\": %d,\n",
                        ga_algorithm_names[settings->algorithm], settings->seed,
                        settings->population);
    ga_json_member(out, "score", figures.score);
    ga_json_member(out, "ga_score", figures.ga_score);
    ga_json_member(out, "objective", figures.objective);
    ga_json_member(out, "bound", figures.bound);
    ga_json_member(out, "held_out", figures.held_out);
    ga_buffer_print(out, "  \"generations\": %d,\n  \"evaluations\": %" PRId64 ",\n",
                    figures.generations, figures.evaluations);
}

static void print_end(const struct ga_problem *problem, const struct ga_findings *findings,
                      struct ga_buffer *out) {
    ga_buffer_print(out,
                    "  \"problem_hash\": \"%08x\",\n  \"numerics\": %d,\n  \"version\": \"%s\",\n",
                    problem->hash, GA_NUMERICS, GA_VERSION);
    ga_buffer_add(out, findings->summary.data, findings->summary.size);
    ga_buffer_print(out, "  \"warnings\": ");
    ga_json_lines(out, &findings->warnings);
    ga_buffer_print(out, "\n}\n");
}

void ga_print_summary(const struct ga_problem *problem, const struct ga_outcome *outcome,
                      const struct ga_findings *findings, struct ga_buffer *out) {
    const struct ga_settings *settings = &outcome->settings;
    struct figures figures = {.score = outcome->score,
                              .ga_score = outcome->ga_score,
                              .objective = outcome->objective,
                              .bound = outcome->bound,
                              .held_out = ga_held_out_total(&outcome->validation),
                              .generations = outcome->generation,
                              .evaluations = outcome->evaluations};
    print_start(settings, true, figures, out);
    ga_json_member(out, "ga_objective", outcome->ga_objective);
    ga_json_member(out, "gap", ga_outcome_gap(outcome));
    ga_json_member(out, "restraint", problem->goal.restraint);
    ga_buffer_print(out, "  \"result_from\": \"%s\",\n  \"islands\": %d,\n  \"shards\": %d,\n",
                    outcome->from_solver ? "solver" : "population", settings->islands,
                    settings->shards);
    print_end(problem, findings, out);
}

void ga_print_stage_summary(const struct ga_problem *problem, const struct ga_settings *settings,
                            const struct ga_stage_totals *totals,
                            const struct ga_findings *findings, struct ga_buffer *out) {
    bool searches = problem->kind->stage->searches;
    struct figures figures = {.score = totals->score,
                              .ga_score = searches ? totals->score : NAN,
                              .objective = totals->score,
                              .bound = NAN,
                              .held_out = NAN,
                              .generations = totals->generations,
                              .evaluations = totals->evaluations};
    print_start(settings, searches, figures, out);
    print_end(problem, findings, out);
}
