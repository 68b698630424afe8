#include "lib/engine/job/job.h"

#include "lib/base/text.h"
#include "lib/engine/problem/problem.h"

static bool fail_on_algorithm(const struct ga_settings *settings, struct ga_place place,
                              struct ga_error *error) {
    const struct ga_algorithm *const *allowed = ga_problem_kind_of(settings)->algorithms;
    ga_error_set(error, place, "algorithm %s does not suit problem %s; %s",
                 ga_algorithm_names[settings->algorithm], ga_problem_names[settings->problem],
                 allowed[0] ? "use " : "it takes none, so remove the key");
    for (int i = 0; allowed[i]; i++)
        ga_error_add(error, "%s%s", i > 0 ? " or " : "", allowed[i]->name);
    return false;
}

bool ga_read_pairing(struct ga_settings *settings, const struct ga_yaml *map,
                     const struct ga_problem *problem, struct ga_error *error) {
    const struct ga_yaml *named = ga_yaml_find(map, "problem");
    if (problem)
        settings->problem = ga_problem_number(problem);
    if (named && !ga_key_read(ga_find_key("", "problem"), named, settings, error))
        return false;
    if (named && problem && ga_problem_kind_of(settings) != problem->kind)
        return GA_FAIL_AT(error, named->place,
                          "this job is for problem %s, but the problem file holds %s; run ga-prep "
                          "on this job",
                          named->text, ga_problem_names[ga_problem_number(problem)]);

    const struct ga_algorithm *usual = ga_problem_kind_of(settings)->algorithms[0];
    settings->algorithm = usual ? ga_find_word(ga_algorithm_names, usual->name) : 0;
    const struct ga_yaml *asked = ga_yaml_find(map, "algorithm");
    return !asked ||
           (ga_key_read(ga_find_key("", "algorithm"), asked, settings, error) &&
            (ga_algorithm_of(settings) || fail_on_algorithm(settings, asked->place, error)));
}

static bool lists(const char *const *keys, const char *section, const char *name) {
    if (!*section)
        return name && ga_find_word(keys, name) >= 0;
    size_t length = strlen(section);
    for (; *keys; keys++) {
        if (strncmp(*keys, section, length) != 0)
            continue;
        const char *rest = *keys + length;
        if (!*rest || (*rest == '.' && (!name || strcmp(rest + 1, name) == 0)))
            return true;
    }
    return false;
}

bool ga_job_takes(const struct ga_settings *settings, const char *section, const char *name) {
    const struct ga_algorithm *algorithm = ga_algorithm_of(settings);
    return (!*section && name && strcmp(name, "problem") == 0) ||
           lists(ga_problem_kind_of(settings)->keys, section, name) ||
           (algorithm && lists(algorithm->keys, section, name));
}

/* Whether the problem takes the key, or a section of that name, under any of its algorithms. */
static bool may_take(int problem, const char *section, const char *name) {
    struct ga_settings other = {.problem = problem};
    for (; ga_algorithm_names[other.algorithm]; other.algorithm++)
        if (ga_job_takes(&other, section, name) || (!*section && ga_job_takes(&other, name, NULL)))
            return true;
    return false;
}

/* False if no problem takes the key. */
static bool explain_misplaced(const struct ga_settings *settings, const char *section,
                              const struct ga_yaml *item, struct ga_error *error) {
    if (*section ? !ga_find_key(section, item->key) : !*item->key || strchr(item->key, '.'))
        return false;
    ga_error_set(error, item->place, "'%s%s%.60s' does not apply to ", section, *section ? "." : "",
                 item->key);
    if (may_take(settings->problem, section, item->key)) {
        ga_error_add(error, "algorithm %s; remove it, or change 'algorithm'",
                     ga_algorithm_names[settings->algorithm]);
        return true;
    }
    ga_error_add(error, "problem %s; remove it", ga_problem_names[settings->problem]);
    int takers = 0;
    for (int problem = 0; ga_problem_names[problem]; problem++)
        if (may_take(problem, section, item->key))
            ga_error_add(error, "%s%s",
                         takers++ > 0 ? ", " : ". It is for: ", ga_problem_names[problem]);
    return takers > 0;
}

/* A key may be in the wrong section, but those of `section` go first among equals. */
static bool suggest(const struct ga_settings *settings, const char *section, const char *wrong,
                    struct ga_error *error) {
    struct ga_guess guess = {.typed = wrong};
    const char *home = "";
    for (int own = 1; own >= 0; own--) {
        for (const struct ga_key *key = ga_keys; key->name; key++) {
            if (!ga_job_takes(settings, key->section, key->name) ||
                (strcmp(key->section, section) == 0) != own)
                continue;
            if (ga_guess_try(&guess, key->name))
                home = key->section;
            if (*key->section && ga_guess_try(&guess, key->section))
                home = "";
        }
    }
    for (const char *const *name = ga_problem_kind_of(settings)->keys; *name; name++)
        if (!strchr(*name, '.') && ga_guess_try(&guess, *name))
            home = "";
    if (guess.word)
        ga_error_add(error, "did you mean '%s%s%s'?", home, *home ? "." : "", guess.word);
    return guess.word != NULL;
}

bool ga_fail_on_key(const struct ga_settings *settings, const char *section,
                    const struct ga_yaml *item, struct ga_error *error) {
    if (explain_misplaced(settings, section, item, error))
        return false;
    ga_error_set(error, item->place, "unknown key '%s%s%.60s'; ", section, *section ? "." : "",
                 item->key);
    if (!suggest(settings, section, item->key, error))
        ga_error_add(error, "docs/job.md lists the keys");
    return false;
}
