#include "lib/chem/conformers/xyz_comment.h"

#include <stdio.h>
#include <string.h>

#include "lib/base/text.h"
#include "lib/chem/conformers/fields.h"

/* No comma: it would leave -37 of -37,5. */
#define SEPARATORS GA_BLANKS "=:;\"'()[]|"

static const char *const energy_keys[] = {"E", "energy", "etot", "total_energy", NULL};

/* Before "energy", these make it something other than the potential energy. */
static const char *const qualifiers[] = {"free", "gibbs",   "kinetic",   "zero-point",
                                         "bias", "binding", "restraint", NULL};

bool ga_check_xyz_comment(const char *comment, struct ga_place place, struct ga_error *error) {
    static const char *const bohr[] = {"bohr", "bohrs", NULL};
    const char *columns = ga_find_text(comment, "Properties=");
    if (columns && !ga_find_text(columns, "=species:S:1:pos:R:3") &&
        !ga_find_text(columns, "=\"species:S:1:pos:R:3"))
        return GA_FAIL_AT(error, place, "Properties must start with species:S:1:pos:R:3");
    for (struct ga_field word; (word = ga_next_token(&comment, SEPARATORS ",")).length > 0;)
        if (ga_field_is_one_of(word, bohr))
            return GA_FAIL_AT(error, place, "the comment says bohr; xyz files are in angstroms");
    return true;
}

static enum ga_energy_unit unit_of_token(struct ga_field token) {
    char label[32];
    snprintf(label, sizeof label, "%.*s", token.length, token.text);
    return ga_unit_in_label(label);
}

/* Reads "-37.0", "-37.0 Eh" or "(Eh) -37.0". */
static bool read_quantity(const char *text, struct ga_frame *frame) {
    struct ga_field number = ga_next_token(&text, SEPARATORS);
    enum ga_energy_unit unit = unit_of_token(number);
    if (unit)
        number = ga_next_token(&text, SEPARATORS);
    while (number.length > 0 && number.text[number.length - 1] == ',')
        number.length--;
    double value = 0;
    if (!ga_parse_field(number, &value))
        return false;
    frame->energy = value;
    frame->unit = unit ? unit : unit_of_token(ga_next_token(&text, SEPARATORS));
    return true;
}

/* CREST follows the energy with a weight or a name, and a "!". A whole number is an index. */
static bool read_bare_energy(const char *comment, struct ga_frame *frame) {
    const char *rest = comment;
    if (ga_count_decimals(ga_next_field(&rest)) == 0 || !read_quantity(comment, frame))
        return false;
    return ga_count_words(rest) == (frame->unit != GA_UNIT_UNSTATED) || strchr(rest, '!');
}

/* ASE writes free_energy beside every energy. */
static bool might_name_energy(struct ga_field word) {
    const char *inside = ga_find_text(word.text, "energy");
    return ga_field_is_one_of(word, energy_keys) ||
           (inside && inside < word.text + word.length && !ga_field_is(word, "free_energy"));
}

/* Returns how many numbers might be the energy, and reads the last. */
static int read_keyed_energies(const char *comment, const char *key, struct ga_frame *frame,
                               bool *evident) {
    int count = 0;
    struct ga_field previous = {"", 0};
    for (struct ga_field word; (word = ga_next_token(&comment, SEPARATORS)).length > 0;
         previous = word) {
        if (!(key ? ga_field_is(word, key) : might_name_energy(word)) ||
            !read_quantity(comment, frame))
            continue;
        count++;
        frame->unit = frame->unit ? frame->unit : unit_of_token(word);
        *evident = key || (ga_field_is_one_of(word, energy_keys) &&
                           !ga_field_is_one_of(previous, qualifiers));
    }
    return count;
}

/* xtb, ORCA, torsiondrive and geomeTRIC name no unit, but always write hartrees. */
static bool is_from_hartree_program(const char *comment) {
    return strstr(comment, " xtb: ") || strstr(comment, "Coordinates from ORCA-job") ||
           ((ga_starts_with(comment, "Dihedral (") || strstr(comment, "Iteration ")) &&
            strstr(comment, " Energy "));
}

bool ga_read_xyz_energy(const char *comment, const char *key, struct ga_place place,
                        struct ga_frame *frame, struct ga_error *error) {
    bool evident = !key && read_bare_energy(comment, frame);
    int count = evident ? 1 : read_keyed_energies(comment, key, frame, &evident);
    if (key && count != 1)
        return GA_FAIL_AT(error, place, "expected one number after '%s' in the comment '%.80s'",
                          key, comment);
    if (count == 0)
        return GA_FAIL_AT(error, place,
                          "found no energy in the comment '%.80s'; set `column` to the word before "
                          "it, or give `energies` another file",
                          comment);
    if (count > 1 || !evident)
        return GA_FAIL_AT(error, place,
                          "cannot tell which number is the energy in the comment '%.80s'; set "
                          "`column` to the word before it",
                          comment);
    if (!frame->unit && !key && is_from_hartree_program(comment))
        frame->unit = GA_UNIT_HARTREE;
    frame->has_energy = true;
    frame->energy_place = place;
    return true;
}
