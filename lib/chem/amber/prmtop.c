#include "lib/chem/amber/prmtop.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "lib/chem/amber/reading.h"
#include "lib/chem/mm/graph.h"

/* NUMEXTRA and what follows it came with later versions of the format. */
static bool read_pointers(struct ga_reading *reading) {
    const struct ga_section *found = ga_section_find(&reading->sections, "POINTERS");
    int count = found && found->count >= GA_NUMEXTRA ? found->count : GA_POINTERS;
    const struct ga_section *section =
        ga_section_need(&reading->sections, "POINTERS", GA_FIELD_INTEGER, count, reading->error);
    if (!section)
        return false;
    for (int i = 0; i < count && i < GA_POINTERS; i++) {
        int least = i == GA_NATOM || i == GA_NTYPES || i == GA_NRES;
        if (!ga_field_integer(section, i, least, INT_MAX / 3, &reading->pointers[i],
                              reading->error))
            return false;
    }
    if (reading->for_energy && reading->pointers[GA_NUMEXTRA] > 0)
        return GA_FAIL_AT(reading->error, ga_field_place(section, GA_NUMEXTRA), GA_NOT_IMPLEMENTED,
                          "extra points (lone pairs or virtual sites)");
    reading->prmtop->has_box = reading->pointers[GA_IFBOX] > 0;
    return true;
}

/* The energy needs none of these sections, but CMAP's come after them: a file that was cut short
 * here would otherwise pass for one without CMAP. */
static bool check_last_sections(struct ga_reading *reading) {
    const struct ga_section *section = NULL;
    if (!ga_reading_section(reading, "IROTAT", GA_FIELD_INTEGER, GA_NATOM, &section))
        return false;
    return !ga_section_find(&reading->sections, "RADII") ||
           (ga_reading_section(reading, "RADII", GA_FIELD_REAL, GA_NATOM, &section) &&
            ga_reading_section(reading, "SCREEN", GA_FIELD_REAL, GA_NATOM, &section));
}

/* A box round one molecule is a leftover, as from stripping the solvent. With more, the frames
 * would be wrapped, and their energy in vacuum would mean nothing. */
static bool survey_bonds(struct ga_prmtop *prmtop, struct ga_error *error) {
    int molecules = 0;
    if (!ga_mark_rotatable_bonds(prmtop, &molecules))
        return GA_NO_MEMORY(error);
    if (prmtop->has_box && molecules > 1)
        return GA_FAIL_IN(error, prmtop->file,
                          "this is a periodic box of %d molecules, but energies are computed in "
                          "vacuum; give the topology of just the atoms in the QM calculations, "
                          "saved without a box",
                          molecules);
    return ga_list_propers(prmtop) || GA_NO_MEMORY(error);
}

static bool read_file(const char *path, struct ga_reading *reading) {
    struct ga_prmtop *prmtop = reading->prmtop;
    *prmtop = (struct ga_prmtop){0};
    bool ok = ga_sections_read(path, &reading->sections, reading->error);
    prmtop->file = strdup(reading->sections.file);
    return ok && (prmtop->file || GA_NO_MEMORY(reading->error)) && read_pointers(reading) &&
           ga_read_atoms(reading);
}

bool ga_prmtop_read(const char *path, struct ga_prmtop *prmtop, struct ga_error *error) {
    struct ga_reading reading = {.for_energy = true, .prmtop = prmtop, .error = error};
    bool ok = read_file(path, &reading) && ga_read_nonbonded(&reading) && ga_read_bonds(&reading) &&
              survey_bonds(prmtop, error) && ga_read_angles(&reading) &&
              ga_read_dihedrals(&reading) && check_last_sections(&reading) &&
              ga_read_cmaps(&reading);
    ga_sections_free(&reading.sections);
    return ok;
}

bool ga_prmtop_read_torsions(const char *path, struct ga_prmtop *prmtop, struct ga_error *error) {
    struct ga_reading reading = {.prmtop = prmtop, .error = error};
    bool ok = read_file(path, &reading) && ga_read_bonds(&reading) &&
              (ga_list_propers(prmtop) || GA_NO_MEMORY(error)) && ga_read_dihedrals(&reading);
    ga_sections_free(&reading.sections);
    return ok;
}

void ga_prmtop_free(struct ga_prmtop *prmtop) {
    for (int i = 0; i < prmtop->grid_count; i++)
        free(prmtop->grids[i].nodes);
    free(prmtop->file);
    free(prmtop->atoms);
    free(prmtop->bonds);
    free(prmtop->angles);
    free(prmtop->propers);
    free(prmtop->impropers);
    free(prmtop->cmaps);
    free(prmtop->grids);
    free(prmtop->vdw);
    free(prmtop->terms);
    free(prmtop->exclusions);
    *prmtop = (struct ga_prmtop){0};
}
