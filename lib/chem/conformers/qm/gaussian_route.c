#include "lib/chem/conformers/qm/gaussian_route.h"

#include <string.h>

#include "lib/base/text.h"
#include "lib/chem/conformers/qm/job.h"

enum { ROUTE_COLUMNS = 70 };

static const char *const unread[] = {
    "oniom", "ircmax",   "irc",     "bomd",   "admp",  "counterpoise", "external", "amber",
    "uff",   "dreiding", "cas",     "casscf", "gvb",   "ci",           "cid",      "cisd",
    "cis",   "td",       "tda",     "zindo",  "eom",   "eomccsd",      "eom-ccsd", "sac-ci",
    "sacci", "ovgf",     "ept",     "bd",     "g1",    "g2",           "g2mp2",    "g3",
    "g3mp2", "g3b3",     "g3mp2b3", "g4",     "g4mp2", "cbs-4m",       "cbs-qb3",  "cbs-apno",
    "w1",    "w1u",      "w1bd",    "w1ro",   NULL};

static const struct {
    const char *names[5];
    enum ga_gaussian_level level;
} methods[] = {
    {{"mp2"}, GA_GAUSSIAN_MP2},
    {{"mp3"}, GA_GAUSSIAN_MP3},
    {{"mp4", "mp4dq", "mp4sdq", "mp4sdtq"}, GA_GAUSSIAN_MP4},
    {{"mp5"}, GA_GAUSSIAN_MP5},
    {{"ccd", "ccsd", "qcid", "qcisd"}, GA_GAUSSIAN_CLUSTER},
    {{"ccsd-t", "qcisd-t"}, GA_GAUSSIAN_TRIPLES},
};

/* A method may carry the prefix R, U or RO. */
static bool names_method(struct ga_field word, const char *const *names) {
    static const char *const prefixes[] = {"", "r", "u", "ro"};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++) {
        int length = (int)strlen(prefixes[i]);
        if (word.length > length && ga_same_start(word.text, prefixes[i], (size_t)length) &&
            ga_field_is_one_of((struct ga_field){word.text + length, word.length - length}, names))
            return true;
    }
    return false;
}

/* Moves past "(...)", "=(...)" or "=word", and says whether T is among those options. */
static bool skip_options(const char **cursor) {
    const char *start = *cursor;
    const char *at = start;
    for (int depth = 0; *at && (depth > 0 || !strchr(GA_BLANKS ",/", *at)); at++)
        depth += (*at == '(') - (*at == ')');
    *cursor = at;
    for (struct ga_field option; (option = ga_next_token(&start, "=(), /")).text < at;)
        if (ga_field_is(option, "t"))
            return true;
    return false;
}

static bool parse_route(const char *text, struct ga_place place, struct ga_gaussian_route *route,
                        struct ga_error *error) {
    static const char *const optimisations[] = {"opt", "fopt", "popt", "optimize", NULL};
    *route = (struct ga_gaussian_route){0};
    if (strstr(text, "//"))
        return GA_FAIL_AT(error, place, "a route with // is not read; " GA_QM_USE_LIST);
    while (*(text += strspn(text, GA_BLANKS "#,/"))) {
        struct ga_field word = {text, (int)strcspn(text, GA_BLANKS ",/=(")};
        text += word.length;
        bool triples = skip_options(&text);
        if (names_method(word, unread))
            return GA_FAIL_AT(error, place, "the energy of a job with %.*s is not read; %s",
                              word.length, word.text, GA_QM_USE_LIST);
        for (size_t i = 0; i < sizeof methods / sizeof *methods; i++)
            if (names_method(word, methods[i].names))
                route->level = triples && methods[i].level == GA_GAUSSIAN_CLUSTER
                                   ? GA_GAUSSIAN_TRIPLES
                                   : methods[i].level;
        route->optimises |= ga_field_is_one_of(word, optimisations);
        route->scans |= ga_field_is(word, "scan");
        route->only_repeats |= ga_field_is(word, "genchk");
    }
    return true;
}

bool ga_read_gaussian_route(struct ga_input *input, struct ga_gaussian_route *route,
                            struct ga_error *error) {
    struct ga_place place = input->place;
    struct ga_buffer text = {0};
    bool ok = true;
    /* Lines are broken at a fixed column, even inside a word, and lose a blank at their end. */
    while (ok && input->line && !ga_starts_with(input->line, "---")) {
        ga_buffer_print(&text, "%-*s", ROUTE_COLUMNS, input->line + (*input->line == ' '));
        ok = ga_input_next(input, error);
    }
    ok = ok && ((text.data && !text.failed) || GA_NO_MEMORY(error)) &&
         parse_route(text.data, place, route, error);
    ga_buffer_free(&text);
    return ok;
}
