#include "lib/torsion/prep/row.h"

#include <math.h>

#include "lib/base/maths.h"
#include "lib/chem/mm/mm.h"
#include "lib/torsion/prep/frame_checks.h"

static double term_energy(const struct ga_mm_term *term, double degrees) {
    double energy = term->height;
    if (term->cosine != 0)
        energy += term->cosine * ga_cos_degrees(term->periodicity * degrees);
    if (term->sine != 0)
        energy += term->sine * ga_sin_degrees(term->periodicity * degrees);
    return energy;
}

/* The instance's own terms, not the base's. Its 1-4 pair stays. */
static void subtract_old_terms(const struct ga_torsion_type *type,
                               const struct ga_mm_dihedral *proper, double degrees,
                               struct ga_frame_energies *energies) {
    for (int i = 0; i < proper->term_count; i++) {
        int n = proper->terms[i].periodicity;
        double energy = term_energy(&proper->terms[i], degrees);
        energies->holding[GA_NO_OLD_TERMS] -= energy;
        if (n <= GA_HIGHEST_PERIODICITY && type->genes[n] >= 0)
            energies->holding[GA_UNFITTED_OLD_TERMS] -= energy;
    }
}

static bool total_energy(const struct ga_mm_topology *topology, const struct ga_frame *frame,
                         double *total, struct ga_error *error) {
    struct ga_mm_energy energy;
    struct ga_error cause;
    if (ga_mm_energy(topology, frame->xyz, (struct ga_place){0}, &energy, &cause)) {
        *total = energy.total;
        if (fabs(energy.total) <= GA_LARGEST_ENERGY / 2)
            return true;
        ga_error_set(&cause, (struct ga_place){0},
                     "the MM energy is %.3g kcal/mol, so atoms clash; mend or remove this frame",
                     energy.total);
    }
    ga_error_at_frame(error, frame);
    ga_error_add(error, "%s", cause.message);
    return false;
}

bool ga_measure_frame(const struct ga_row_recipe *recipe, const struct ga_frame *frame,
                      double *angles, struct ga_frame_energies *energies, struct ga_error *error) {
    const struct ga_mm_topology *topology = &recipe->entry->molecule->topology;
    double total = 0;
    if (!ga_check_bonds(topology, frame, error) || !total_energy(topology, frame, &total, error))
        return false;
    *energies = (struct ga_frame_energies){{total, total, total}};
    for (int i = 0; i < recipe->instances.count; i++) {
        const struct ga_torsion_instance *instance = &recipe->instances.items[i];
        if (!ga_sound_dihedral(frame->xyz, instance->proper->atoms, &angles[i])) {
            ga_error_at_frame(error, frame);
            ga_error_add(error,
                         "three atoms of %s are nearly in line, so its angle means nothing; leave "
                         "the type %s out of the fit",
                         ga_atoms_label(topology, instance->proper->atoms, 4).text,
                         ga_types_label(topology, instance->proper).text);
            return false;
        }
        subtract_old_terms(&recipe->model->types[instance->type], instance->proper, angles[i],
                           energies);
    }
    return true;
}
