#include "lib/chem/conformers/qm/psi4_script.h"

#include <stdio.h>
#include <string.h>

#include "lib/base/text.h"
#include "lib/chem/conformers/qm/job.h"

#define RULE "--------------------------------------------------------------------------"

static const char *const single_points[] = {"energy", "gradient", NULL};
static const char *const optimisations[] = {"optimize", "opt", NULL};
static const char *const frequencies[] = {"frequency", "frequencies", "freq", "hessian", NULL};
static const char *const unread_words[] = {"bsse_type", "properties", "prop", "irc", NULL};

static bool read_method(const char *arguments, struct ga_place place, struct ga_psi4_script *script,
                        struct ga_error *error) {
    arguments += strspn(arguments, GA_BLANKS);
    const char *end =
        *arguments && strchr("'\"", *arguments) ? strchr(arguments + 1, *arguments) : NULL;
    if (!end)
        return GA_FAIL_AT(error, place, "the method is not named in this call; " GA_QM_USE_LIST);
    char *method = script->method;
    snprintf(method, sizeof script->method, "%.*s", (int)(end - arguments - 1), arguments + 1);
    if (strchr(method, '[') || ga_find_text(method, "cbs") || ga_find_text(method, "d:") ||
        ga_find_text(method, "sapt") || ga_find_text(method, "td-") || ga_find_text(method, "eom-"))
        return GA_FAIL_AT(error, place, "the energy of '%s' is not read; " GA_QM_USE_LIST, method);
    method[strcspn(method, "/")] = '\0';
    return true;
}

static bool read_statement(char *line, struct ga_place place, struct ga_psi4_script *script,
                           struct ga_error *error) {
    line[strcspn(line, "#")] = '\0';
    const char *cursor = line;
    for (struct ga_field word;
         (word = ga_next_token(&cursor, GA_BLANKS "=.,:;+-*([{'\")]}")).length;) {
        const char *arguments = ga_text_after(cursor, "(");
        bool optimises = ga_field_is_one_of(word, optimisations);
        bool names_call = word.text == line || !strchr("'\"", word.text[-1]);
        if (ga_field_is_one_of(word, unread_words))
            return GA_FAIL_AT(error, place, "the energy of a job with %.*s is not read; %s",
                              word.length, word.text, GA_QM_USE_LIST);
        script->loops |=
            (ga_field_is(word, "for") && strstr(cursor, " in ")) || ga_starts_with(line, "while ");
        if (!arguments || !names_call)
            continue;
        script->has_frequencies |= ga_field_is_one_of(word, frequencies);
        if (!optimises && !ga_field_is_one_of(word, single_points))
            continue;
        script->optimisations += optimises;
        script->single_points += !optimises;
        script->ends_optimising = optimises;
        if (!read_method(arguments, place, script, error))
            return false;
    }
    return true;
}

/* Frequencies print energies at displaced geometries; only an optimisation's end rules them out. */
static bool has_evident_results(const struct ga_psi4_script *script) {
    if (script->has_frequencies && !script->ends_optimising)
        return false;
    return script->optimisations + script->single_points == 1 ||
           (script->optimisations == 1 && script->single_points == 1 && !script->ends_optimising &&
            !script->loops);
}

bool ga_read_psi4_script(struct ga_input *input, struct ga_psi4_script *script,
                         struct ga_error *error) {
    struct ga_place place = input->place;
    *script = (struct ga_psi4_script){0};
    for (int rules = 0; rules < 2;) {
        if (!ga_input_next(input, error))
            return false;
        if (!input->line)
            return true; /* the caller will find the job unfinished */
        const char *rule = strstr(input->line, RULE);
        rules += rule && !memchr(input->line, '#', (size_t)(rule - input->line));
        if (!read_statement(input->line, input->place, script, error))
            return false;
    }
    return has_evident_results(script) ||
           GA_FAIL_AT(error, place,
                      "cannot tell which energy is meant; the input should have one energy(), "
                      "gradient() or optimize(), or an optimize() and then an energy()");
}
