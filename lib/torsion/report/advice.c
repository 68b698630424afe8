/* The ends of warnings: what to do, then the job line that does it. */
#include "lib/engine/job/job.h"
#include "lib/torsion/report/internal.h"

/* For datasets of weight 1. */
static const double least_firm_restraint = 0.1;
static const double rigid_restraint = 1000;

void ga_choose_gene(struct ga_gene_choice *choice, int slot) {
    if (choice->count < GA_MOST_ADVISED_GENES)
        choice->slots[choice->count] = slot;
    choice->count++;
}

bool ga_is_restrained(const struct ga_problem *problem) {
    return problem->goal.auto_restraint || problem->fit.restraint > 0;
}

double ga_rigid_restraint(const struct ga_problem *problem) {
    return fmin(ga_scaled_restraint(&problem->fit, rigid_restraint), GA_STRONGEST_RESTRAINT);
}

void ga_advise_restraint(const struct ga_problem *problem, struct ga_buffer *out) {
    double firmer =
        fmax(ga_scaled_restraint(&problem->fit, least_firm_restraint), 10 * problem->fit.restraint);
    /* A number restrains all terms alike, and must not loosen the stiffest. */
    for (int g = 0; g < problem->genes; g++)
        while (firmer < ga_restraint_on(&problem->fit, g))
            firmer *= 3;
    if (problem->goal.auto_restraint)
        ga_buffer_print(out, "restrain the fit more firmly with `restraint: %g`\n",
                        fmin(firmer, GA_STRONGEST_RESTRAINT));
    else if (problem->nonconvex)
        ga_buffer_print(out, "restrain each term by its periodicity with `restraint: auto`\n");
    else
        ga_buffer_print(out, "%s with `restraint: auto`\n",
                        problem->fit.restraint > 0 ? "let the data choose the restraint"
                                                   : "restrain the fit");
}

/* A value other than zero would count against max_terms, and might break max_amplitude. */
static bool can_fix(const struct ga_problem *problem, const struct ga_gene_choice *choice) {
    if (choice->count > GA_MOST_ADVISED_GENES || choice->count >= problem->genes ||
        problem->declared_genes - problem->genes + choice->count > GA_MOST_FIXED_GENES)
        return false;
    const struct ga_linear_fit *fit = &problem->fit;
    for (int i = 0; i < choice->count; i++) {
        double value = fabs(fit->centre[choice->slots[i]]);
        bool paired = fit->partners[choice->slots[i]] != GA_NO_PARTNER;
        if (value > 0 &&
            (fit->most_terms != GA_ANY_TERMS || (fit->limit > 0 && (paired || value > fit->limit))))
            return false;
    }
    return true;
}

void ga_advise_fixing(const struct ga_problem *problem, const struct ga_gene_choice *choice,
                      struct ga_buffer *out) {
    if (!can_fix(problem, choice)) {
        ga_advise_restraint(problem, out);
        return;
    }
    ga_buffer_print(out, "fit fewer terms with `fixed: {");
    for (int i = 0; i < choice->count; i++) {
        ga_buffer_print(out, "%s", i > 0 ? ", " : "");
        ga_json_print(out, ga_json_text(problem->gene_names[choice->slots[i]].text));
        ga_buffer_print(out, ": %g", rint(problem->fit.centre[choice->slots[i]] * 1e4) / 1e4 + 0.0);
    }
    ga_buffer_print(out, "}`\n");
}
