/* tleap exits 0 on nearly any bad frcmod, and ParmEd is stricter, so this writes only what both
 * read alike: a title, DIHE, padded types, no exponents or comments, and a closing blank line. */
#include "lib/torsion/frcmod.h"

#include <math.h>
#include <stdlib.h>

#include "lib/base/text.h"
#include "lib/chem/amber/amber.h"

/* An entry replaces all of the force field's terms for its type, so zero terms are written too. */
int ga_frcmod_periodicities(const struct ga_torsion_type *type, const struct ga_series *series,
                            int listed[GA_HIGHEST_PERIODICITY]) {
    int count = 0;
    for (int n = 1; n <= GA_HIGHEST_PERIODICITY; n++)
        if (type->genes[n] >= 0 || (series && ga_series_term(series, n).height > 0))
            listed[count++] = n;
    for (int i = 0; i < count - 1; i++)
        listed[i] = -listed[i];
    return count;
}

/* An entry without these resets them. tleap reads them from a type's first line, and only as a
 * pair; ParmEd reads them from each line. */
static void print_scaling(const struct ga_torsion_parameters *base, struct ga_buffer *out) {
    if (base->scee == 0 && base->scnb == 0)
        return;
    ga_buffer_print(out, "    SCEE=");
    ga_print_real(out, base->scee > 0 ? base->scee : GA_DEFAULT_SCEE);
    ga_buffer_print(out, " SCNB=");
    ga_print_real(out, base->scnb > 0 ? base->scnb : GA_DEFAULT_SCNB);
}

static void print_type(const struct ga_torsion_type *type, const struct ga_series *series,
                       const struct ga_torsion_parameters *base, struct ga_buffer *out) {
    char text[GA_TYPE_TEXT_SIZE];
    ga_torsion_type_text(type, true, text);
    int listed[GA_HIGHEST_PERIODICITY];
    int count = ga_frcmod_periodicities(type, series, listed);
    for (int i = 0; i < count; i++) {
        struct ga_amber_term term = ga_series_term(series, abs(listed[i]));
        ga_buffer_print(out, "%s    1 %14.8f %8.*f %6.1f", text, term.height,
                        term.phase == rint(term.phase) ? 1 : 6, term.phase, (double)listed[i]);
        if (base)
            print_scaling(base, out);
        ga_buffer_print(out, "\n");
    }
}

void ga_frcmod_print(const struct ga_torsion_model *model, const struct ga_series *series,
                     double score, struct ga_buffer *out) {
    ga_buffer_print(out, "Torsions fitted by gapipe, score %.8f kcal/mol\nDIHE\n", score);
    for (int i = 0; i < model->type_count; i++)
        print_type(&model->types[i], &series[i], model->base ? &model->base[i] : NULL, out);
    ga_buffer_print(out, "\n");
}

bool ga_frcmod_overlay(struct ga_frcmod *frcmod, const struct ga_torsion_model *model,
                       struct ga_torsion_parameters *terms, const char *otherwise,
                       struct ga_buffer *notes, struct ga_error *error) {
    struct ga_name_list missing = {0};
    struct ga_name_list wild = {0};
    for (int i = 0; i < model->type_count; i++) {
        struct ga_frcmod_entry entry;
        if (!ga_frcmod_look_up(frcmod, &model->types[i], &entry, error))
            return false;
        char text[GA_TYPE_TEXT_SIZE];
        ga_torsion_type_text(&model->types[i], false, text);
        if (!entry.first || entry.is_wildcard)
            ga_name_list_add(entry.first ? &wild : &missing, text);
        if (entry.first)
            terms[i] = (struct ga_torsion_parameters){
                entry.series, entry.scee == GA_DEFAULT_SCEE ? 0 : entry.scee,
                entry.scnb == GA_DEFAULT_SCNB ? 0 : entry.scnb};
    }
    if (missing.count == model->type_count)
        return GA_FAIL_IN(error, frcmod->file,
                          "it has no entry for any of the fitted types, such as %s",
                          missing.names[0]);
    ga_name_list_note(&missing, frcmod->file, otherwise, notes);
    ga_name_list_note(&wild, frcmod->file,
                      "taken from wildcard entries, which is right only if no other parameter "
                      "file has terms for them",
                      notes);
    return true;
}
