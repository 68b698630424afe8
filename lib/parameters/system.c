#include "lib/parameters/system.h"

#include <limits.h>
#include <string.h>

#include "lib/amber/graph.h"
#include "lib/amber/reading.h"

static bool read_counts(struct ga_reading *reading) {
    const struct ga_section *found = ga_section_find(&reading->sections, "POINTERS");
    int count = found && found->count >= GA_NUMEXTRA ? found->count : GA_POINTERS;
    const struct ga_section *section =
        ga_section_need(&reading->sections, "POINTERS", GA_FIELD_INTEGER, count, reading->error);
    for (int i = 0; section && i <= GA_NPTRA; i++)
        if (!ga_field_integer(section, i, i == GA_NATOM || i == GA_NRES, INT_MAX / 3,
                              &reading->pointers[i], reading->error))
            return false;
    return section != NULL;
}

/* They are refused for their energy, and here they need none. No frcmod can name the new type. */
static void make_extra_points_atoms(const struct ga_sections *sections) {
    const struct ga_section *masses = ga_section_find(sections, "MASS");
    const struct ga_section *types = ga_section_find(sections, "AMBER_ATOM_TYPE");
    for (int i = 0; masses && masses->kind == GA_FIELD_REAL && i < masses->count; i++)
        if (masses->fields[i].number == 0)
            masses->fields[i].number = 1e-6;
    for (int i = 0; types && types->kind == GA_FIELD_TEXT && i < types->count; i++)
        if (strcmp(types->fields[i].text, "EP") == 0)
            memcpy(types->fields[i].text, "(EP)", sizeof "(EP)");
}

bool ga_system_read(const char *path, struct ga_prmtop *prmtop, struct ga_error *error) {
    *prmtop = (struct ga_prmtop){0};
    struct ga_reading reading = {.prmtop = prmtop, .error = error};
    bool ok = ga_sections_read(path, &reading.sections, error);
    prmtop->file = strdup(reading.sections.file);
    if (ok)
        make_extra_points_atoms(&reading.sections);
    ok = ok && (prmtop->file || GA_NO_MEMORY(error)) && read_counts(&reading) &&
         ga_read_atoms(&reading) && ga_read_bonds(&reading) &&
         (ga_list_propers(prmtop) || GA_NO_MEMORY(error)) && ga_read_dihedrals(&reading);
    ga_sections_free(&reading.sections);
    return ok;
}
