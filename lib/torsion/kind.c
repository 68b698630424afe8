#include "lib/torsion/torsion.h"

#include <stdio.h>
#include <stdlib.h>

#include "lib/base/base.h"
#include "lib/engine/problem/problem.h"
#include "lib/engine/search/search.h"
#include "lib/torsion/design.h"
#include "lib/torsion/encoding.h"
#include "lib/torsion/frcmod_reader.h"
#include "lib/torsion/prep/options.h"
#include "lib/torsion/report/results.h"

const struct ga_torsion_model *ga_torsion_model_of(const struct ga_problem *problem) {
    return problem->data;
}

static bool torsion_compile(const struct ga_job *job, struct ga_compiled *compiled,
                            struct ga_buffer *notes, struct ga_error *error) {
    struct ga_torsion_model model;
    bool ok = ga_torsion_load(&model, job, notes, error);
    if (ok)
        ga_torsion_encode(&model, compiled);
    ga_torsion_model_free(&model);
    return ok;
}

/* A gene that several types share is named after the first, and its base is their mean. */
static void declare_term(const struct ga_torsion_model *model, int type, int n, int sharers,
                         struct ga_declared_gene *genes) {
    char text[GA_TYPE_TEXT_SIZE];
    ga_torsion_type_text(&model->types[type], false, text);
    for (int is_sine = 0; is_sine <= model->free_phases; is_sine++) {
        int cosine = model->types[type].genes[n];
        struct ga_declared_gene *gene = &genes[cosine + is_sine * model->genes];
        if (sharers == 1)
            snprintf(gene->name.text, GA_GENE_NAME_SIZE, "%s:%d%s", text, n,
                     is_sine ? GA_SINE_SUFFIX : "");
        gene->partner = model->free_phases ? cosine + !is_sine * model->genes : GA_NO_PARTNER;
        if (model->base) {
            const struct ga_series *base = &model->base[type].series;
            gene->base += (base->amplitudes[n][is_sine] - gene->base) / sharers;
        }
    }
}

static bool torsion_open(struct ga_problem *problem, struct ga_sections *sections) {
    struct ga_torsion_model *model = calloc(1, sizeof *model);
    problem->data = model;
    if (!model || !ga_torsion_decode(model, sections))
        return false;
    problem->declared_genes = model->genes * (model->free_phases ? 2 : 1);
    problem->declared = calloc((size_t)problem->declared_genes, sizeof *problem->declared);
    int *sharers = calloc((size_t)model->genes, sizeof *sharers);
    bool ok = problem->declared && sharers;
    for (int type = 0; ok && type < model->type_count; type++) {
        const int *genes = model->types[type].genes;
        for (int n = 1; n <= GA_HIGHEST_PERIODICITY; n++)
            if (genes[n] >= 0)
                declare_term(model, type, n, ++sharers[genes[n]], problem->declared);
    }
    for (int g = 0; ok && g < model->genes; g++)
        sections->in.failed = sections->in.failed || sharers[g] == 0;
    free(sharers);
    return ok && !sections->in.failed;
}

static bool torsion_open_details(struct ga_problem *problem, struct ga_fields *details) {
    return ga_torsion_decode_details(problem->data, details);
}

static bool torsion_open_sources(struct ga_problem *problem, struct ga_fields *sources) {
    return ga_torsion_decode_sources(problem->data, sources);
}

static bool torsion_build(struct ga_problem *problem) {
    const struct ga_torsion_model *model = problem->data;
    problem->bytes = ga_torsion_design_bytes(model);
    return ga_fits_in_memory(problem->bytes) &&
           ga_build_linear_problem(problem, ga_torsion_design(model), ga_fitted_datasets(model));
}

static void torsion_close(void *data) {
    ga_torsion_model_free(data);
    free(data);
}

static void torsion_round(const struct ga_problem *problem, double *genes) {
    for (int g = 0; g < problem->declared_genes; g++) {
        const struct ga_declared_gene *cosine = &problem->declared[g];
        if (cosine->partner != GA_NO_PARTNER && cosine->partner < g)
            break;
        bool has_sine = cosine->partner != GA_NO_PARTNER;
        struct ga_series exact = {0};
        struct ga_series written = {0};
        exact.amplitudes[1][GA_COSINE] = ga_declared_value(problem, genes, g);
        exact.amplitudes[1][GA_SINE] =
            has_sine ? ga_declared_value(problem, genes, cosine->partner) : 0;
        ga_series_add(&written, 1, ga_series_term(&exact, 1));
        if (cosine->slot != GA_FIXED)
            genes[cosine->slot] = written.amplitudes[1][GA_COSINE];
        if (has_sine && problem->declared[cosine->partner].slot != GA_FIXED)
            genes[problem->declared[cosine->partner].slot] = written.amplitudes[1][GA_SINE];
    }
}

static bool torsion_appraise(const struct ga_problem *problem, double *genes, double *score,
                             double *objective) {
    if (problem->fit.limit > 0) /* a float may lie just past it */
        ga_confine_terms(&problem->fit, problem->fit.limit, genes);
    torsion_round(problem, genes);
    *score = ga_linear_fit_score(&problem->fit, genes);
    *objective = *score + ga_restraint_cost(&problem->fit, genes);
    return !isnan(*score);
}

/* TYPES:PERIODICITY, for any type that uses the gene, padded or not and in either direction. */
static int torsion_find_gene(const struct ga_problem *problem, const char *name) {
    const struct ga_torsion_model *model = problem->data;
    char text[GA_GENE_NAME_SIZE] = {0};
    size_t length = strlen(name);
    size_t suffix = strlen(GA_SINE_SUFFIX);
    bool is_sine = model->free_phases && length > suffix &&
                   strcmp(name + length - suffix, GA_SINE_SUFFIX) == 0;
    length -= is_sine ? suffix : 0;
    if (length < 2 || length >= sizeof text || name[length - 2] != ':' || name[length - 1] < '1' ||
        name[length - 1] > '9')
        return -1;
    memcpy(text, name, length - 2);
    struct ga_torsion_type type;
    size_t parsed = ga_torsion_type_parse(&type, text);
    if (parsed == 0 || text[parsed + strspn(text + parsed, " ")])
        return -1;
    int found = ga_torsion_find_type(model, &type);
    int gene = found < 0 ? -1 : model->types[found].genes[name[length - 1] - '0'];
    return gene >= 0 && is_sine ? model->genes + gene : gene;
}

static const char *const keys[] = {
    "input", "fixed",    "restraint", "max_amplitude", "max_terms",     "phases",
    "base",  "test",     "weights",   "exclude",       "energy_cutoff", "boltzmann",
    "fit",   "datasets", "held_out",  "effort",        "gap",           NULL};

const struct ga_problem_kind ga_torsion_kind = {
    .genome = GA_REALS,
    .keys = keys,
    .algorithms =
        (const struct ga_algorithm *const[]){&ga_genetic_algorithm, &ga_swarm_algorithm, NULL},
    .result_files =
        (const char *const[]){GA_FRCMOD_FILE, GA_DATASETS_FILE, GA_CONFORMERS_FILE, NULL},
    .result_name = "frcmod",
    .compile = torsion_compile,
    .open = torsion_open,
    .open_details = torsion_open_details,
    .open_sources = torsion_open_sources,
    .build = torsion_build,
    .close = torsion_close,
    .report = ga_torsion_report,
    .find_gene = torsion_find_gene,
    .appraise = torsion_appraise,
    .solve = ga_solve_linear_fit,
    .is_result = ga_is_frcmod,
    .read_result = ga_frcmod_read,
};
