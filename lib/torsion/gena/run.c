/* From the input files of genA or RAGTAG to a ranked population. */
#include <stdlib.h>
#include <string.h>

#include "lib/engine/population/import/import.h"
#include "lib/torsion/gena/gena.h"

/* --- The inputs */

/* Not through ga_problem_compile, which drops the labels: standard input is read only once. */
static bool read_training(struct ga_legacy_run *run, const char *path, struct ga_buffer *notes,
                          struct ga_error *error) {
    struct ga_torsion_model model;
    struct ga_compiled compiled = {0};
    bool ok = ga_training_read_labelled(&model, &run->labels, path, notes, error);
    if (ok) {
        ga_torsion_encode(&model, &compiled);
        run->problem = (struct ga_problem){.kind = &ga_torsion_kind};
        ok = ga_problem_open_compiled(&run->problem, &compiled, error);
    }
    ga_compiled_free(&compiled);
    ga_torsion_model_free(&model);
    return ok;
}

static bool start_from(struct ga_legacy_run *run, const struct ga_imported *restart,
                       const char *file, struct ga_buffer *notes, struct ga_error *error) {
    int size = run->population.header.settings.population;
    int rows = ga_min(restart->rows, size);
    if (run->parmfile.convention == GA_RAGTAG)
        rows = ga_min(rows, ga_parm_count(&run->parmfile, GA_PARM_RESTART_ROWS));
    else if (restart->rows != size)
        ga_parm_warn(notes, (struct ga_place){file, 0},
                     "its size is that of %d individuals, but pSize is %d; check that it was made "
                     "from this training file",
                     restart->rows, size);
    ga_buffer_print(notes, "%d of %d individuals start from %s\n", rows, size, file);

    struct ga_problem *problem = &run->problem;
    size_t values = ga_row(rows, problem->genes);
    problem->start = calloc(values + 1, sizeof *problem->start); /* nChrom may be 0 */
    if (!problem->start)
        return GA_NO_MEMORY(error);
    for (size_t i = 0; i < values; i++)
        problem->start[i] = (float)restart->genomes[i];
    problem->start_rows = rows;
    return true;
}

static bool read_restart(struct ga_legacy_run *run, const char *path, struct ga_buffer *notes,
                         struct ga_error *error) {
    struct ga_imported restart = {0};
    bool gena = run->parmfile.convention == GA_GENA;
    bool ok = ga_import(&restart, path, gena ? GA_IMPORT_GENA : GA_IMPORT_RAGTAG, &run->problem,
                        notes, error) &&
              start_from(run, &restart, ga_input_name(path), notes, error);
    ga_imported_free(&restart);
    return ok;
}

static bool allocate(struct ga_legacy_run *run, struct ga_error *error) {
    const struct ga_settings *settings = &run->population.header.settings;
    if (!ga_population_allocate(&run->population, &run->problem, error))
        return false;
    run->ranking = calloc((size_t)settings->population, sizeof *run->ranking);
    run->taken = calloc((size_t)settings->islands, sizeof *run->taken);
    return (run->ranking && run->taken) || GA_NO_MEMORY(error);
}

bool ga_legacy_open(struct ga_legacy_run *run, const struct ga_legacy_inputs *inputs,
                    struct ga_buffer *notes, struct ga_error *error) {
    *run = (struct ga_legacy_run){0};
    struct ga_settings *settings = &run->population.header.settings;
    if (!ga_parmfile_read(&run->parmfile, inputs->parmfile, inputs->convention, notes, error) ||
        !read_training(run, inputs->training, notes, error) ||
        !ga_parmfile_translate(&run->parmfile, &run->labels, settings, notes, error))
        return false;
    if (inputs->restart && !read_restart(run, inputs->restart, notes, error))
        return false;
    return allocate(run, error);
}

void ga_legacy_close(struct ga_legacy_run *run) {
    ga_labels_free(&run->labels);
    ga_problem_free(&run->problem);
    ga_population_free(&run->population);
    free(run->ranking);
    free(run->taken);
    ga_buffer_free(&run->scores);
    *run = (struct ga_legacy_run){0};
}

