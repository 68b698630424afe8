#include "lib/torsion/gena/writers.h"

#include <stdlib.h>

#include "lib/io/output.h"
#include "lib/torsion/frcmod.h"

static bool write_and_free(const char *path, struct ga_buffer *contents, struct ga_error *error) {
    bool ok = ga_write_file(path, contents, error);
    ga_buffer_free(contents);
    return ok;
}

static void print_genes(const struct ga_legacy_run *run, const float *genome,
                        struct ga_buffer *out) {
    for (int g = 0; g < run->problem.genes; g++)
        ga_buffer_print(out, "%9g ", genome[g]);
}

static void print_genes_by_label(const struct ga_legacy_run *run, const float *genome,
                                 struct ga_buffer *out) {
    for (int i = 0; i < run->labels.count; i++) {
        const struct ga_label *label = &run->labels.items[i];
        for (const char *digit = label->periodicities; *digit; digit++)
            ga_buffer_print(out, "%9g ", genome[label->type.genes[*digit - '0']]);
    }
}

/* RAGTAG follows the population with as many discarded children. Ours are gone by now, so the
 * population is listed twice. */
static void print_ragtag_restart(const struct ga_legacy_run *run, struct ga_buffer *out) {
    int size = run->population.header.settings.population;
    for (int row = 0; row < 4 * size; row++) {
        if (row == 2 * size)
            ga_buffer_print(out, "\n\n\n\n\n");
        const float *genome = ga_legacy_genome(run, row % size);
        (row < 2 * size ? print_genes : print_genes_by_label)(run, genome, out);
        ga_buffer_print(out, "\n");
    }
}

bool ga_legacy_write_restart(const struct ga_legacy_result *result, const char *path,
                             struct ga_error *error) {
    const struct ga_legacy_run *run = result->run;
    struct ga_buffer out = {0};
    if (run->parmfile.convention == GA_RAGTAG)
        print_ragtag_restart(run, &out);
    else
        for (int rank = 0; rank < run->population.header.settings.population; rank++)
            ga_buffer_add(&out, ga_legacy_genome(run, rank),
                          (size_t)run->problem.genes * sizeof(float));
    return write_and_free(path, &out, error);
}

static void print_terms(const struct ga_legacy_result *result, int rank, struct ga_buffer *out) {
    const float *genome = ga_legacy_genome(result->run, rank);
    for (int i = 0; i < result->model->type_count; i++) {
        const struct ga_torsion_type *type = &result->model->types[result->type_order[i]];
        char text[GA_TYPE_TEXT_SIZE];
        ga_torsion_type_text(type, true, text);
        int listed[GA_HIGHEST_PERIODICITY];
        int count = ga_frcmod_periodicities(type, NULL, listed);
        for (int line = 0; line < count; line++) {
            double amplitude = genome[type->genes[abs(listed[line])]];
            /* The legacy %12.6f, but a huge amplitude cannot run into the divider. */
            ga_buffer_print(out, "%s%8d %11.6f%8d%5d\n", text, 1, fabs(amplitude),
                            amplitude < 0 ? 180 : 0, listed[line]);
        }
    }
}

bool ga_legacy_write_frcmod(const struct ga_legacy_result *result, const char *path,
                            struct ga_error *error) {
    struct ga_buffer out = {0};
    ga_buffer_print(&out, "Torsions fitted by ga-gena, score %.8f kcal/mol\nDIHE\n", result->score);
    print_terms(result, 0, &out);
    ga_buffer_print(&out, "\n");
    return write_and_free(path, &out, error);
}

bool ga_legacy_write_scores(const struct ga_legacy_result *result, const char *path,
                            struct ga_error *error) {
    return ga_write_file(path, &result->run->scores, error);
}

bool ga_legacy_write_log(const struct ga_legacy_result *result, const char *path,
                         struct ga_error *error) {
    const struct ga_legacy_run *run = result->run;
    const struct ga_header *header = &run->population.header;
    struct ga_buffer out = {0};
    ga_parmfile_describe(&run->parmfile, &out);
    ga_buffer_print(&out, "Generations run: %d\n\nFinal parameters, best first\n\n",
                    header->generation);
    int count = strcmp(path, "-") == 0 ? 1 : header->settings.population;
    for (int rank = 0; rank < count; rank++) {
        ga_buffer_print(&out, "chromosome: %d\n%sScore: %f\n", rank,
                        run->parmfile.convention == GA_RAGTAG ? "Average " : "",
                        ga_legacy_score(run, rank));
        print_terms(result, rank, &out);
    }
    ga_buffer_print(&out, "\n\nga-gena took %.0f milli seconds\n", 1e3 * run->seconds);
    return write_and_free(path, &out, error);
}
