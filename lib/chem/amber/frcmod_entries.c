#include "lib/chem/amber/frcmod_entries.h"

#include <math.h>
#include <string.h>

#include "lib/base/text.h"
#include "lib/chem/amber/prmtop.h"

enum { NO_FIT = -1 };

static bool is_wild(const struct ga_torsion_type *type, int atom) {
    return strcmp(type->atoms[atom], GA_WILDCARD) == 0;
}

/* How many atoms the pattern names, rather than leaves to the wildcard. */
static int closeness(const struct ga_torsion_type *pattern, const struct ga_torsion_type *type) {
    int named = 0;
    bool forwards = true;
    bool backwards = true;
    for (int i = 0; i < 4; i++) {
        if (is_wild(pattern, i))
            continue;
        named++;
        forwards = forwards && strcmp(pattern->atoms[i], type->atoms[i]) == 0;
        backwards = backwards && strcmp(pattern->atoms[i], type->atoms[3 - i]) == 0;
    }
    return forwards || backwards ? named : NO_FIT;
}

int ga_frcmod_next_fit(const struct ga_frcmod *frcmod, const struct ga_torsion_type *type,
                       int from) {
    int closest = NO_FIT;
    int found = -1;
    for (int i = 0; i < frcmod->count; i++) {
        int fit = closeness(&frcmod->lines[i].type, type);
        if (fit > closest) {
            closest = fit;
            found = -1;
        }
        if (fit == closest && fit != NO_FIT && found < 0 && i >= from)
            found = i;
    }
    return found;
}

bool ga_frcmod_check_sequel(const struct ga_frcmod *frcmod, int line, struct ga_error *error) {
    const struct ga_frcmod_line *own = &frcmod->lines[line];
    return own->periodicity >= 0 ||
           (line + 1 < frcmod->count && ga_torsion_types_alike(&own->type, &own[1].type)) ||
           GA_FAIL_AT(error, own->place,
                      "a negative periodicity promises another term of this type, but none "
                      "follows; restore it, or make this one positive");
}

int ga_frcmod_periodicity(const struct ga_frcmod_line *line) {
    double size = fabs(line->periodicity);
    return size <= (double)GA_HIGHEST_PERIODICITY && size == floor(size) ? (int)size : 0;
}

bool ga_frcmod_term(const struct ga_frcmod_line *line, double limit, struct ga_term *term,
                    struct ga_error *error) {
    if (line->divider <= 0)
        return GA_FAIL_AT(error, line->place, "the divider is %g; make it 1 or more",
                          line->divider);
    *term = (struct ga_term){line->height / line->divider, fmod(line->phase, 360)};
    return fabs(term->height) <= limit ||
           GA_FAIL_AT(error, line->place, "the amplitude is %g, not within +-%g", term->height,
                      limit);
}

static bool check_line(const struct ga_frcmod_line *line, struct ga_error *error) {
    const struct ga_torsion_type *type = &line->type;
    const char *misread = line->misread;
    if (is_wild(type, 0) != is_wild(type, 3) || is_wild(type, 1) || is_wild(type, 2))
        misread = "it knows wildcards only at both ends, as in X -CX-2C-X; name all four types";
    if (misread)
        return GA_FAIL_AT(error, line->place, "tleap would not read this as it is meant: %s",
                          misread);
    return fabs(line->periodicity) <= (double)GA_HIGHEST_PERIODICITY || line->height == 0 ||
           GA_FAIL_AT(error, line->place,
                      "the periodicity is %g, but gapipe handles only those up to %d",
                      fabs(line->periodicity), GA_HIGHEST_PERIODICITY);
}

/* tleap joins a type's entries, and keeps the first term of each periodicity. */
static bool add_line(struct ga_frcmod_entry *entry, struct ga_frcmod_line *line,
                     struct ga_error *error) {
    struct ga_term term;
    if (!check_line(line, error) || !ga_frcmod_term(line, GA_LARGEST_AMPLITUDE, &term, error))
        return false;
    if (!entry->first) {
        entry->first = line;
        entry->is_wildcard = is_wild(&line->type, 0);
        entry->scee = line->scee > 0 ? line->scee : GA_DEFAULT_SCEE;
        entry->scnb = line->scnb > 0 ? line->scnb : GA_DEFAULT_SCNB;
    }
    int n = ga_frcmod_periodicity(line);
    line->used = n == 0 || !entry->listed[n];
    if (n > 0 && line->used) {
        entry->listed[n] = true;
        entry->terms[n] = term;
        ga_series_add(&entry->series, n, term);
    }
    return true;
}

bool ga_frcmod_look_up(struct ga_frcmod *frcmod, const struct ga_torsion_type *type,
                       struct ga_frcmod_entry *entry, struct ga_error *error) {
    *entry = (struct ga_frcmod_entry){0};
    for (int i = -1; (i = ga_frcmod_next_fit(frcmod, type, i + 1)) >= 0;)
        if (!add_line(entry, &frcmod->lines[i], error) || !ga_frcmod_check_sequel(frcmod, i, error))
            return false;
    return true;
}

bool ga_frcmod_overlay(struct ga_frcmod *frcmod, const struct ga_torsion_model *model,
                       struct ga_base_entry *terms, const char *otherwise, struct ga_buffer *notes,
                       struct ga_error *error) {
    struct ga_name_list missing = {0};
    struct ga_name_list wild = {0};
    for (int i = 0; i < model->type_count; i++) {
        struct ga_frcmod_entry entry;
        if (!ga_frcmod_look_up(frcmod, &model->types[i], &entry, error))
            return false;
        char text[GA_TYPE_TEXT_SIZE];
        ga_torsion_type_text(&model->types[i], false, text);
        if (!entry.first || entry.is_wildcard)
            ga_name_list_add(entry.first ? &wild : &missing, text);
        if (entry.first)
            terms[i] =
                (struct ga_base_entry){entry.series, entry.scee == GA_DEFAULT_SCEE ? 0 : entry.scee,
                                       entry.scnb == GA_DEFAULT_SCNB ? 0 : entry.scnb};
    }
    if (missing.count == model->type_count)
        return GA_FAIL_IN(error, frcmod->file,
                          "it has no entry for any of the fitted types, such as %s",
                          missing.names[0]);
    ga_name_list_note(&missing, frcmod->file, otherwise, notes);
    ga_name_list_note(&wild, frcmod->file,
                      "taken from wildcard entries, which is right only if no other parameter "
                      "file has terms for them",
                      notes);
    return true;
}
