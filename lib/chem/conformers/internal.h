/* What a format provides to read a file of frames or energies, and what it may use. */
#ifndef GA_CHEM_CONFORMERS_INTERNAL_H
#define GA_CHEM_CONFORMERS_INTERNAL_H

#include <math.h>

#include "lib/chem/conformers/conformers.h"
#include "lib/io/input.h"

#define GA_ANGSTROMS_PER_BOHR 0.529177210903 /* CODATA 2018 */

static inline double ga_point_distance(const double a[3], const double b[3]) {
    double x = a[0] - b[0];
    double y = a[1] - b[1];
    double z = a[2] - b[2];
    return sqrt(x * x + y * y + z * z);
}

/* --- Formats, and the files that they read */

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
    char **paths;
    int path_count, files_opened;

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

/* --- Fields: numbers and words in a line, which stays unaltered */

#define GA_DIGITS "0123456789"

/* Part of a line. */
struct ga_field {
    const char *text;
    int length;
};

/* The next word between blanks, of length 0 at the end. Moves the cursor on. */
struct ga_field ga_next_field(const char **cursor);

/* The same, with any of `separators` between words. */
struct ga_field ga_next_token(const char **cursor, const char *separators);

/* Ignores case. */
bool ga_field_is(struct ga_field field, const char *word);
bool ga_field_is_one_of(struct ga_field field, const char *const *words);

/* As ga_parse_real, but for blanks around the number. */
GA_CHECKED bool ga_parse_field(struct ga_field field, double *value);

/* The same, with a message that says what was expected: "a coordinate". */
GA_CHECKED bool ga_read_field(struct ga_field field, const char *expected, struct ga_place place,
                              double *value, struct ga_error *error);

/* The digits after the point. */
int ga_count_decimals(struct ga_field field);

/* The length of the line, less any blanks at its end. */
int ga_trimmed_length(const char *line);

/* These two skip the blanks that start the line. */
bool ga_starts_with(const char *line, const char *start);
const char *ga_text_after(const char *line, const char *start);

/* --- Elements and units */

/* Takes Cl, CL, Cl2 or 17. 0 for anything else, ghost atoms (H:, @H, Gh(H)) included. */
int ga_element_of_label(struct ga_field label);

/* As ga_parse_energy_unit, but unstated if the text is no unit. */
enum ga_energy_unit ga_unit_spelt(const char *text);

/* The unit that a label such as "E (kJ/mol)" or "energy_ev" names, if it names exactly one. */
enum ga_energy_unit ga_unit_in_label(const char *label);

/* --- Lines and checks of a frame */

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
