#include "lib/fit/fixed_weights.h"

#include "lib/fit/fit.h"

/* Once a row outweighs the rest by this much, only its own pairs count and more weight changes
 * nothing. Holding it there leaves the rest 28 bits to share. */
static const double most_dominance = 0x1p23;

void ga_round_weights(const double *weights, int rows, double *rounded) {
    int heaviest = 0;
    for (int row = 1; row < rows; row++)
        if (weights[row] > weights[heaviest])
            heaviest = row;
    double rest = 0;
    for (int row = 0; row < rows; row++)
        rest += row == heaviest ? 0 : weights[row];
    double most = fmin(weights[heaviest], most_dominance * rest);
    for (int row = 0; row < rows; row++)
        rounded[row] = (float)rint(fmin(weights[row], most) / (most + rest) * 0x1p51);

    /* A power of two brings the weight of all pairs to between 2^18 and 2^20. */
    int exponent = 0;
    frexp(ga_pair_weight(rounded, rows), &exponent);
    for (int row = 0; row < rows; row++)
        rounded[row] = ldexp(rounded[row], 10 - ga_divide_up(exponent, 2));
}
