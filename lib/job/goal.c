#include "lib/job/goal.h"

#include <string.h>

#include "lib/base/numbers.h"
#include "lib/job/values.h"

enum { MOST_TERMS = 1 << 16 };
static const double strongest_restraint = 1e6;
static const double largest_limit = 1e6;

static bool read_restraint(struct ga_goal *goal, const struct ga_yaml *item,
                           struct ga_error *error) {
    const char *text = item->kind == GA_YAML_SCALAR ? item->text : "";
    goal->auto_restraint = strcmp(text, "auto") == 0;
    if (goal->auto_restraint || strcmp(text, "none") == 0 ||
        (!item->quoted && ga_parse_real(text, &goal->restraint) && goal->restraint >= 0 &&
         goal->restraint <= strongest_restraint))
        return true;
    ga_error_set(error, item->place, "restraint must be none, auto or a number from 0 to %.0f",
                 strongest_restraint);
    return ga_fail_on_value(item, error);
}

bool ga_goal_read(struct ga_goal *goal, const struct ga_yaml *job, struct ga_error *error) {
    /* A fit from a topology knows its base, and so has something to be restrained to. */
    *goal = (struct ga_goal){.auto_restraint = ga_yaml_find(job, "fit") != NULL};
    const struct ga_yaml *restraint = ga_yaml_find(job, "restraint");
    return (!restraint || read_restraint(goal, restraint, error)) &&
           ga_read_real_value(ga_yaml_find(job, "max_amplitude"), 0.001, largest_limit,
                              &goal->max_amplitude, error) &&
           ga_read_count_value(ga_yaml_find(job, "max_terms"), 1, MOST_TERMS, &goal->max_terms,
                               error);
}

bool ga_goal_is_plain(const struct ga_goal *goal) {
    return goal->restraint == 0 && !goal->auto_restraint && goal->max_amplitude == 0 &&
           goal->max_terms == 0;
}

void ga_goal_encode(const struct ga_goal *goal, struct ga_buffer *out) {
    ga_put_real(out, goal->restraint);
    ga_put_count(out, goal->auto_restraint);
    ga_put_real(out, goal->max_amplitude);
    ga_put_count(out, goal->max_terms);
}

void ga_goal_decode(struct ga_goal *goal, struct ga_fields *in) {
    goal->restraint = ga_get_real(in, 0, strongest_restraint);
    goal->auto_restraint = ga_get_count(in, 0, 1) == 1;
    goal->max_amplitude = ga_get_real(in, 0, largest_limit);
    goal->max_terms = ga_get_count(in, 0, MOST_TERMS);
}
