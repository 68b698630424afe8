/* The generations of a legacy run, and the score file that lists them. */
#include "lib/base/base.h"
#include "lib/torsion/gena/run.h"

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
