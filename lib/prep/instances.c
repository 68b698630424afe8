#include "lib/prep/instances.h"

#include <stdio.h>
#include <string.h>

bool ga_type_of_proper(const struct ga_prmtop *prmtop, const struct ga_mm_dihedral *proper,
                       struct ga_torsion_type *type) {
    char text[4 * GA_MM_NAME_SIZE];
    const char *types[4];
    for (int i = 0; i < 4; i++) {
        types[i] = prmtop->atoms[proper->atoms[i]].type;
        if (strcmp(types[i], "X") == 0)
            return false;
    }
    snprintf(text, sizeof text, "%s-%s-%s-%s", types[0], types[1], types[2], types[3]);
    return ga_torsion_type_parse(type, text) == strlen(text);
}

int ga_fitted_type_of(const struct ga_torsion_model *model, const struct ga_prmtop *prmtop,
                      const struct ga_mm_dihedral *proper) {
    struct ga_torsion_type type;
    return ga_type_of_proper(prmtop, proper, &type) ? ga_torsion_find_type(model, &type) : -1;
}

bool ga_find_instances(const struct ga_torsion_model *model, const struct ga_prmtop *prmtop,
                       struct ga_instances *instances) {
    *instances = (struct ga_instances){0};
    for (int i = 0; i < prmtop->proper_count; i++) {
        int type = ga_fitted_type_of(model, prmtop, &prmtop->propers[i]);
        if (type < 0)
            continue;
        struct ga_instance *item =
            ga_array_push(&instances->items, &instances->count, sizeof *item);
        if (!item)
            return false;
        *item = (struct ga_instance){&prmtop->propers[i], type};
    }
    return true;
}
