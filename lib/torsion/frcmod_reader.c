/* Genes are only a place to start, so a layout that tleap would misread does no harm here, and
 * terms that are not fitted are never looked at. */
#include "lib/torsion/frcmod_reader.h"

#include <stdlib.h>

#include "lib/chem/amber/amber.h"
#include "lib/torsion/torsion.h"

struct reader {
    const struct ga_problem *problem;
    const struct ga_torsion_model *model;
    struct ga_frcmod frcmod;
    double *amplitudes;
    long *sources; /* the line that gave each gene its value */
    struct ga_error *error;
};

static bool add_term(const struct reader *reader, const struct ga_frcmod_line *line, int n,
                     struct ga_series *series) {
    /* Files converted from radians say 180.00008. */
    static const double slack = 0.001;
    struct ga_amber_term term;
    if (!ga_frcmod_term(line, reader->problem->objective.gene_limit, &term, reader->error))
        return false;
    double nearest = 180 * rint(term.phase / 180);
    if (!reader->model->free_phases) {
        if (fabs(term.phase - nearest) > slack && term.height != 0)
            return GA_FAIL_AT(reader->error, line->place,
                              "the phase is %g, but only 0 and 180 are fitted; change or delete "
                              "this term, or add 'phases: free' to the job",
                              line->phase);
        term.phase = nearest;
    }
    ga_series_add(series, n, term);
    return true;
}

/* Reads the entry that starts at line `*at`, and leaves that at its last line. */
static bool read_entry(struct reader *reader, int *at, const struct ga_torsion_type *type,
                       struct ga_frcmod_entry *entry) {
    *entry = (struct ga_frcmod_entry){.first = &reader->frcmod.lines[*at]};
    for (;; ++*at) {
        struct ga_frcmod_line *line = &reader->frcmod.lines[*at];
        int n = ga_frcmod_periodicity(line);
        if (type->genes[n] >= 0) {
            if (ga_has_periodicity(&entry->listed, n))
                return GA_FAIL_AT(reader->error, line->place,
                                  "this type already has periodicity %d; list it once", n);
            if (!add_term(reader, line, n, &entry->series))
                return false;
            ga_add_periodicity(&entry->listed, n);
            line->used = true;
        }
        if (line->periodicity >= 0)
            return true;
        if (!ga_frcmod_check_sequel(&reader->frcmod, *at, reader->error))
            return false;
    }
}

static bool same_series(const struct ga_series *a, const struct ga_series *b) {
    for (int n = 1; n <= GA_HIGHEST_PERIODICITY; n++)
        if (a->amplitudes[n][GA_COSINE] != b->amplitudes[n][GA_COSINE] ||
            a->amplitudes[n][GA_SINE] != b->amplitudes[n][GA_SINE])
            return false;
    return true;
}

static bool find_entry(struct reader *reader, const struct ga_torsion_type *type,
                       struct ga_frcmod_entry *found) {
    *found = (struct ga_frcmod_entry){0};
    for (int i = -1; (i = ga_frcmod_next_fit(&reader->frcmod, type, i + 1)) >= 0;) {
        struct ga_frcmod_entry entry;
        if (!read_entry(reader, &i, type, &entry))
            return false;
        if (found->first && !same_series(&found->series, &entry.series))
            return GA_FAIL_AT(reader->error, entry.first->place,
                              "this type has another entry on line %ld; delete one, or join them "
                              "by a negative periodicity on all but the last line",
                              found->first->place.line);
        *found = entry;
    }
    return true;
}

static bool set_gene(const struct reader *reader, int gene, double value, struct ga_place place) {
    if (reader->sources[gene] > 0 && reader->amplitudes[gene] != value)
        return GA_FAIL_AT(reader->error, place,
                          "this entry makes %s %.10g, but the type tied to it on line %ld makes "
                          "it %.10g; make them agree, or delete one",
                          reader->problem->declared[gene].name.text, value, reader->sources[gene],
                          reader->amplitudes[gene]);
    reader->amplitudes[gene] = value;
    reader->sources[gene] = place.line;
    return true;
}

static bool read_type(struct reader *reader, const struct ga_torsion_type *type) {
    const struct ga_torsion_model *model = reader->model;
    struct ga_frcmod_entry entry;
    bool ok = find_entry(reader, type, &entry);
    for (int n = 1; ok && entry.first && n <= GA_HIGHEST_PERIODICITY; n++) {
        int gene = type->genes[n];
        if (gene >= 0)
            ok =
                set_gene(reader, gene, entry.series.amplitudes[n][GA_COSINE], entry.first->place) &&
                (!model->free_phases ||
                 set_gene(reader, model->genes + gene, entry.series.amplitudes[n][GA_SINE],
                          entry.first->place));
    }
    return ok;
}

// NOLINTNEXTLINE(readability-non-const-parameter): written through the reader
bool ga_frcmod_read(const struct ga_problem *problem, struct ga_input *input, double *amplitudes,
                    struct ga_buffer *notes, struct ga_error *error) {
    struct reader reader = {.problem = problem,
                            .model = ga_torsion_model_of(problem),
                            .amplitudes = amplitudes,
                            .sources = calloc((size_t)problem->declared_genes, sizeof(long)),
                            .error = error};
    bool ok =
        (reader.sources || GA_NO_MEMORY(error)) && ga_frcmod_parse(&reader.frcmod, input, error);
    for (int i = 0; ok && i < reader.model->type_count; i++)
        ok = read_type(&reader, &reader.model->types[i]);
    if (ok)
        ga_frcmod_note_unused(&reader.frcmod, "ignored terms that give no gene here", notes);
    free(reader.sources);
    ga_frcmod_free(&reader.frcmod);
    return ok;
}
