/* One open file of frames or energies, and what a format provides to read it. */
#ifndef GA_CONFORMERS_SOURCE_H
#define GA_CONFORMERS_SOURCE_H

#include "lib/chem/conformers/fields.h"
#include "lib/chem/conformers/file_list.h"
#include "lib/io/input.h"

#define GA_ANGSTROMS_PER_BOHR 0.529177210903

struct ga_source;

enum ga_contents { GA_COORDINATES = 1, GA_ENERGIES = 2 };

struct ga_format {
    const char *name; /* with its article */
    int contents;
    size_t state_size;
    /* Optional: reads what comes before the first frame. */
    bool (*start)(struct ga_source *source, struct ga_error *error);
    /* Fills in the source's frame, or sets `ended`. */
    bool (*next)(struct ga_source *source, struct ga_error *error);
    /* Optional: releases what the state holds, even if `start` failed. */
    void (*finish)(void *state);
};

extern const struct ga_format ga_mdcrd_format, ga_rst7_format, ga_netcdf_format, ga_xyz_format,
    ga_pdb_format, ga_table_format, ga_orca_format, ga_gaussian_format, ga_psi4_format,
    ga_xtb_format;

/* Walks through a list of files. */
struct ga_source {
    struct ga_atoms atoms;
    int needed;         /* ga_contents that every frame must have */
    const char *column; /* of the energies, or NULL */
    struct ga_file_list files;
    int files_opened;

    const struct ga_format *format; /* NULL between files */
    void *state;                    /* the format's; starts zeroed */
    struct ga_input input;
    bool ended;

    struct ga_frame frame; /* its number is that of the frame being read */
    double *xyz;           /* room for the frame's arrays */
    int *elements;
};

/* Set the first three members beforehand, and close the source even if this fails. */
GA_CHECKED bool ga_source_open(struct ga_source *source, struct ga_patterns files,
                               struct ga_error *error);
void ga_source_close(struct ga_source *source);

/* `*frame` is NULL after the last file. */
GA_CHECKED bool ga_source_next(struct ga_source *source, const struct ga_frame **frame,
                               struct ga_error *error);

/* For the formats. */

/* Finds the format of a newly opened input, and reads some of it. NULL on failure. */
const struct ga_format *ga_detect_format(struct ga_input *input, struct ga_error *error);

/* Moves to the next line that is not blank, or sets `ended`. */
GA_CHECKED bool ga_source_skip_blanks(struct ga_source *source, struct ga_error *error);

/* The same, passing # comments and a spreadsheet's empty rows too. */
GA_CHECKED bool ga_source_next_row(struct ga_source *source, struct ga_error *error);

/* Moves to the next line, which the frame needs. */
GA_CHECKED bool ga_source_need_line(struct ga_source *source, struct ga_error *error);

/* The same, passing blank lines and comments. */
GA_CHECKED bool ga_source_need_row(struct ga_source *source, struct ga_error *error);

/* Fails if `number` ends the file without a line ending and has fewer than `decimals`. */
GA_CHECKED bool ga_source_check_whole(const struct ga_source *source, struct ga_field number,
                                      int decimals, struct ga_error *error);

/* Fails unless the field, from the current line, is the molecule's atom count. */
GA_CHECKED bool ga_read_atom_count(const struct ga_source *source, struct ga_field field,
                                   struct ga_error *error);
GA_CHECKED bool ga_check_atom_count(struct ga_atoms atoms, long count, struct ga_place place,
                                    struct ga_error *error);

/* Fails unless the molecule's atom, counted from 0, is of the element found under this label. */
GA_CHECKED bool ga_check_element(struct ga_atoms atoms, int atom, int element,
                                 struct ga_field label, struct ga_place place,
                                 struct ga_error *error);

#endif
