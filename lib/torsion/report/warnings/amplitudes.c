/* Amplitudes that are too large to be physical, or that are large only to cancel each other. */
#include <stdio.h>

#include "lib/fit/solver/solver.h"
#include "lib/torsion/report/warnings/advice.h"
#include "lib/torsion/report/warnings/checks.h"

/* kcal/mol. Force fields stay below this except across double and aromatic bonds, where the base is
 * large as well. */
static const double largest_plausible = 10;
static const double margin_over_base = 1.5;
static const double rounding = 1e-5;

/* A term cancels if it moves this far from its base, and others undo all but this share of it. */
static const double least_cancelling_move = 3;
static const double surviving_share = 0.2;

/* The data demand an amplitude whose standard error is below this share of it. */
static const double firm_share = 0.05;

static bool is_implausible(double size, double base_size) {
    return size > fmax(largest_plausible + rounding, margin_over_base * base_size);
}

static bool is_firm(const struct ga_review *review, int gene, double size) {
    return review->precision.genes[gene].error < firm_share * size;
}

/* Whether max_amplitude would be accepted, and would spare the base's own terms. */
static bool can_limit(const struct ga_review *review) {
    const struct ga_problem *problem = review->problem;
    for (int g = 0; g < problem->declared_genes; g++) {
        const struct ga_declared_gene *gene = &problem->declared[g];
        const struct ga_declared_gene none = {.slot = gene->slot};
        const struct ga_declared_gene *partner =
            gene->partner == GA_NO_PARTNER ? &none : &problem->declared[gene->partner];
        bool fixed = gene->slot == GA_FIXED;
        double size = fixed ? hypot(gene->value, partner->value) : hypot(gene->base, partner->base);
        if (size > largest_plausible || (fixed && partner->slot != GA_FIXED && gene->value != 0))
            return false;
    }
    return true;
}

static void print_large(int count, const char *name, double size, struct ga_buffer *out) {
    ga_buffer_print(out, "%s has an amplitude of %.1f kcal/mol", name, size);
    if (count > 1)
        ga_buffer_print(out, ", the largest of %d above %g", count, largest_plausible);
    ga_buffer_print(out, ", which is not physical for a single bond");
}

void ga_warn_of_large_amplitudes(const struct ga_review *review, const double *genes,
                                 struct ga_buffer *out) {
    const struct ga_problem *problem = review->problem;
    const struct ga_linear_fit *fit = &problem->fit;
    struct ga_gene_choice choice = {0};
    int count = 0;
    int largest = 0;
    double most = 0;
    for (int g = 0; g < fit->genes; g++) {
        double size = ga_term_size(fit, genes, g);
        if (!is_implausible(size, ga_term_size(fit, fit->centre, g)))
            continue;
        ga_choose_gene(&choice, g);
        count += fit->partners[g] < g;
        largest = size > most ? g : largest;
        most = fmax(most, size);
    }
    if (count == 0)
        return;
    print_large(count, problem->gene_names[largest].text, most, out);
    if (most > 0.999 * problem->objective.gene_limit)
        ga_buffer_print(out, " and has reached the search's own limit of %g",
                        problem->objective.gene_limit);
    ga_buffer_print(out, "; ");
    if (!ga_is_restrained(problem) && !is_firm(review, largest, most))
        ga_advise_restraint(problem, out);
    else if (can_limit(review))
        ga_buffer_print(out, "cap the amplitudes with `max_amplitude: %g`\n", largest_plausible);
    else
        ga_advise_fixing(problem, &choice, out);
}

void ga_warn_of_given_amplitudes(const struct ga_review *review, struct ga_buffer *out) {
    const struct ga_torsion_model *model = review->model;
    char name[GA_GENE_NAME_SIZE] = "";
    int count = 0;
    double most = 0;
    for (int type = 0; type < model->type_count; type++) {
        for (int n = 1; n <= GA_HIGHEST_PERIODICITY; n++) {
            double size = ga_series_term(&review->series[type], n).height;
            double base = model->base ? ga_series_term(&model->base[type].series, n).height : 0;
            if (!is_implausible(size, base))
                continue;
            count++;
            if (size > most) {
                char text[GA_TYPE_TEXT_SIZE];
                ga_torsion_type_text(&model->types[type], false, text);
                snprintf(name, sizeof name, "%s:%d", text, n);
                most = size;
            }
        }
    }
    if (count > 0) {
        print_large(count, name, most, out);
        ga_buffer_print(out, "; refit it with `max_amplitude: %g`\n", largest_plausible);
    }
}

/* The gene that does most to undo this one's move over the conformers, or -1 if it survives. */
static int find_opponent(const struct ga_review *review, const double *genes, int gene) {
    const struct ga_linear_fit *fit = &review->problem->fit;
    double own = review->precision.genes[gene].curvature * (genes[gene] - fit->centre[gene]);
    double surviving = 1;
    double strongest = 0;
    int opponent = -1;
    for (int g = 0; own != 0 && g < fit->genes; g++) {
        if (g == gene)
            continue;
        double overlap = ga_gram_value(&review->precision.hessian, gene, g);
        double share = overlap * (genes[g] - fit->centre[g]) / own;
        surviving += share;
        opponent = share < strongest ? g : opponent;
        strongest = fmin(strongest, share);
    }
    return fabs(surviving) < surviving_share ? opponent : -1;
}

void ga_warn_of_cancelling_terms(const struct ga_review *review, const double *genes,
                                 struct ga_buffer *out) {
    const struct ga_problem *problem = review->problem;
    int count = 0;
    int worst = -1;
    int opponent = -1;
    double most = 0;
    for (int g = 0; g < problem->genes; g++) {
        double move = fabs(genes[g] - problem->fit.centre[g]);
        if (move <= least_cancelling_move || isnan(review->precision.genes[g].error) ||
            is_firm(review, g, move))
            continue;
        int other = find_opponent(review, genes, g);
        if (other < 0)
            continue;
        count++;
        if (move > most) {
            most = move;
            worst = g;
            opponent = other;
        }
    }
    if (worst < 0)
        return;
    ga_buffer_print(out,
                    "%s (%.1f kcal/mol) is all but cancelled by other terms, above all %s (%.1f)",
                    problem->gene_names[worst].text, genes[worst],
                    problem->gene_names[opponent].text, genes[opponent]);
    if (count > 2)
        ga_buffer_print(out, ", and is the largest of %d such terms", count);
    ga_buffer_print(out, "; other conformers may not keep that balance, so ");
    ga_advise_restraint(problem, out);
}
