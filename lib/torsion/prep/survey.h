/* A molecule's rotatable bonds, the types about each, and the angles that its frames sample. */
#ifndef GA_PREP_SURVEY_H
#define GA_PREP_SURVEY_H

#include "lib/chem/mm/mm.h"
#include "lib/torsion/prep/datasets.h"

struct ga_rotor {
    const struct ga_mm_bond *bond;
    int proper_count;
    const struct ga_mm_dihedral *propers;
    const struct ga_mm_dihedral *leader; /* with the heaviest ends; its angle is the bond's */
    bool sampled[360];                   /* by whole degree, from -180 */
    bool linear;                         /* in some frame, three atoms of a proper are in line */
};

struct ga_survey {
    const struct ga_molecule *molecule;
    long frames;
    int rotor_count;
    struct ga_rotor *rotors;
};

/* Free the survey even if this fails. */
GA_CHECKED bool ga_survey_begin(struct ga_survey *survey, const struct ga_molecule *molecule,
                                struct ga_error *error);
void ga_survey_free(struct ga_survey *survey);

GA_CHECKED bool ga_survey_add_frame(struct ga_survey *survey, const struct ga_frame *frame,
                                    struct ga_error *error);
GA_CHECKED bool ga_survey_add_files(struct ga_survey *survey, struct ga_patterns files,
                                    struct ga_error *error);

/* The shortest arc, in degrees, that holds every sampled angle. */
int ga_sampled_span(const struct ga_rotor *rotor);

/* How many of a run of the topology's propers have the type of `dihedral`. */
int ga_count_alike(const struct ga_mm_topology *topology, const struct ga_mm_dihedral *dihedral,
                   const struct ga_mm_dihedral *dihedrals, int count);

#endif
