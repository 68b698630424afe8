/* What the input that a Psi4 output echoes asks for. Psi4 marks no energy as the final one, and
 * prints SCS-MP2 beside MP2, so only the input says which is meant. */
#ifndef GA_CONFORMERS_QM_PSI4_SCRIPT_H
#define GA_CONFORMERS_QM_PSI4_SCRIPT_H

#include "lib/io/input.h"

struct ga_psi4_script {
    char method[48];      /* of the last energy(), gradient() or optimize(); without its basis */
    int optimisations;    /* calls of optimize() */
    int single_points;    /* calls of energy() or gradient() */
    bool ends_optimising; /* the last of these calls is optimize() */
    bool has_frequencies;
    bool loops;
};

/* Reads from the heading of the echoed input to its end. Fails unless the results are evident: one
 * call, perhaps in a loop; or an optimisation and then a single point. */
GA_CHECKED bool ga_read_psi4_script(struct ga_input *input, struct ga_psi4_script *script,
                                    struct ga_error *error);

#endif
