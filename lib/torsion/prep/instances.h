/* Where the fitted types occur in a molecule. */
#ifndef GA_PREP_INSTANCES_H
#define GA_PREP_INSTANCES_H

#include "lib/chem/amber/amber.h"
#include "lib/torsion/model.h"

/* The proper's type, in the direction of its atoms. False if a frcmod could not name it. */
GA_CHECKED bool ga_type_of_proper(const struct ga_mm_topology *topology,
                                  const struct ga_mm_dihedral *proper,
                                  struct ga_torsion_type *type);

/* The index of the proper's type in the model, or -1 if it is not fitted. */
int ga_fitted_type_of(const struct ga_torsion_model *model, const struct ga_mm_topology *topology,
                      const struct ga_mm_dihedral *proper);

struct ga_torsion_instance {
    const struct ga_mm_dihedral *proper;
    int type;
};

struct ga_instances {
    int count;
    struct ga_torsion_instance *items; /* in the topology's order */
};

/* False if out of memory. Free `items` either way. */
GA_CHECKED bool ga_find_instances(const struct ga_torsion_model *model,
                                  const struct ga_mm_topology *topology,
                                  struct ga_instances *instances);

#endif
