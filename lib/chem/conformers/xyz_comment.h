/* The comment line of an xyz frame, which no standard governs. */
#ifndef GA_CONFORMERS_XYZ_COMMENT_H
#define GA_CONFORMERS_XYZ_COMMENT_H

#include "lib/chem/conformers/conformers.h"

/* Fails if the comment shows that the atom lines are not an element, then x, y, z in angstroms. */
GA_CHECKED bool ga_check_xyz_comment(const char *comment, struct ga_place place,
                                     struct ga_error *error);

/* Sets the frame's energy: the number after `key` or, if that is NULL, the one evident energy. */
GA_CHECKED bool ga_read_xyz_energy(const char *comment, const char *key, struct ga_place place,
                                   struct ga_frame *frame, struct ga_error *error);

#endif
