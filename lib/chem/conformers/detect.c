/* Tells the formats apart by their first lines. */
#include <string.h>

#include "lib/base/text.h"
#include "lib/chem/conformers/source.h"
#include "lib/io/input.h"

/* A batch script may print a good deal before a program's banner. */
enum { BANNER_LINES = 500 };

static const struct {
    const char *text;
    const struct ga_format *format;
} banners[] = {
    {"* O   R   C   A *", &ga_orca_format},
    {"Entering Gaussian System", &ga_gaussian_format},
    {"Entering Link 1 = ", &ga_gaussian_format},
    {"This is part of the Gaussian(R)", &ga_gaussian_format},
    {": An Open-Source Ab Initio Electronic Structure Package", &ga_psi4_format},
    {"|                           x T B                           |", &ga_xtb_format},
};

/* Whether the line is at least `fields` fixed-width numbers, each with its point fifth. */
static bool is_fixed_row(const char *line, int fields, int width) {
    int length = ga_trimmed_length(line);
    if (length < fields * width)
        return false;
    for (int start = 0; start < fields * width; start += width)
        if (!strchr(".*", line[start + 4]) && !memchr(line + start, 'N', (size_t)width))
            return false;
    return strspn(line, " -.*Na" GA_DIGITS) >= (size_t)length;
}

static bool starts_with_count(const char *line) {
    struct ga_field first = ga_next_field(&line);
    return first.length > 0 && strspn(first.text, GA_DIGITS) == (size_t)first.length;
}

static bool is_pdb_atom(const char *line) {
    return (strncmp(line, "ATOM ", 5) == 0 || strncmp(line, "HETATM", 6) == 0) &&
           strlen(line) >= 54;
}

struct clues {
    long count_line; /* the first line that is no title, if it is a lone whole number */
    int texts;       /* lines so far that are neither blank nor comments */
    bool past_titles;
    bool rst7_count;   /* the line above, not the first, starts with a whole number */
    bool only_records; /* every line so far could be a PDB record */
};

static const struct ga_format *format_of_line(const char *line, long number,
                                              const struct clues *clues) {
    if (number > 1 && clues->texts <= 2 && is_fixed_row(line, 6, 8))
        return &ga_mdcrd_format;
    if (clues->texts <= 2 && clues->rst7_count && is_fixed_row(line, 3, 12))
        return &ga_rst7_format;
    if (is_pdb_atom(line))
        return &ga_pdb_format;
    for (size_t i = 0; i < sizeof banners / sizeof *banners; i++)
        if (strstr(line, banners[i].text))
            return banners[i].format;
    return NULL;
}

/* Alters the line. Returns whether it shows the file to be xyz. */
static bool gather_clues(struct ga_input *input, struct clues *clues) {
    const char *line = input->line;
    long number = input->place.line;
    clues->only_records &= *line >= 'A' && *line <= 'Z';
    if (ga_is_empty_row(line) || ga_is_comment(line))
        return false;
    clues->texts++;
    clues->rst7_count = number > 1 && starts_with_count(line);
    bool is_first = !clues->past_titles && !ga_is_title(line);
    bool is_atom = clues->count_line && number >= clues->count_line + 2;
    clues->past_titles |= is_first;
    if (!is_first && !is_atom)
        return false;
    ga_strip_comment(input->line, GA_BLANKS);
    (void)ga_row_to_words(input);
    int words = ga_count_words(line);
    clues->count_line = is_first && words == 1 && starts_with_count(line) ? number : 0;
    return is_atom && words >= 4;
}

static bool is_netcdf(struct ga_input *input) {
    const char *magic = ga_input_peek(input);
    return strncmp(magic, "\x89HDF", 4) == 0 ||
           (strncmp(magic, "CDF", 3) == 0 && magic[3] >= 1 && magic[3] <= 5);
}

const struct ga_format *ga_detect_format(struct ga_input *input, struct ga_error *error) {
    if (is_netcdf(input))
        return &ga_netcdf_format;
    struct clues clues = {.only_records = true};
    while (input->place.line < BANNER_LINES || clues.only_records) {
        if (!ga_input_next(input, error))
            return NULL;
        if (!input->line)
            break;
        const struct ga_format *format = format_of_line(input->line, input->place.line, &clues);
        if (format)
            return format;
        if (gather_clues(input, &clues))
            return &ga_xyz_format;
    }
    if (clues.texts > 0)
        return &ga_table_format;
    (void)GA_FAIL_IN(error, input->place.file, "the file is empty");
    return NULL;
}
