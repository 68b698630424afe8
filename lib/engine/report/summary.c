#include "lib/engine/report/summary.h"

#include "lib/base/text.h"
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

static struct ga_json start_summary(const struct ga_settings *settings, bool searches,
                                    struct figures figures) {
    struct ga_json summary = {0};
    ga_json_set(&summary, "problem", json_string(ga_problem_names[settings->problem]));
    if (searches) {
        ga_json_set(&summary, "algorithm", json_string(ga_algorithm_names[settings->algorithm]));
        ga_json_set(&summary, "seed", json_integer(settings->seed));
        ga_json_set(&summary, "population", json_integer(settings->population));
    }
    ga_json_set(&summary, "score", ga_json_number(figures.score));
    ga_json_set(&summary, "ga_score", ga_json_number(figures.ga_score));
    ga_json_set(&summary, "objective", ga_json_number(figures.objective));
    ga_json_set(&summary, "bound", ga_json_number(figures.bound));
    ga_json_set(&summary, "held_out", ga_json_number(figures.held_out));
    ga_json_set(&summary, "generations", json_integer(figures.generations));
    ga_json_set(&summary, "evaluations", json_integer(figures.evaluations));
    return summary;
}

static void finish_summary(struct ga_json *summary, const struct ga_problem *problem,
                           const struct ga_findings *findings, struct ga_buffer *out) {
    ga_json_set(summary, "problem_hash", json_sprintf("%08x", problem->hash));
    ga_json_set(summary, "numerics", json_integer(GA_NUMERICS));
    ga_json_set(summary, "version", json_string(GA_VERSION));
    if (findings->summary.members)
        ga_json_merge(summary, json_incref(findings->summary.members));
    ga_json_set(summary, "warnings", ga_json_lines(&findings->warnings));
    ga_json_print(out, ga_json_take(summary));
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
    struct ga_json summary = start_summary(settings, true, figures);
    ga_json_set(&summary, "ga_objective", ga_json_number(outcome->ga_objective));
    ga_json_set(&summary, "gap", ga_json_number(ga_outcome_gap(outcome)));
    ga_json_set(&summary, "restraint", ga_json_number(problem->goal.restraint));
    ga_json_set(&summary, "result_from",
                json_string(outcome->from_solver ? "solver" : "population"));
    ga_json_set(&summary, "islands", json_integer(settings->islands));
    ga_json_set(&summary, "shards", json_integer(settings->shards));
    finish_summary(&summary, problem, findings, out);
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
    struct ga_json summary = start_summary(settings, searches, figures);
    finish_summary(&summary, problem, findings, out);
}