const float *ga_legacy_genome(const struct ga_legacy_run *run, int rank) {
    return ga_genome(&run->population, run->ranking[rank]);
}

double ga_legacy_score(const struct ga_legacy_run *run, int rank) {
    double sum = run->population.scores[run->ranking[rank]];
    return run->parmfile.convention == GA_GENA ? sum : sum / run->problem.objective.set_count;
}

/* --- The generations, and the score file that lists them */

enum { STARTERS = -1 }; /* the generation under which RAGTAG lists them */

/* Fetches the population, and merges the sorted islands until `count` individuals are ranked. */
static bool rank_best(struct ga_legacy_run *run, struct ga_engine *engine, int count,
                      struct ga_error *error) {
    if (!ga_engine_store(engine, error))
        return false;
    const struct ga_settings *settings = &run->population.header.settings;
    const double *scores = run->population.scores;
    memset(run->taken, 0, (size_t)settings->islands * sizeof *run->taken);
    for (int rank = 0; rank < count; rank++) {
        int best = run->taken[0];
        for (int island = 1; island < settings->islands; island++) {
            int row = island * settings->population + run->taken[island];
            if (scores[row] < scores[best])
                best = row;
        }
        run->ranking[rank] = best;
        run->taken[best / settings->population]++;
    }
    return true;
}

static double mating_weight(const struct ga_genetic_settings *genetic, double score, double best) {
    if (genetic->mating_weight == GA_WEIGHT_INVERSE)
        return 1 / (1 + score);
    if (genetic->mating_weight == GA_WEIGHT_BOLTZMANN)
        return exp(-score / (GA_BOLTZMANN_CONSTANT * genetic->temperature));
    return exp(score > best ? -score / best : -1);
}

static bool list_generation(struct ga_legacy_run *run, struct ga_engine *engine, int generation,
                            struct ga_error *error) {
    int count = ga_parm_count(&run->parmfile, GA_PARM_LISTED);
    if (!rank_best(run, engine, count, error))
        return false;
    for (int rank = 0; rank < count; rank++) {
        double score = ga_legacy_score(run, rank);
        ga_buffer_print(&run->scores, "%6d%14d%18g", generation, rank, score);
        if (run->parmfile.convention == GA_RAGTAG && generation != STARTERS)
            ga_buffer_print(&run->scores, "%18g",
                            mating_weight(&run->population.header.settings.genetic, score,
                                          ga_legacy_score(run, 0)));
        ga_buffer_print(&run->scores, "\n");
    }
    return !run->scores.failed || GA_NO_MEMORY(error);
}

static bool list_start(struct ga_legacy_run *run, struct ga_engine *engine,
                       struct ga_error *error) {
    if (run->parmfile.convention == GA_GENA) {
        ga_buffer_print(&run->scores, "#Generation   Chromosomes     Scores\n");
        return true;
    }
    ga_buffer_print(&run->scores, "#Generation   Chromosomes      Scores        areas\n");
    return list_generation(run, engine, STARTERS, error);
}

bool ga_legacy_search(struct ga_legacy_run *run, struct ga_engine *engine, bool list_scores,
                      bool (*should_stop)(void), struct ga_error *error) {
    double start = ga_seconds();
    ga_engine_start(engine);
    bool ok = ga_engine_seed(engine, error) && (!list_scores || list_start(run, engine, error));

    /* The legacy programs number a generation by how many came before it. */
    const struct ga_settings *settings = &run->population.header.settings;
    int every = ga_parm_count(&run->parmfile, GA_PARM_LIST_EVERY);
    for (int number = 0; ok && number < settings->generations && !should_stop(); number++) {
        ga_engine_step(engine);
        if (list_scores && number % every == 0)
            ok = list_generation(run, engine, number, error);
    }
    ok = ok && rank_best(run, engine, settings->population, error);
    run->seconds = ga_seconds() - start;
    return ok;
}
