/* What the readers of coordinates and energies take and give. */
#ifndef GA_CONFORMERS_FRAME_H
#define GA_CONFORMERS_FRAME_H

#include "lib/chem/conformers/units.h"

/* File names and glob patterns. Each pattern's matches come in natural order: 2 before 10. */
struct ga_patterns {
    const char *const *items;
    int count;
    const char *beside; /* relative names start from this file's directory; may be NULL */
};

/* The molecule that every frame must hold. */
struct ga_atoms {
    int count;
    const int *elements; /* atomic numbers; NULL, or a number below 1, matches anything */
};

/* File names in places last until the reader is closed, and the arrays until its next frame. */
struct ga_frame {
    struct ga_place place; /* where the geometry starts; the line is 0 in NetCDF */
    long number;           /* within its file, from 1 */
    const double *xyz;     /* x, y and z of each atom, in angstroms; NULL beside a bare energy */
    const int *elements;   /* NULL where the format has none; 0 for an atom that lacks one */

    bool has_energy;
    double energy; /* as the file has it */
    enum ga_energy_unit unit;
    struct ga_place energy_place;
};

/* Starts a message with the frame's file and its line or, in NetCDF, its number. Continue it with
 * ga_error_add. */
void ga_error_at_frame(struct ga_error *error, const struct ga_frame *frame);

#endif
