/* tleap exits 0 on nearly any bad frcmod, and ParmEd is stricter, so this writes only what both
 * read alike: a title, DIHE, padded types, no exponents or comments, and a closing blank line. */
#include "lib/problems/torsion/frcmod.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

double ga_frcmod_round(double amplitude) {
    char text[64];
    snprintf(text, sizeof text, "%.8f", amplitude);
    return strtod(text, NULL) + 0.0; /* never -0 */
}

/* An entry replaces all of the force field's terms for its type, so zero terms are written too. */
static void print_type(const struct ga_torsion_type *type, const double *amplitudes,
                       struct ga_buffer *out) {
    char text[GA_TYPE_TEXT_SIZE];
    ga_torsion_type_text(type, true, text);
    int last = GA_HIGHEST_PERIODICITY;
    while (type->genes[last] < 0)
        last--;
    for (int n = 1; n <= last; n++) {
        if (type->genes[n] < 0)
            continue;
        /* |V| (1 + cos(n angle - phase)) is V cos(n angle) plus a constant, which pairs cancel.
         * A negative periodicity means that more terms follow. */
        double amplitude = amplitudes[type->genes[n]];
        ga_buffer_print(out, "%s    1 %14.8f %8.1f %6.1f\n", text, fabs(amplitude),
                        amplitude < 0 ? 180.0 : 0.0, (double)(n < last ? -n : n));
    }
}

void ga_frcmod_print(const struct ga_torsion_model *model, const double *amplitudes, double score,
                     struct ga_buffer *out) {
    ga_buffer_print(out, "Torsions fitted by gapipe, score %.8f kcal/mol\nDIHE\n", score);
    for (int i = 0; i < model->type_count; i++)
        print_type(&model->types[i], amplitudes, out);
    ga_buffer_print(out, "\n");
}
