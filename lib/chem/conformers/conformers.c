/* Streams of frames, of energies, and of the two in pairs. */
#include "lib/chem/conformers/conformers.h"

#include <math.h>
#include <stdlib.h>

#include "lib/chem/conformers/internal.h"

/* --- Frames */

struct ga_frames {
    struct ga_source source;
};

struct ga_frames *ga_frames_open(struct ga_patterns files, struct ga_atoms atoms,
                                 struct ga_error *error) {
    struct ga_frames *frames = malloc(sizeof *frames);
    if (!frames) {
        (void)GA_NO_MEMORY(error);
        return NULL;
    }
    frames->source = (struct ga_source){.atoms = atoms, .needed = GA_COORDINATES};
    if (ga_source_open(&frames->source, files, error))
        return frames;
    ga_frames_close(frames);
    return NULL;
}

void ga_frames_close(struct ga_frames *frames) {
    if (frames)
        ga_source_close(&frames->source);
    free(frames);
}

bool ga_frames_next(struct ga_frames *frames, const struct ga_frame **frame,
                    struct ga_error *error) {
    return ga_source_next(&frames->source, frame, error);
}

/* --- Energies */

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

/* --- Conformers */

struct ga_conformers {
    struct ga_frames *frames; /* NULL if the energies' files give the geometries */
    struct ga_energies *energies;
    long count;
};

struct ga_conformers *ga_conformers_open(struct ga_patterns coordinates,
                                         struct ga_energy_files energies, struct ga_atoms atoms,
                                         struct ga_error *error) {
    struct ga_conformers *conformers = calloc(1, sizeof *conformers);
    if (!conformers) {
        (void)GA_NO_MEMORY(error);
        return NULL;
    }
    bool apart = coordinates.count > 0 && energies.files.count > 0;
    if (energies.files.count == 0)
        energies.files = coordinates;
    if (apart)
        conformers->frames = ga_frames_open(coordinates, atoms, error);
    if (!apart || conformers->frames)
        conformers->energies = ga_energies_open(energies, atoms, error);
    if (conformers->energies)
        return conformers;
    ga_conformers_close(conformers);
    return NULL;
}

void ga_conformers_close(struct ga_conformers *conformers) {
    if (!conformers)
        return;
    ga_frames_close(conformers->frames);
    ga_energies_close(conformers->energies);
    free(conformers);
}

/* Reads to the end of whichever stream is left, to give its total. */
static bool fail_on_surplus(struct ga_conformers *conformers, struct ga_conformer rest,
                            struct ga_error *error) {
    struct ga_error mismatch;
    if (rest.frame) {
        ga_error_at_frame(&mismatch, rest.frame);
        ga_error_add(&mismatch, "this frame has no energy");
    } else {
        ga_error_set(&mismatch, rest.energy->place, "this energy has no frame");
    }
    long frames = conformers->count;
    long energies = conformers->count;
    for (; rest.frame; frames++)
        if (!ga_frames_next(conformers->frames, &rest.frame, error))
            return false;
    for (; rest.energy; energies++)
        if (!ga_energies_next(conformers->energies, &rest.energy, error))
            return false;
    return GA_FAIL(error, "%s: there are %ld frames but %ld energies", mismatch.message, frames,
                   energies);
}

bool ga_conformers_next(struct ga_conformers *conformers, struct ga_conformer *conformer,
                        struct ga_error *error) {
    *conformer = (struct ga_conformer){0};
    if (conformers->frames && !ga_frames_next(conformers->frames, &conformer->frame, error))
        return false;
    if (!ga_energies_next(conformers->energies, &conformer->energy, error))
        return false;
    if (!conformers->frames && conformer->energy) {
        conformer->frame = conformer->energy->geometry;
        if (!conformer->frame)
            return GA_FAIL_AT(error, conformer->energy->place,
                              "the file gives no geometry for this energy; give `coordinates` and "
                              "`energies` separately");
    }
    if (!conformer->frame != !conformer->energy)
        return fail_on_surplus(conformers, *conformer, error);
    conformers->count++;
    return true;
}
