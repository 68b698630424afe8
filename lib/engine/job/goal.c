#include "lib/engine/job/job.h"

#include <string.h>

#include "lib/base/text.h"

static bool read_restraint(struct ga_goal *goal, const struct ga_yaml *item,
                           struct ga_error *error) {
    const char *text = item->kind == GA_YAML_SCALAR ? item->text : "";
    goal->auto_restraint = ga_same_word(text, "auto");
    if (goal->auto_restraint || ga_same_word(text, "none") ||
        (!item->quoted && ga_parse_real(text, &goal->restraint) && goal->restraint >= 0 &&
         goal->restraint <= GA_STRONGEST_RESTRAINT))
        return true;
    ga_error_set(error, item->place, "restraint must be none, auto or a number from 0 to %.0f",
                 GA_STRONGEST_RESTRAINT);
    return ga_fail_on_choice(item, (const char *[]){"none", "auto", NULL}, error);
}

bool ga_goal_read(struct ga_goal *goal, const struct ga_yaml *job, struct ga_error *error) {
    /* A fit from a topology knows its base, and so has something to be restrained to. */
    *goal = (struct ga_goal){.auto_restraint = ga_yaml_find(job, "fit") != NULL};
    const struct ga_yaml *restraint = ga_yaml_find(job, "restraint");
    return (!restraint || read_restraint(goal, restraint, error)) &&
           ga_read_real_value(ga_yaml_find(job, "max_amplitude"), GA_LEAST_MAX_AMPLITUDE,
                              GA_LARGEST_MAX_AMPLITUDE, &goal->max_amplitude, error) &&
           ga_read_count_value(ga_yaml_find(job, "max_terms"), 1, GA_MOST_TERMS, &goal->max_terms,
                               error);
}
