#include "lib/chem/conformers/conformers.h"

#include <math.h>
#include <stdlib.h>

#include "lib/chem/conformers/source.h"

struct ga_energies {
    struct ga_source source;
    enum ga_energy_unit unit;
    struct ga_energy energy;
};

struct ga_energies *ga_energies_open(struct ga_energy_files files, struct ga_atoms atoms,
                                     struct ga_error *error) {
    struct ga_energies *energies = malloc(sizeof *energies);
    if (!energies) {
        (void)GA_NO_MEMORY(error);
        return NULL;
    }
    *energies = (struct ga_energies){
        .source = {.atoms = atoms, .needed = GA_ENERGIES, .column = files.column},
        .unit = files.unit,
    };
    if (ga_source_open(&energies->source, files.files, error))
        return energies;
    ga_energies_close(energies);
    return NULL;
}

void ga_energies_close(struct ga_energies *energies) {
    if (energies)
        ga_source_close(&energies->source);
    free(energies);
}

static bool check_units(enum ga_energy_unit stated, const struct ga_frame *frame,
                        struct ga_error *error) {
    if (frame->unit == GA_UNIT_FOREIGN)
        return GA_FAIL_AT(error, frame->energy_place,
                          "the file names a unit that is not read; convert its energies to "
                          "hartree, kcal/mol, kJ/mol or eV");
    if (!stated && !frame->unit)
        return GA_FAIL_AT(error, frame->energy_place,
                          "this energy has no unit; set `unit` to hartree, kcal/mol, kJ/mol or eV");
    if (stated && frame->unit && stated != frame->unit)
        return GA_FAIL_AT(error, frame->energy_place,
                          "the file gives this energy in %s, but `unit` is %s; correct or remove "
                          "`unit`",
                          ga_energy_unit_name(frame->unit), ga_energy_unit_name(stated));
    return true;
}

bool ga_energies_next(struct ga_energies *energies, const struct ga_energy **energy,
                      struct ga_error *error) {
    const struct ga_frame *frame = NULL;
    *energy = NULL;
    if (!ga_source_next(&energies->source, &frame, error))
        return false;
    if (!frame)
        return true;
    if (!check_units(energies->unit, frame, error))
        return false;
    double value = frame->energy * ga_kcal_per_mol_in(frame->unit ? frame->unit : energies->unit);
    if (!isfinite(value))
        return GA_FAIL_AT(error, frame->energy_place, "this energy is too large");
    energies->energy = (struct ga_energy){value, frame->energy_place, frame->xyz ? frame : NULL};
    *energy = &energies->energy;
    return true;
}
