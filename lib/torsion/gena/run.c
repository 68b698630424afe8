#include "lib/torsion/gena/run.h"

#include <stdlib.h>

#include "lib/engine/population/import/import.h"
#include "lib/io/input.h"
#include "lib/torsion/encoding.h"
#include "lib/torsion/gena/translation.h"
#include "lib/torsion/torsion.h"
#include "lib/torsion/training/training.h"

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
    return ga_parmfile_read(&run->parmfile, inputs->parmfile, inputs->convention, notes, error) &&
           read_training(run, inputs->training, notes, error) &&
           ga_parmfile_translate(&run->parmfile, &run->labels, &run->population.header.settings,
                                 notes, error) &&
           (!inputs->restart || read_restart(run, inputs->restart, notes, error)) &&
           allocate(run, error);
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
