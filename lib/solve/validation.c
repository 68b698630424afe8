#include "lib/solve/validation.h"

double ga_held_out_total(const struct ga_validation *validation) {
    double total = validation->set_count > 0 ? 0 : NAN;
    for (int i = 0; i < validation->set_count; i++)
        total += validation->sets[i].held_out;
    return total;
}
