/* Calls the public library, as each argument after the first says, and prints a line for each. */
#include <gapipe.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *after(const char *word, const char *start) {
    return strncmp(word, start, strlen(start)) == 0 ? word + strlen(start) : NULL;
}

static int print_score(const struct gapipe_fit *fit, const double *amplitudes) {
    double score = 0;
    double objective = 0;
    if (gapipe_score(fit, amplitudes, &score, &objective) != 0)
        return -1;
    return printf("%.12f %.12f", score, objective);
}

static int set(const struct gapipe_fit *fit, double *amplitudes, char *name, char *equals) {
    *equals = '\0';
    int gene = gapipe_find_gene(fit, name);
    if (gene < 0)
        return -1;
    amplitudes[gene] = strtod(equals + 1, NULL);
    return printf("%s", gapipe_gene_name(fit, gene));
}

static int number(const char *text) {
    return (int)strtol(text, NULL, 10);
}

static int call(const struct gapipe_fit *fit, double *amplitudes, char *word) {
    if (strchr(word, '='))
        return set(fit, amplitudes, word, strchr(word, '='));
    if (after(word, "name:"))
        return gapipe_gene_name(fit, number(after(word, "name:"))) ? 0 : -1;
    if (after(word, "solve:"))
        return gapipe_solve(fit, number(after(word, "solve:")), amplitudes, NULL);
    double bound = 0;
    if (after(word, "bound"))
        return gapipe_solve(fit, 1, amplitudes, &bound) != 0 ? -1 : printf("%.6f", bound);
    if (after(word, "search:"))
        return gapipe_search(fit, (enum gapipe_device)number(after(word, "search:")), 0,
                             amplitudes);
    if (after(word, "write:"))
        return gapipe_write_frcmod(fit, amplitudes, after(word, "write:"));
    if (after(word, "apply:"))
        return gapipe_write_prmtop(fit, amplitudes, after(word, "apply:"), "new.prmtop");
    return print_score(fit, amplitudes);
}

int main(int argc, char **argv) {
    struct gapipe_fit *fit = argc > 1 ? gapipe_open(argv[1]) : NULL;
    double *amplitudes = fit ? calloc((size_t)gapipe_gene_count(fit), sizeof *amplitudes) : NULL;
    if (!fit)
        printf("error: %s\n", gapipe_error());
    for (int i = 2; amplitudes && i < argc; i++) {
        if (call(fit, amplitudes, argv[i]) < 0)
            printf("error: %s", gapipe_error());
        printf("\n");
    }
    free(amplitudes);
    gapipe_close(fit);
    return 0;
}
