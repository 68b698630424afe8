#include "lib/torsion/prep/survey.h"

#include <stdlib.h>

#include "kernels/ops/op.h"
#include "lib/chem/conformers/conformers.h"
#include "lib/torsion/prep/frame_checks.h"

static double end_masses(const struct ga_mm_topology *topology,
                         const struct ga_mm_dihedral *proper) {
    return topology->atoms[proper->atoms[0]].mass + topology->atoms[proper->atoms[3]].mass;
}

bool ga_survey_begin(struct ga_survey *survey, const struct ga_molecule *molecule,
                     struct ga_error *error) {
    const struct ga_mm_topology *topology = &molecule->topology;
    *survey = (struct ga_survey){.molecule = molecule};
    for (int bond = 0; bond < topology->bond_count; bond++) {
        int count = 0;
        int first = ga_propers_about(topology, bond, &count);
        if (!topology->bonds[bond].rotatable || count == 0)
            continue;
        const struct ga_mm_dihedral *propers = topology->propers + first;
        struct ga_rotor *rotor =
            ga_array_push(&survey->rotors, &survey->rotor_count, sizeof *rotor);
        if (!rotor)
            return GA_NO_MEMORY(error);
        *rotor = (struct ga_rotor){&topology->bonds[bond], count, propers, .leader = propers};
        for (int i = 1; i < count; i++)
            if (end_masses(topology, &propers[i]) > end_masses(topology, rotor->leader))
                rotor->leader = &propers[i];
    }
    return true;
}

void ga_survey_free(struct ga_survey *survey) {
    free(survey->rotors);
    *survey = (struct ga_survey){0};
}

bool ga_survey_add_frame(struct ga_survey *survey, const struct ga_frame *frame,
                         struct ga_error *error) {
    if (!ga_check_bonds(&survey->molecule->topology, frame, error))
        return false;
    survey->frames++;
    for (int r = 0; r < survey->rotor_count; r++) {
        struct ga_rotor *rotor = &survey->rotors[r];
        for (int i = 0; i < rotor->proper_count; i++) {
            double degrees = 0;
            if (!ga_sound_dihedral(frame->xyz, rotor->propers[i].atoms, &degrees))
                rotor->linear = true;
            else if (&rotor->propers[i] == rotor->leader)
                rotor->sampled[(int)rint(degrees + 180) % 360] = true;
        }
    }
    return true;
}

bool ga_survey_add_files(struct ga_survey *survey, struct ga_patterns files,
                         struct ga_error *error) {
    struct ga_frames *frames = ga_frames_open(files, ga_atoms_of(survey->molecule), error);
    const struct ga_frame *frame = NULL;
    bool ok = frames && ga_frames_next(frames, &frame, error);
    while (ok && frame)
        ok = ga_survey_add_frame(survey, frame, error) && ga_frames_next(frames, &frame, error);
    ga_frames_close(frames);
    return ok;
}

int ga_sampled_span(const struct ga_rotor *rotor) {
    int widest = 0;
    for (int i = 0, gap = 0; i < 2 * 360; i++) {
        gap = rotor->sampled[i % 360] ? 0 : gap + 1;
        widest = ga_max(widest, gap);
    }
    return ga_max(0, 359 - widest);
}

int ga_count_alike(const struct ga_mm_topology *topology, const struct ga_mm_dihedral *dihedral,
                   const struct ga_mm_dihedral *dihedrals, int count) {
    const char *types[4];
    for (int k = 0; k < 4; k++)
        types[k] = topology->atoms[dihedral->atoms[k]].type;
    int first = (int)(dihedrals - topology->propers);
    int alike = 0;
    for (int i = ga_next_of_type(topology, types, first); i >= 0 && i < first + count;
         i = ga_next_of_type(topology, types, i + 1))
        alike++;
    return alike;
}
