#include "lib/problems/torsion/frcmod_reader.h"

#include <stdio.h>
#include <stdlib.h>

#include "lib/base/numbers.h"
#include "lib/base/words.h"
#include "lib/problems/name_list.h"
#include "lib/problems/torsion/torsion.h"

/* One line of a DIHE section. */
struct term {
    struct ga_torsion_type type; /* only its atoms */
    struct ga_place place;
    double divider, height, phase;
    double periodicity; /* negative if the entry goes on in the next line */
    bool used;
};

struct frcmod {
    struct term *terms;
    int count;
    double limit;
};

/* What one entry gives a type, by periodicity. */
struct series {
    struct ga_place place;
    double amplitudes[GA_HIGHEST_PERIODICITY + 1];
};

static bool opens_section(const char *line) {
    static const char *const keywords[] = {"MASS", "BOND", "ANGL", "DIHE", "IMPR", "HBON",
                                           "NONB", "CMAP", "LJED", "IPOL", "END",  NULL};
    for (int i = 0; keywords[i]; i++)
        if (strncmp(line, keywords[i], strlen(keywords[i])) == 0)
            return true;
    return false;
}

bool ga_is_frcmod(const char *text) {
    for (; *text; text += strcspn(text, "\r\n")) {
        text += strspn(text, GA_BLANKS "\r\n");
        if (opens_section(text) && strncmp(text, "END", 3) != 0)
            return true;
    }
    return false;
}

static bool read_numbers(struct term *term, char *cursor, struct ga_error *error) {
    static const char *const names[] = {"divider", "height", "phase", "periodicity"};
    double *fields[] = {&term->divider, &term->height, &term->phase, &term->periodicity};
    for (int i = 0; i < 4; i++) {
        const char *word = ga_next_word(&cursor);
        if (!word || !ga_parse_real(word, fields[i]))
            return GA_FAIL_AT(error, term->place,
                              "expected the %s but found '%.40s'; the types are followed by a "
                              "divider, height, phase and periodicity%s",
                              names[i], word ? word : "", word ? ga_number_advice(word) : "");
    }
    return true;
}

/* A line that continues an entry may leave its types blank. */
static bool add_term(struct frcmod *frcmod, const struct ga_input *input, struct ga_error *error) {
    struct term *term = ga_array_push(&frcmod->terms, &frcmod->count, sizeof *term);
    if (!term)
        return GA_NO_MEMORY(error);
    term->place = input->place;
    size_t length = ga_torsion_type_parse(&term->type, input->line);
    if (length == 0) {
        if (frcmod->count == 1 || term[-1].periodicity >= 0 ||
            strspn(input->line, " ") < GA_TYPE_TEXT_SIZE - 1)
            return GA_FAIL_AT(error, term->place,
                              "expected four atom types, as in N -CX-2C-OH, but found '%.40s'; a "
                              "blank line ends the DIHE section",
                              input->line);
        term->type = term[-1].type;
    }
    return read_numbers(term, input->line + length, error);
}

static bool read_terms(struct frcmod *frcmod, struct ga_input *input, struct ga_error *error) {
    enum { ELSEWHERE, WITHIN, JUST_AFTER } state = ELSEWHERE;
    struct ga_torsion_type type;
    while (ga_input_next(input, error)) {
        if (!input->line)
            return frcmod->count > 0 ||
                   GA_FAIL_IN(error, input->place.file, "this frcmod has no terms under DIHE");
        const char *text = input->line + strspn(input->line, GA_BLANKS);
        if (opens_section(text))
            state = strncmp(text, "DIHE", 4) == 0 ? WITHIN : ELSEWHERE;
        else if (state == WITHIN && *text == '\0')
            state = JUST_AFTER;
        else if (state == JUST_AFTER && ga_torsion_type_parse(&type, text) > 0)
            return GA_FAIL_AT(error, input->place,
                              "a blank line above has ended the DIHE section, so AMBER would not "
                              "read this term; delete the blank line");
        else if (state == WITHIN && *text != '#' && !add_term(frcmod, input, error))
            return false;
    }
    return false;
}

/* How many atoms the pattern names, rather than leaves to the wildcard X; -1 if it does not fit. */
static int closeness(const struct ga_torsion_type *pattern, const struct ga_torsion_type *type) {
    int named = 0;
    bool forwards = true;
    bool backwards = true;
    for (int i = 0; i < 4; i++) {
        if (strcmp(pattern->atoms[i], "X") == 0)
            continue;
        named++;
        forwards = forwards && strcmp(pattern->atoms[i], type->atoms[i]) == 0;
        backwards = backwards && strcmp(pattern->atoms[i], type->atoms[3 - i]) == 0;
    }
    return forwards || backwards ? named : -1;
}

static bool signed_amplitude(const struct term *term, double limit, double *amplitude,
                             struct ga_error *error) {
    /* Files converted from radians say 180.00008. */
    static const double slack = 0.001;
    double phase = fabs(remainder(term->phase, 360));
    if (phase > slack && phase < 180 - slack && term->height != 0)
        return GA_FAIL_AT(error, term->place,
                          "the phase is %g, but only 0 and 180 are fitted; change or delete this "
                          "term",
                          term->phase);
    if (term->divider <= 0)
        return GA_FAIL_AT(error, term->place, "the divider is %g; make it 1 or more",
                          term->divider);
    *amplitude = (phase > 90 ? -term->height : term->height) / term->divider + 0.0;
    return fabs(*amplitude) <= limit ||
           GA_FAIL_AT(error, term->place, "the amplitude is %g, not within +-%g", *amplitude,
                      limit);
}

