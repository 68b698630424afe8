#include "lib/problems/torsion/uncertainty.h"

double ga_amplitude_error(const struct ga_review *review, int declared) {
    int slot = review->problem->declared[declared].slot;
    return review->amplitudes && slot != GA_FIXED ? review->precision.genes[slot].error : NAN;
}
