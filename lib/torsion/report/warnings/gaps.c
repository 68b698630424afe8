/* Ranges of a torsion's angle that no conformer visits. If all of a type's periodicities are
 * multiples of k, its profile repeats k times, so gaps are sought in the phase, k x angle. */
#include <stdlib.h>

#include "lib/torsion/report/warnings/advice.h"
#include "lib/torsion/report/warnings/checks.h"

enum { TURN = 360, MOST_NAMED = 4 };

/* Degrees of phase. A profile of one periodicity bridges twice as much. */
enum { WIDEST_MIRRORED_GAP = 60, WIDEST_FREE_GAP = 90 };

/* kcal/mol. A restrained fit is doubted only if its change of the profile swings this far beyond
 * what it is at the sampled angles, through a term that is this uncertain. */
static const double largest_swing = 2;
static const double least_error = 0.25;

/* By whole degree. */
struct circle {
    bool sampled[TURN];
};

struct profile {
    int type;
    int terms;                         /* that were fitted */
    int genes[GA_HIGHEST_PERIODICITY]; /* their declared cosines */
    int periodicities[GA_HIGHEST_PERIODICITY];
    int repeats;
    struct circle phases;
    int from, to; /* the widest gap's sampled ends; `to` may pass a turn */
};

/* By cosine gene, so that types which share amplitudes share their angles. */
static struct circle *sample_genes(const struct ga_torsion_model *model) {
    struct circle *circles = calloc((size_t)model->genes, sizeof *circles);
    for (int i = 0; circles && i < ga_fitted_datasets(model); i++) {
        const struct ga_dataset *dataset = &model->datasets[i];
        for (int row = 0; dataset->weight > 0 && row < dataset->rows; row++) {
            if (ga_row_weight(dataset->row_weights, row) == 0)
                continue;
            const double *angles = ga_conformer(dataset, row);
            for (int a = 0; a < dataset->angle_count; a++) {
                const int *genes = model->types[dataset->angle_types[a]].genes;
                int degree = (int)(angles[a] + GA_LARGEST_ANGLE + 0.5) % TURN;
                for (int n = 1; n <= GA_HIGHEST_PERIODICITY; n++)
                    if (genes[n] >= 0)
                        circles[genes[n]].sampled[degree] = true;
            }
        }
    }
    return circles;
}

