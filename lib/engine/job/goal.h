/* A job's `restraint`, `max_amplitude` and `max_terms`. */
#ifndef GA_JOB_GOAL_H
#define GA_JOB_GOAL_H

#include "lib/engine/problem/goal.h"
#include "lib/io/yaml_tree.h"

GA_CHECKED bool ga_goal_read(struct ga_goal *goal, const struct ga_yaml *job,
                             struct ga_error *error);

#endif
