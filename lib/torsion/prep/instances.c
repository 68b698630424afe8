#include "lib/torsion/prep/instances.h"

#include <string.h>

#include "lib/chem/mm/mm.h"

bool ga_type_of_proper(const struct ga_mm_topology *topology, const struct ga_mm_dihedral *proper,
                       struct ga_torsion_type *type) {
    for (int i = 0; i < 4; i++)
        if (strcmp(topology->atoms[proper->atoms[i]].type, "X") == 0)
            return false;
    struct ga_mm_label label = ga_types_in_order(topology, proper);
    return ga_torsion_type_parse(type, label.text) == strlen(label.text);
}

int ga_fitted_type_of(const struct ga_torsion_model *model, const struct ga_mm_topology *topology,
                      const struct ga_mm_dihedral *proper) {
    struct ga_torsion_type type;
    return ga_type_of_proper(topology, proper, &type) ? ga_torsion_find_type(model, &type) : -1;
}

bool ga_find_instances(const struct ga_torsion_model *model, const struct ga_mm_topology *topology,
                       struct ga_instances *instances) {
    *instances = (struct ga_instances){0};
    for (int i = 0; i < topology->proper_count; i++) {
        int type = ga_fitted_type_of(model, topology, &topology->propers[i]);
        if (type < 0)
            continue;
        struct ga_torsion_instance *item =
            ga_array_push(&instances->items, &instances->count, sizeof *item);
        if (!item)
            return false;
        *item = (struct ga_torsion_instance){&topology->propers[i], type};
    }
    return true;
}