static int common_divisor(int a, int b) {
    while (b > 0) {
        int rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* Neither fixed whole nor dropped by max_terms. */
static bool is_fitted(const struct ga_review *review, int cosine) {
    const struct ga_problem *problem = review->problem;
    int partner = problem->declared[cosine].partner;
    int sine = partner == GA_NO_PARTNER ? cosine : partner;
    bool is_zero = review->amplitudes[cosine] == 0 && review->amplitudes[sine] == 0;
    return (problem->declared[cosine].slot != GA_FIXED ||
            problem->declared[sine].slot != GA_FIXED) &&
           !(is_zero && problem->fit.most_terms != GA_ANY_TERMS);
}

/* The larger of the errors of a term's cosine and sine. */
static double term_error(const struct ga_review *review, int cosine) {
    int sine = review->problem->declared[cosine].partner;
    return fmax(ga_amplitude_error(review, cosine),
                sine == GA_NO_PARTNER ? NAN : ga_amplitude_error(review, sine));
}

static struct profile find_terms(const struct ga_review *review, int type) {
    struct profile profile = {.type = type};
    for (int n = 1; n <= GA_HIGHEST_PERIODICITY; n++) {
        int gene = review->model->types[type].genes[n];
        if (gene < 0 || !is_fitted(review, gene))
            continue;
        profile.genes[profile.terms] = gene;
        profile.periodicities[profile.terms++] = n;
        profile.repeats = common_divisor(profile.repeats, n);
    }
    return profile;
}

static void mark_phases(struct profile *profile, const struct circle *circles, bool mirrored) {
    for (int degree = 0; degree < TURN; degree++) {
        bool sampled = true;
        for (int i = 0; i < profile->terms; i++)
            sampled = sampled && circles[profile->genes[i]].sampled[degree];
        int phase = degree * profile->repeats % TURN;
        if (sampled)
            profile->phases.sampled[mirrored ? ga_min(phase, TURN - phase) : phase] = true;
    }
}

/* A mirrored profile runs from 0 to 180. A type with no angle at all is another warning's. */
static void find_widest_gap(struct profile *profile, bool mirrored) {
    if (!memchr(profile->phases.sampled, true, TURN))
        return;
    int last = mirrored ? 0 : -1;
    for (int phase = 0; phase <= (mirrored ? TURN / 2 : 2 * TURN); phase++) {
        if (!profile->phases.sampled[phase % TURN] && !(mirrored && phase == TURN / 2))
            continue;
        if (last >= 0 && phase - last > profile->to - profile->from) {
            profile->from = last;
            profile->to = phase;
        }
        last = phase;
    }
}

static bool swings_in_gap(const struct ga_review *review, const struct profile *profile) {
    const struct ga_declared_gene *declared = review->problem->declared;
    struct ga_series change = {0};
    double error = 0;
    for (int i = 0; i < profile->terms; i++) {
        int cosine = profile->genes[i];
        int sine = declared[cosine].partner;
        int n = profile->periodicities[i] / profile->repeats;
        change.amplitudes[n][GA_COSINE] = review->amplitudes[cosine] - declared[cosine].base;
        change.amplitudes[n][GA_SINE] =
            sine == GA_NO_PARTNER ? 0 : review->amplitudes[sine] - declared[sine].base;
        error = fmax(error, term_error(review, cosine));
    }
    double lowest = INFINITY;
    double highest = -INFINITY;
    for (int phase = 0; phase < TURN; phase++) {
        if (profile->phases.sampled[phase]) {
            lowest = fmin(lowest, ga_series_energy(&change, phase));
            highest = fmax(highest, ga_series_energy(&change, phase));
        }
    }
    double swing = 0;
    for (int phase = profile->from; phase <= profile->to; phase++) {
        double energy = ga_series_energy(&change, phase);
        swing = fmax(swing, fmax(lowest - energy, energy - highest));
    }
    return error > least_error && swing > largest_swing;
}

static bool has_harmful_gap(const struct ga_review *review, const struct circle *circles,
                            struct profile *profile) {
    bool mirrored = !review->model->free_phases;
    mark_phases(profile, circles, mirrored);
    find_widest_gap(profile, mirrored);
    int widest = (mirrored ? WIDEST_MIRRORED_GAP : WIDEST_FREE_GAP) * (profile->terms > 1 ? 1 : 2);
    return profile->to - profile->from > widest &&
           (!ga_is_restrained(review->problem) || swings_in_gap(review, profile));
}

static void print_gap(const struct ga_torsion_model *model, const struct profile *profile,
                      struct ga_buffer *out) {
    char text[GA_TYPE_TEXT_SIZE];
    ga_torsion_type_text(&model->types[profile->type], false, text);
    double shift = profile->from >= TURN / 2 ? TURN : 0;
    ga_buffer_print(out, "%s between %.0f and %.0f degrees", text,
                    (profile->from - shift) / profile->repeats,
                    (profile->to - shift) / profile->repeats);
    if (!model->free_phases)
        ga_buffer_print(out, " of either sign");
    if (profile->repeats > 1)
        ga_buffer_print(out, " (repeating every %.0f)", (double)TURN / profile->repeats);
}

/* Marks the profile's genes as `chosen`. False if all already were, through a tied type. */
static bool choose_terms(const struct ga_problem *problem, const struct profile *profile,
                         bool *chosen, struct ga_gene_choice *choice) {
    int before = choice->count;
    for (int i = 0; i < profile->terms; i++) {
        const int pair[] = {profile->genes[i], problem->declared[profile->genes[i]].partner};
        for (int k = 0; k < 2; k++) {
            int slot = pair[k] == GA_NO_PARTNER ? GA_FIXED : problem->declared[pair[k]].slot;
            if (slot != GA_FIXED && !chosen[slot]) {
                chosen[slot] = true;
                ga_choose_gene(choice, slot);
            }
        }
    }
    return choice->count > before;
}

static void finish_warning(const struct ga_problem *problem, int count,
                           const struct ga_gene_choice *choice, struct ga_buffer *out) {
    if (count > MOST_NAMED)
        ga_buffer_print(out, ", and %d more types have such gaps", count - MOST_NAMED);
    ga_buffer_print(out, ", so the fitted profile is a guess there; scan those angles, or ");
    if (problem->goal.auto_restraint)
        ga_advise_fixing(problem, choice, out);
    else
        ga_advise_restraint(problem, out);
}

bool ga_warn_of_gaps(const struct ga_review *review, struct ga_buffer *out) {
    struct circle *circles = sample_genes(review->model);
    bool *chosen = calloc((size_t)review->problem->genes, sizeof *chosen);
    bool ok = circles && chosen;
    struct ga_gene_choice choice = {0};
    int count = 0;
    for (int type = 0; ok && type < review->model->type_count; type++) {
        struct profile profile = find_terms(review, type);
        if (profile.terms == 0 || !has_harmful_gap(review, circles, &profile) ||
            !choose_terms(review->problem, &profile, chosen, &choice) || ++count > MOST_NAMED)
            continue;
        ga_buffer_print(out, "%s", count == 1 ? "no conformer has " : ", or ");
        print_gap(review->model, &profile, out);
    }
    if (count > 0)
        finish_warning(review->problem, count, &choice, out);
    free(circles);
    free(chosen);
    return ok;
}
