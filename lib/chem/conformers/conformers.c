#include "lib/chem/conformers/conformers.h"

#include <stdlib.h>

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
