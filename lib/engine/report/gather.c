#include "lib/engine/report/gather.h"

#include <stdlib.h>

#include "lib/engine/population/population.h"

struct entrant {
    double *genes;
    double objective; /* as its row has it, in the user's terms */
};

/* What outlives each file's rows, so that only one shard is in memory at a time. */
struct tally {
    const struct ga_problem *problem;
    struct ga_outcome *outcome;
    struct ga_roll_call roll;
    struct entrant searched, solved; /* the best of each */
    double best_cost;
    int best_shard;
    const char *solver_file;
};

static void enter(struct entrant *entrant, const struct ga_population *population, int row) {
    for (int g = 0; g < population->layout.genes; g++)
        entrant->genes[g] = ga_cell(&population->layout, ga_population_row(population, row), g);
    entrant->objective = ga_shown_score(population, row);
}

/* Ends the history with the rows as they are. False if out of memory. */
static bool take_history(struct ga_history *taken, struct ga_population *population) {
    struct ga_header *header = &population->header;
    struct ga_history *history = &header->history;
    if (ga_recorded_generation(history->records - 1) < header->generation &&
        !ga_history_append(history))
        return false;
    double *last = history->best + ga_row(history->records - 1, history->islands);
    for (int island = 0; island < history->islands; island++)
        last[island] = population->scores[ga_row(island, header->settings.population)];
    for (size_t i = 0; i < ga_row(history->records, history->islands); i++)
        history->best[i] = ga_orient(&header->settings, history->best[i]);
    *taken = *history;
    *history = (struct ga_history){0};
    return true;
}

static bool add_shard(struct tally *tally, struct ga_population *population, const char *file,
                      struct ga_error *error) {
    struct ga_outcome *outcome = tally->outcome;
    const struct ga_header *header = &population->header;
    if (!ga_roll_call_add(&tally->roll, header, file, error))
        return false;
    if (!outcome->histories) {
        outcome->settings = header->settings;
        outcome->generation = header->generation;
        outcome->histories = calloc((size_t)header->settings.shards, sizeof *outcome->histories);
        outcome->surveys = calloc((size_t)header->settings.shards, sizeof *outcome->surveys);
    }
    if (!outcome->histories || !outcome->surveys ||
        !take_history(&outcome->histories[header->shard], population))
        return GA_NO_MEMORY(error);
    outcome->evaluations += header->evaluations;
    struct ga_buffer *survey = &outcome->surveys[header->shard];
    if (tally->problem->kind->survey)
        tally->problem->kind->survey(tally->problem, population, survey);

    int best = ga_population_best(population);
    double cost = population->scores[best];
    if (cost < tally->best_cost ||
        (cost == tally->best_cost && header->shard < tally->best_shard)) {
        tally->best_cost = cost;
        tally->best_shard = header->shard;
        enter(&tally->searched, population, best);
    }
    return !survey->failed || GA_NO_MEMORY(error);
}

/* An edited row still competes, but nothing vouches for the figures above it. */
static bool add_solution(struct tally *tally, struct ga_population *population, const char *file,
                         struct ga_buffer *notes, struct ga_error *error) {
    if (tally->solver_file)
        return GA_FAIL_IN(error, file, "a second file from the solver, after %s; give one",
                          tally->solver_file);
    tally->solver_file = file;
    struct ga_header *header = &population->header;
    if (!tally->outcome->histories)
        tally->outcome->settings = header->settings;
    enter(&tally->solved, population, 0);
    if (ga_population_was_edited(population)) {
        ga_buffer_print(notes,
                        "%s was edited, so its bound and held-out error are ignored; run ga-solve "
                        "again, or delete it, to have them back\n",
                        file);
        return true;
    }
    int sets = header->validation.set_count;
    if (sets != 0 && sets != tally->problem->fit.set_count)
        return GA_FAIL_IN(error, file,
                          "it holds errors for %d datasets, not %d; run ga-solve again", sets,
                          tally->problem->fit.set_count);
    memcpy(tally->solved.genes, population->exact, (size_t)tally->problem->genes * sizeof(double));
    tally->outcome->bound = header->bound;
    tally->outcome->validation = header->validation;
    header->validation = (struct ga_validation){0};
    return true;
}

static bool add_file(struct tally *tally, const char *path, struct ga_buffer *notes,
                     struct ga_error *error) {
    const char *file = ga_input_name(path);
    struct ga_population population;
    bool ok = ga_population_read(&population, path, tally->problem, error) &&
              ga_population_refresh(&population, file, tally->problem, notes, error) &&
              (population.header.solved ? add_solution(tally, &population, file, notes, error)
                                        : add_shard(tally, &population, file, error));
    ga_population_free(&population);
    return ok;
}

/* Scores the genes as they will be written, and keeps them if they are no worse. */
static bool offer(struct tally *tally, struct entrant entrant, bool from_solver) {
    const struct ga_problem *problem = tally->problem;
    struct ga_outcome *outcome = tally->outcome;
    double score = entrant.objective;
    double objective = entrant.objective;
    if (problem->kind->appraise &&
        !problem->kind->appraise(problem, entrant.genes, &score, &objective))
        return false;
    if (!from_solver) {
        outcome->ga_score = score;
        outcome->ga_objective = objective;
    }
    if (ga_outcome_excess(outcome, objective, outcome->objective) <= 0) {
        memcpy(outcome->genes, entrant.genes, (size_t)problem->genes * sizeof *entrant.genes);
        outcome->from_solver = from_solver;
        outcome->score = score;
        outcome->objective = objective;
    }
    return true;
}

bool ga_gather(struct ga_outcome *outcome, const struct ga_problem *problem, char *const *paths,
               int count, struct ga_buffer *notes, struct ga_error *error) {
    size_t genes = (size_t)problem->genes;
    *outcome = (struct ga_outcome){.genes = calloc(genes, sizeof(double)),
                                   .maximised = problem->kind->maximises,
                                   .whole = problem->cost_per_score == 1,
                                   .objective = problem->kind->maximises ? -INFINITY : INFINITY,
                                   .ga_score = NAN,
                                   .ga_objective = NAN,
                                   .bound = NAN};
    struct tally tally = {.problem = problem,
                          .outcome = outcome,
                          .searched = {.genes = calloc(genes, sizeof(double))},
                          .solved = {.genes = calloc(genes, sizeof(double))},
                          .best_cost = INFINITY};
    bool ok = (outcome->genes && tally.searched.genes && tally.solved.genes) || GA_NO_MEMORY(error);
    for (int i = 0; ok && i < count; i++)
        ok = add_file(&tally, paths[i], notes, error);
    ok = ok && (((!outcome->histories || offer(&tally, tally.searched, false)) &&
                 (!tally.solver_file || offer(&tally, tally.solved, true))) ||
                GA_NO_MEMORY(error));
    free(tally.searched.genes);
    free(tally.solved.genes);
    free((void *)tally.roll.files);
    return ok;
}
