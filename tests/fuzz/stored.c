/* The targets for what a run stores, and for what is brought into one. */
#include <stdio.h>
#include <stdlib.h>

#include "lib/chem/export/export.h"
#include "lib/engine/population/edit/edit.h"
#include "lib/engine/population/population.h"
#include "lib/engine/problem/problem.h"
#include "lib/engine/run/run.h"
#include "lib/engine/search/search.h"
#include "lib/io/paths.h"
#include "lib/problems/tsp/tsp.h"
#include "lib/torsion/check/check.h"
#include "tests/fuzz/fuzz.h"

enum { PLAIN, PHASED, TOUR, KNAPSACK, STOCK };

static const char *const stock_names[STOCK] = {"plain", "phased", "tour", "knapsack"};

static const struct ga_problem *stock(int which) {
    static struct ga_problem *problems[STOCK];
    if (!problems[which]) {
        char path[32];
        snprintf(path, sizeof path, "../%s.bin", stock_names[which]);
        problems[which] = malloc(sizeof **problems);
        REQUIRE(problems[which] && ga_problem_read(problems[which], path, &why));
    }
    return problems[which];
}

void fuzz_problem(void) {
    struct ga_problem problem;
    if (accepted(ga_problem_read_any(&problem, "problem.bin", &why)) &&
        accepted(ga_sources_read(&problem, "problem.bin", &why))) {
        struct ga_settings settings = small_settings(&problem);
        exercise_problem(&problem, &settings);
    }
    ga_problem_free(&problem);
}

/* The stock's problem that the file belongs to, if it has few enough rows to fill. */
static const struct ga_problem *owner_of(const char *path) {
    struct ga_population_reader reader;
    struct ga_population population;
    const struct ga_problem *owner = NULL;
    const struct ga_header *header = &population.header;
    if (accepted(ga_population_open(&reader, path, &population, &why)) &&
        (header->solved || is_small(&header->settings)))
        for (int i = 0; i < STOCK; i++)
            if (!owner || stock(i)->hash == header->problem_hash)
                owner = stock(i);
    ga_input_close(&reader.input);
    ga_population_free(&population);
    return owner;
}

void fuzz_population(void) {
    char *paths[] = {ga_is_regular_file("population") ? "population" : "population.gz",
                     "neighbour"};
    const struct ga_problem *problem = owner_of(paths[0]);
    if (!problem)
        return;
    struct ga_population population;
    struct ga_buffer notes = {0};
    bool ok =
        ga_is_regular_file(paths[1]) && owner_of(paths[1])
            ? accepted(ga_migrate(problem, paths, 2, 0, &population, &notes, &why))
            : accepted(ga_population_read(&population, paths[0], problem, &why)) &&
                  accepted(ga_population_refresh(&population, paths[0], problem, &notes, &why));
    if (ok && thorough)
        exercise_population(problem, &population);
    ga_population_free(&population);
    check_text(&notes);
}

static void import_into(const struct ga_problem *problem, const char *path, const char *job) {
    struct ga_settings settings;
    struct ga_imported imported;
    struct ga_population population = {0};
    struct ga_buffer notes = {0};
    struct ga_adoption how = {.island = GA_ANY_ISLAND};
    REQUIRE(ga_job_settings_for(&settings, job, problem, &why));
    if (accepted(ga_import_with_state(&imported, path, GA_IMPORT_AUTO, problem,
                                      ga_algorithm_of(&settings)->state, &notes, &why))) {
        REQUIRE(ga_population_create(&population, problem, &settings, 0, &why));
        if (accepted(
                ga_population_adopt(&population, "made", problem, &imported, how, &notes, &why)) &&
            thorough)
            exercise_population(problem, &population);
    }
    ga_imported_free(&imported);
    ga_population_free(&population);
    check_text(&notes);
}

/* A file's name says which of the stock's problems it is for. */
void fuzz_import(void) {
    for (int i = 0; i < STOCK; i++) {
        char job[32];
        snprintf(job, sizeof job, "../%s.yaml", stock_names[i]);
        if (ga_is_regular_file(stock_names[i]))
            import_into(stock(i), stock_names[i], job);
    }
    struct ga_findings findings = {0};
    if (ga_is_regular_file("tour"))
        accepted(ga_score_tour(&findings, stock(TOUR), "tour", &why));
    check_findings(&findings);
}

static void check_topology(struct ga_frcmod *frcmod) {
    static const struct ga_job no_job;
    struct ga_check check = {.prmtop = "../peroxide.prmtop", .frcmod = frcmod, .job = &no_job};
    accepted(ga_check_topology(&check, &why));
    check_text(&check.report);
    check_text(&check.warnings);
}

void fuzz_frcmod(void) {
    struct ga_frcmod frcmod = {0};
    if (accepted(ga_frcmod_load(&frcmod, "frcmod", NULL, &why))) {
        for (int format = 0; ga_export_formats[format]; format++) {
            struct ga_buffer text = {0};
            struct ga_buffer notes = {0};
            accepted(ga_export(&frcmod, format, &text, &notes, &why));
            check_text(&text);
            check_text(&notes);
        }
        struct ga_findings findings = {0};
        accepted(ga_score_frcmod(&findings, stock(PLAIN), &frcmod, &why));
        check_findings(&findings);
        import_into(stock(PHASED), "frcmod", "../phased.yaml");
        if (thorough)
            check_topology(&frcmod);
    }
    ga_frcmod_free(&frcmod);
}

static void tend(const struct ga_run *run) {
    struct ga_status status;
    struct ga_shard_status *shards = calloc((size_t)run->settings.shards, sizeof *shards);
    REQUIRE(shards);
    struct ga_buffer notes = {0};
    if (accepted(ga_reconcile_run(run, GA_SOLE_USE, &status, &notes, &why)) &&
        !run->problem.kind->batching && run->settings.search && status.generation != GA_NOT_STARTED)
        accepted(ga_shard_statuses_read(shards, run, &why));
    free(shards);
    check_text(&notes);
}

void fuzz_run(void) {
    struct ga_run run;
    if (accepted(ga_run_open(&run, ".", &why)) &&
        (!run.problem.kind->algorithms[0] || is_small(&run.settings))) {
        tend(&run);
        run.settings.generations = ga_min(run.settings.generations, 20);
        if (run.problem.kind->batching)
            exercise_batches(&run);
    }
    ga_problem_free(&run.problem);
}
