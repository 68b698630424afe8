#include "lib/report/gather.h"

#include <stdlib.h>

#include "lib/population/reader.h"
#include "lib/population/refresh.h"

/* What outlives each file's rows, so that only one shard is in memory at a time. */
struct tally {
    const struct ga_problem *problem;
    struct ga_outcome *outcome;
    struct ga_roll_call roll;
    double *searched, *solved; /* the best genome of each */
    double best_cost;
    int best_shard;
    const char *solver_file;
};

static void widen(const struct ga_population *population, int row, double *genes) {
    for (int g = 0; g < population->genes; g++)
        genes[g] = ga_genome(population, row)[g];
}

static bool add_shard(struct tally *tally, struct ga_population *population, const char *file,
                      struct ga_error *error) {
    struct ga_outcome *outcome = tally->outcome;
    struct ga_header *header = &population->header;
    struct ga_history *history = &header->history;
    if (!ga_roll_call_add(&tally->roll, header, file, error))
        return false;
    if (!outcome->histories) {
        outcome->settings = header->settings;
        outcome->generation = header->generation;
        outcome->histories = calloc((size_t)header->settings.shards, sizeof *outcome->histories);
    }
    if (!outcome->histories || (ga_recorded_generation(history->records - 1) < header->generation &&
                                !ga_history_append(history)))
        return GA_NO_MEMORY(error);
    double *last = history->best + ga_row(history->records - 1, history->islands);
    for (int island = 0; island < history->islands; island++)
        last[island] = population->scores[ga_row(island, header->settings.population)];
    outcome->histories[header->shard] = *history;
    *history = (struct ga_history){0};
    outcome->evaluations += header->evaluations;

    int best = ga_population_best(population);
    double cost = population->scores[best];
    if (cost < tally->best_cost ||
        (cost == tally->best_cost && header->shard < tally->best_shard)) {
        tally->best_cost = cost;
        tally->best_shard = header->shard;
        widen(population, best, tally->searched);
    }
    return true;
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
    if (population->altered) {
        ga_buffer_print(notes, "%s was edited, so its bound and held-out error are ignored; run ga-solve again, or delete it, to have them back\n",
                        file);
        widen(population, 0, tally->solved);
        return true;
    }
    int sets = header->validation.set_count;
    if (sets != 0 && sets != tally->problem->fit.set_count)
        return GA_FAIL_IN(error, file,
                          "it holds errors for %d datasets, not %d; run ga-solve again", sets,
                          tally->problem->fit.set_count);
    memcpy(tally->solved, population->exact, (size_t)population->genes * sizeof(double));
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
static bool offer(struct tally *tally, double *genes, bool from_solver) {
    const struct ga_problem *problem = tally->problem;
    struct ga_outcome *outcome = tally->outcome;
    if (problem->fit.limit > 0) /* a float may lie just past it */
        ga_confine_terms(&problem->fit, problem->fit.limit, genes);
    problem->kind->round(problem, genes);
    double score = ga_linear_fit_score(&problem->fit, genes);
    double objective = score + ga_restraint_cost(&problem->fit, genes);
    if (!from_solver) {
        outcome->ga_score = score;
        outcome->ga_objective = objective;
    }
    if (objective <= outcome->objective) {
        memcpy(outcome->genes, genes, (size_t)problem->genes * sizeof *genes);
        outcome->from_solver = from_solver;
        outcome->score = score;
        outcome->objective = objective;
    }
    return !isnan(score);
}

bool ga_gather(struct ga_outcome *outcome, const struct ga_problem *problem, char *const *paths,
               int count, struct ga_buffer *notes, struct ga_error *error) {
    size_t genes = (size_t)problem->genes;
    *outcome = (struct ga_outcome){.genes = calloc(genes, sizeof(double)),
                                   .objective = INFINITY,
                                   .ga_score = NAN,
                                   .ga_objective = NAN,
                                   .bound = NAN};
    struct tally tally = {.problem = problem,
                          .outcome = outcome,
                          .searched = calloc(genes, sizeof(double)),
                          .solved = calloc(genes, sizeof(double)),
                          .best_cost = INFINITY};
    bool ok = (outcome->genes && tally.searched && tally.solved) || GA_NO_MEMORY(error);
    for (int i = 0; ok && i < count; i++)
        ok = add_file(&tally, paths[i], notes, error);
    ok = ok && (((!outcome->histories || offer(&tally, tally.searched, false)) &&
                 (!tally.solver_file || offer(&tally, tally.solved, true))) ||
                GA_NO_MEMORY(error));
    free(tally.searched);
    free(tally.solved);
    free((void *)tally.roll.files);
    return ok;
}
