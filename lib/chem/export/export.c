#include "lib/chem/export/export.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/text.h"
#include "lib/chem/amber/prmtop.h"
#include "lib/chem/export/formats.h"

const char *const ga_export_formats[] = {"gromacs", "openmm", "charmm", NULL};

static const struct {
    const char *file_name;
    bool (*print)(const struct ga_frcmod_entry *entries, int count, struct ga_buffer *out,
                  struct ga_error *error);
} formats[] = {
    {GA_GROMACS_FILE, ga_print_gromacs},
    {GA_OPENMM_FILE, ga_print_openmm},
    {GA_CHARMM_FILE, ga_print_charmm},
};

const char *ga_export_file_name(int format) {
    return formats[format].file_name;
}

bool ga_check_spelling(const struct ga_frcmod_entry *entry, const char *reserved,
                       const char *program, struct ga_error *error) {
    for (int i = 0; i < 4; i++) {
        const char *name = entry->first->type.atoms[i];
        const char *found = strpbrk(name, reserved);
        if (found)
            return GA_FAIL_AT(error, entry->first->place,
                              "%s gives the %c in the atom type %s another meaning; rename the "
                              "type in a copy of the frcmod, and export that",
                              program, *found, name);
    }
    return true;
}

/* An entry of constants alone must still switch the force field's terms off. */
static void list_some_term(struct ga_frcmod_entry *entry) {
    for (int n = 1; n <= GA_HIGHEST_PERIODICITY; n++)
        if (entry->listed[n])
            return;
    entry->listed[1] = true;
}

/* `entries` has room for one per line. */
static bool collect(struct ga_frcmod *frcmod, struct ga_frcmod_entry *entries, int *count,
                    struct ga_error *error) {
    for (int i = 0; i < frcmod->count; i++) {
        struct ga_frcmod_entry *entry = &entries[*count];
        if (!ga_frcmod_look_up(frcmod, &frcmod->lines[i].type, entry, error))
            return false;
        list_some_term(entry);
        *count += entry->first == &frcmod->lines[i];
    }
    return true;
}

static void note_losses(const struct ga_frcmod *frcmod, const struct ga_frcmod_entry *entries,
                        int count, struct ga_buffer *notes) {
    struct ga_name_list scaled = {0};
    struct ga_name_list wild = {0};
    for (const struct ga_frcmod_entry *entry = entries; entry < entries + count; entry++) {
        char text[GA_TYPE_TEXT_SIZE];
        ga_torsion_type_text(&entry->first->type, false, text);
        if (entry->scee != GA_DEFAULT_SCEE || entry->scnb != GA_DEFAULT_SCNB)
            ga_name_list_add(&scaled, text);
        if (entry->is_wildcard)
            ga_name_list_add(&wild, text);
    }
    ga_name_list_note(&scaled, frcmod->file,
                      "the export has no 1-4 scaling, so the force field must hold the SCEE and "
                      "SCNB of",
                      notes);
    ga_name_list_note(&wild, frcmod->file,
                      "in the export, wildcard entries replace all old terms, where tleap keeps "
                      "those of other periodicities",
                      notes);
    ga_frcmod_note_unused(frcmod, "left out, as by tleap, being repeated", notes);
    if (frcmod->has_other_parameters)
        ga_buffer_print(notes, "%s: only its proper torsions are exported\n", frcmod->file);
}

bool ga_export(struct ga_frcmod *frcmod, int format, struct ga_buffer *out, struct ga_buffer *notes,
               struct ga_error *error) {
    struct ga_frcmod_entry *entries = calloc((size_t)frcmod->count, sizeof *entries);
    int count = 0;
    bool ok = (entries || GA_NO_MEMORY(error)) && collect(frcmod, entries, &count, error) &&
              formats[format].print(entries, count, out, error);
    if (ok)
        note_losses(frcmod, entries, count, notes);
    free(entries);
    return ok;
}
