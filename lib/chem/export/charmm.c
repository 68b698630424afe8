/* CHARMM ignores case, and has other uses for * and +. Atom types are spelled as ParmEd spells them
 * when it converts an AMBER force field. */
#include <stdio.h>
#include <string.h>

#include "lib/base/text.h"
#include "lib/chem/export/formats.h"

/* Some readers replace only the periodicities that a later file lists, so these are all listed. */
enum { ALWAYS_LISTED = 6 };

static const char instructions[] =
    "* Torsions from gapipe, for a CHARMM-format force field with AMBER's atom types\n"
    "*\n"
    "\n"
    "! Load this after the force field:\n"
    "!   read param card flex append name " GA_CHARMM_FILE "\n"
    "! Terms of zero height switch the force field's own off. As in ParmEd's conversions,\n"
    "! C* is spelled CSTR, N+ is NP, and ca, with lower case, is CALTU.\n"
    "\n"
    "DIHEDRALS\n"
    "!                             k/(kcal/mol)  n  phase/degrees\n";

struct spelling {
    char text[7];
};

static struct spelling spell(const char *name) {
    char whole[16] = "";
    bool has_lower_case = false;
    for (; *name; name++) {
        char letter[] = {ga_to_upper(*name), '\0'};
        has_lower_case |= letter[0] != *name;
        if (*name == '+')
            letter[0] = 'P';
        const char *part = *name == '*' ? "STR" : letter;
        size_t used = strlen(whole);
        snprintf(whole + used, sizeof whole - used, "%s", part);
    }
    size_t used = strlen(whole);
    snprintf(whole + used, sizeof whole - used, "%s", has_lower_case ? "LTU" : "");
    struct spelling spelling = {""};
    memcpy(spelling.text, whole, sizeof spelling.text - 1);
    return spelling;
}

/* Fails if an atom type of this entry, or of an earlier one, is spelled like `name`. */
static bool check_distinct(const struct ga_frcmod_entry *entries, int index, const char *name,
                           struct ga_error *error) {
    struct spelling own = spell(name);
    for (int i = 0; i < 4 * (index + 1); i++) {
        const char *other = entries[i / 4].first->type.atoms[i % 4];
        if (strcmp(other, name) != 0 && strcmp(spell(other).text, own.text) == 0)
            return GA_FAIL_AT(error, entries[index].first->place,
                              "the atom types %s and %s would both be %s in CHARMM; rename one in "
                              "a copy of the frcmod, and export that",
                              other, name, own.text);
    }
    return true;
}

bool ga_print_charmm(const struct ga_frcmod_entry *entries, int count, struct ga_buffer *out,
                     struct ga_error *error) {
    ga_buffer_print(out, "%s", instructions);
    for (int index = 0; index < count; index++) {
        const struct ga_frcmod_entry *entry = &entries[index];
        if (!ga_check_spelling(entry, "!@?%#\"", "CHARMM", error))
            return false;
        struct spelling atoms[4];
        for (int i = 0; i < 4; i++) {
            if (!check_distinct(entries, index, entry->first->type.atoms[i], error))
                return false;
            atoms[i] = spell(entry->first->type.atoms[i]);
        }
        for (int n = 1; n <= GA_HIGHEST_PERIODICITY; n++)
            if (entry->listed[n] || n <= ALWAYS_LISTED)
                ga_buffer_print(out, "%-6s %-6s %-6s %-6s %14.9f %2d %14.6f\n", atoms[0].text,
                                atoms[1].text, atoms[2].text, atoms[3].text, entry->terms[n].height,
                                n, entry->terms[n].phase);
    }
    ga_buffer_print(out, "\nEND\n");
    return true;
}
