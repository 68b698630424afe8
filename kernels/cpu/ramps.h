/* Sums of rows with weights that fall evenly, in each lane. The running sum of a running sum
 * applies such weights, so nothing is multiplied. Values are never negative, so a 64-bit lane can
 * sum two of them at once; the odd one is also summed alone, and taken out at the end. */
#ifndef GA_CPU_RAMPS_H
#define GA_CPU_RAMPS_H

#include "kernels/cpu/vector.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "even lanes are taken as low halves");

/* Once finished, lane l is at [l % 2][l / 2]. */
struct ga_ramps {
    ga_longs plain[2];
    ga_longs ramped[2]; /* the last row once, the one before it twice, and so on */
};

GA_OP void ga_ramps_add(struct ga_ramps *sums, ga_ints row) {
    sums->plain[0] += (ga_longs)row;
    sums->plain[1] += (ga_longs)row >> 32;
    sums->ramped[0] += sums->plain[0];
    sums->ramped[1] += sums->plain[1];
}

GA_OP void ga_ramps_finish(struct ga_ramps *sums) {
    sums->plain[0] -= sums->plain[1] << 32;
    sums->ramped[0] -= sums->ramped[1] << 32;
}

#endif
