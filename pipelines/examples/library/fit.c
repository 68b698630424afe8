/* Fits torsions with gapipe's library. It is both C and C++. */
#include <gapipe.h>
#include <stdio.h>
#include <stdlib.h>

static int fit_and_write(const struct gapipe_fit *fit, double *amplitudes, const char *frcmod) {
    double bound = 0;
    double objective = 0;
    if (gapipe_solve(fit, 0, amplitudes, &bound) != 0 ||
        gapipe_score(fit, amplitudes, NULL, &objective) != 0)
        return -1;
    for (int gene = 0; gene < gapipe_gene_count(fit); gene++)
        printf("%-16s %12.8f\n", gapipe_gene_name(fit, gene), amplitudes[gene]);
    printf("objective %.8f; no fit can be below %.8f\n", objective, bound);
    return gapipe_write_frcmod(fit, amplitudes, frcmod);
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "Usage: fit JOB-or-TRAINING FRCMOD (gapipe %s)\n", gapipe_version());
        return 2;
    }
    struct gapipe_fit *fit = gapipe_open(argv[1]);
    if (!fit) {
        fprintf(stderr, "%s\n", gapipe_error());
        return 1;
    }
    fputs(gapipe_notes(fit), stderr);
    double *amplitudes = (double *)calloc((size_t)gapipe_gene_count(fit), sizeof(double));
    int status = amplitudes && fit_and_write(fit, amplitudes, argv[2]) == 0 ? 0 : 1;
    if (status != 0)
        fprintf(stderr, "%s\n", amplitudes ? gapipe_error() : "out of memory");
    free(amplitudes);
    gapipe_close(fit);
    return status;
}
