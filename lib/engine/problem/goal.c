#include "lib/engine/problem/problem.h"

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
    goal->restraint = ga_get_real(in, 0, GA_STRONGEST_RESTRAINT);
    goal->auto_restraint = ga_get_count(in, 0, 1) == 1;
    goal->max_amplitude = ga_get_real(in, 0, GA_LARGEST_MAX_AMPLITUDE);
    if (goal->max_amplitude > 0 && goal->max_amplitude < GA_LEAST_MAX_AMPLITUDE)
        in->failed = true;
    goal->max_terms = ga_get_count(in, 0, GA_MOST_TERMS);
}
