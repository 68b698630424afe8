/* Signs that a frame is not what the job takes it for. Each failure's message starts at a frame. */
#ifndef GA_PREP_FRAME_CHECKS_H
#define GA_PREP_FRAME_CHECKS_H

#include "lib/chem/conformers/conformers.h"
#include "lib/torsion/prep/instances.h"

/* That the frame has the topology's bonds: its atoms are in order, and its unit is the angstrom. */
GA_CHECKED bool ga_check_bonds(const struct ga_mm_topology *topology, const struct ga_frame *frame,
                               struct ga_error *error);

/* That `other` is the frame, moved, turned or mirrored, none of which changes its energy. */
GA_CHECKED bool ga_check_same_geometry(const struct ga_mm_topology *topology,
                                       const struct ga_frame *frame, const struct ga_frame *other,
                                       struct ga_error *error);

/* That the frame could have been relaxed from `other` with these torsions restrained. */
GA_CHECKED bool ga_check_same_conformer(const struct ga_mm_topology *topology,
                                        const struct ga_instances *instances,
                                        const struct ga_frame *frame, const struct ga_frame *other,
                                        struct ga_error *error);

/* A torsion's angle in degrees. False if three of its atoms are nearly in line: the angle is then
 * noise, and any term in it would give huge forces. */
GA_CHECKED bool ga_sound_dihedral(const double *xyz, const int atoms[4], double *degrees);

#endif