/* Reads the entry that starts at term `*at`, and leaves that at its last term. */
static bool read_entry(struct frcmod *frcmod, int *at, const struct ga_torsion_type *type,
                       struct series *series, struct ga_error *error) {
    *series = (struct series){.place = frcmod->terms[*at].place};
    bool seen[GA_HIGHEST_PERIODICITY + 1] = {false};
    for (;; ++*at) {
        struct term *term = &frcmod->terms[*at];
        double size = fabs(term->periodicity);
        int n = size <= (double)GA_HIGHEST_PERIODICITY && size == floor(size) ? (int)size : 0;
        if (type->genes[n] >= 0) {
            if (seen[n])
                return GA_FAIL_AT(error, term->place,
                                  "this type already has periodicity %d; list it once", n);
            if (!signed_amplitude(term, frcmod->limit, &series->amplitudes[n], error))
                return false;
            seen[n] = term->used = true;
        }
        if (term->periodicity >= 0)
            return true;
        if (*at + 1 == frcmod->count || !ga_torsion_types_alike(&term->type, &term[1].type))
            return GA_FAIL_AT(error, term->place,
                              "a negative periodicity promises another term of this type, but "
                              "none follows; restore it, or make this one positive");
    }
}

static bool same_series(const struct series *a, const struct series *b) {
    for (int n = 1; n <= GA_HIGHEST_PERIODICITY; n++)
        if (a->amplitudes[n] != b->amplitudes[n])
            return false;
    return true;
}

/* Takes the entry that fits most closely. Leaves series->place.line 0 if none fits. */
static bool find_series(struct frcmod *frcmod, const struct ga_torsion_type *type,
                        struct series *series, struct ga_error *error) {
    int closest = 0;
    for (int i = 0; i < frcmod->count; i++)
        closest = ga_max(closest, closeness(&frcmod->terms[i].type, type));
    *series = (struct series){0};
    for (int i = 0; i < frcmod->count; i++) {
        struct series entry;
        if (closeness(&frcmod->terms[i].type, type) != closest)
            continue;
        if (!read_entry(frcmod, &i, type, &entry, error))
            return false;
        if (series->place.line > 0 && !same_series(series, &entry))
            return GA_FAIL_AT(error, entry.place,
                              "this type has another entry on line %ld; delete one, or join them "
                              "by a negative periodicity on all but the last line",
                              series->place.line);
        *series = entry;
    }
    return true;
}

/* `sources` holds the line that gave each gene its value. */
static bool assign(const struct ga_problem *problem, const struct ga_torsion_type *type,
                   const struct series *series, double *amplitudes, long *sources,
                   struct ga_error *error) {
    for (int n = 1; n <= GA_HIGHEST_PERIODICITY; n++) {
        int gene = type->genes[n];
        if (gene < 0)
            continue;
        if (sources[gene] > 0 && amplitudes[gene] != series->amplitudes[n])
            return GA_FAIL_AT(error, series->place,
                              "this entry makes %s %.10g, but the type tied to it on line %ld "
                              "makes it %.10g; make them agree, or delete one",
                              problem->declared[gene].name.text, series->amplitudes[n],
                              sources[gene], amplitudes[gene]);
        amplitudes[gene] = series->amplitudes[n];
        sources[gene] = series->place.line;
    }
    return true;
}

static void note_unused(const struct frcmod *frcmod, const char *file, struct ga_buffer *notes) {
    struct ga_name_list unused = {0};
    for (int i = 0; i < frcmod->count; i++) {
        if (frcmod->terms[i].used)
            continue;
        char text[GA_TYPE_TEXT_SIZE];
        char name[GA_LISTED_NAME_SIZE];
        ga_torsion_type_text(&frcmod->terms[i].type, false, text);
        snprintf(name, sizeof name, "%s:%g", text, fabs(frcmod->terms[i].periodicity));
        ga_name_list_add(&unused, name);
    }
    ga_name_list_note(&unused, file, "ignored terms that give no gene here", notes);
}

bool ga_frcmod_read(const struct ga_problem *problem, struct ga_input *input, double *amplitudes,
                    struct ga_buffer *notes, struct ga_error *error) {
    const struct ga_torsion_model *model = ga_torsion_model_of(problem);
    struct frcmod frcmod = {.limit = problem->objective.gene_limit};
    long *sources = calloc((size_t)model->genes, sizeof *sources);
    bool ok = (sources || GA_NO_MEMORY(error)) && read_terms(&frcmod, input, error);
    for (int i = 0; ok && i < model->type_count; i++) {
        struct series series;
        ok = find_series(&frcmod, &model->types[i], &series, error) &&
             (series.place.line == 0 ||
              assign(problem, &model->types[i], &series, amplitudes, sources, error));
    }
    if (ok)
        note_unused(&frcmod, input->place.file, notes);
    free(sources);
    free(frcmod.terms);
    return ok;
}
