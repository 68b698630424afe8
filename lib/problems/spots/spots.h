/* The centre of a Gaussian spot in each of many 3 x 3 patches. See docs/problems/spots.md. */
#ifndef GA_PROBLEMS_SPOTS_SPOTS_H
#define GA_PROBLEMS_SPOTS_SPOTS_H

#include "lib/engine/problem/problem.h"

extern const struct ga_problem_kind ga_spots_kind;

#endif
