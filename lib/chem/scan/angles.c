/* Patterns in the angles that one dihedral takes: a grid, or a few plateaus. */
#include <math.h>

#include "lib/base/maths.h"
#include "lib/chem/scan/internal.h"

void ga_measure_angles(const struct ga_examined *frames, const int atoms[4],
                       struct ga_angles *angles) {
    angles->count = frames->count;
    for (int i = 0; i < frames->count; i++)
        if (!ga_dihedral_degrees(frames->xyz[i], atoms, &angles->degrees[i]))
            angles->degrees[i] = 0;
}

static void sort(double *values, int count) {
    struct ga_row_value items[GA_MOST_EXAMINED];
    struct ga_row_value spare[GA_MOST_EXAMINED];
    for (int i = 0; i < count; i++)
        items[i] = (struct ga_row_value){values[i], i};
    ga_sort_values(items, spare, count);
    for (int i = 0; i < count; i++)
        values[i] = items[i].value;
}

double ga_sort_round_circle(struct ga_angles *angles) {
    double *degrees = angles->degrees;
    sort(degrees, angles->count);
    int start = 0;
    double widest = degrees[0] + 360 - degrees[angles->count - 1];
    for (int i = 1; i < angles->count; i++) {
        if (degrees[i] - degrees[i - 1] > widest) {
            widest = degrees[i] - degrees[i - 1];
            start = i;
        }
    }
    for (int i = 0; i < start; i++)
        degrees[i] += 360;
    sort(degrees, angles->count);
    return 360 - widest;
}

static double off_multiple(double value, double step) {
    return fabs(value - step * rint(value / step));
}

/* --- Levels: runs of angles with no gap above a tolerance, such as the visits to one grid point */

struct level {
    int frames;
    double mean, variance, width;
};

struct levels {
    double tolerance;
    int count;
    struct level items[GA_MOST_EXAMINED];
};

static struct level level_of(const double *degrees, int count) {
    struct level level = {.frames = count, .width = degrees[count - 1] - degrees[0]};
    for (int i = 0; i < count; i++)
        level.mean += degrees[i] / count;
    for (int i = 0; i < count; i++)
        level.variance += (degrees[i] - level.mean) * (degrees[i] - level.mean) / count;
    return level;
}

static void find_levels(const struct ga_angles *sorted, double tolerance, struct levels *levels) {
    levels->tolerance = tolerance;
    levels->count = 0;
    for (int first = 0, end = 1; end <= sorted->count; end++) {
        if (end < sorted->count && sorted->degrees[end] - sorted->degrees[end - 1] <= tolerance)
            continue;
        levels->items[levels->count++] = level_of(sorted->degrees + first, end - first);
        first = end;
    }
}

/* From a level to the one that is `stride` further round the circle. */
static double gap_after(const struct levels *levels, int level, int stride) {
    int next = level + stride;
    double turn = next < levels->count ? 0 : 360;
    return levels->items[turn > 0 ? next - levels->count : next].mean + turn -
           levels->items[level].mean;
}

/* --- Grids. The gaps between levels are tested, not the levels themselves, so that the origin and
 * the range are free, and a stray frame spoils only one gap. */

enum { FEWEST_POINTS = 5, MOST_INTERLEAVED = 4 };

struct trial {
    double step;
    int stride;      /* how many scans with different origins are interleaved */
    double surprise; /* minus the logarithm of the prior chance of this step */
    bool customary;
    bool from_gaps; /* the step was read from the data, which uses up a gap */
};

/* The gaps that are a whole number of steps. */
struct hits {
    int count;
    double squares; /* of their errors */
    double degrees, steps;
};

static struct hits count_hits(const struct levels *levels, struct trial trial) {
    struct hits hits = {0};
    for (int i = 0; i < levels->count; i++) {
        const struct level *level = &levels->items[i];
        double gap = gap_after(levels, i, trial.stride);
        double steps = rint(gap / trial.step);
        double error = gap - steps * trial.step;
        if (steps < 1 || fabs(error) > levels->tolerance || level->width > 2 * levels->tolerance)
            continue;
        hits.count++;
        hits.squares += error * error + 2 * level->variance;
        hits.degrees += gap;
        hits.steps += steps;
    }
    return hits;
}

/* An upper bound on ln(n! / k! (n - k)!): n times the entropy of k / n. */
static double log_choices(int n, int k) {
    if (k <= 0 || k >= n)
        return 0;
    return k * ga_natural_log((double)n / k) + (n - k) * ga_natural_log((double)n / (n - k));
}

/* Scans visit most of the points in their range. Minima that symmetry spaces evenly do not. */
static double cost_of_empty_points(const struct levels *levels, struct trial trial, int points) {
    double span = levels->items[levels->count - 1].mean - levels->items[0].mean;
    return log_choices((int)rint(span / trial.step) - 1, points / trial.stride - 2);
}

/* Errors of root mean square e fill a window of sqrt(12) e, which a random gap hits with the chance
 * p = sqrt(12) e / step. So k of n gaps hit with a chance below C(n, k) p^k. The gap that closes
 * the circle is not counted: it either follows from the others, or is outside the range. A grid
 * through 0 gains one more hit. */
static void try_grid(const struct levels *levels, struct trial trial, double least_play,
                     struct ga_grid *best) {
    if (trial.step < 4 * levels->tolerance || trial.step < 0.9)
        return;
    struct hits hits = count_hits(levels, trial);
    int gaps = levels->count - trial.stride;
    int counted = ga_min(hits.count, gaps);
    if (counted < (FEWEST_POINTS - 1) * trial.stride)
        return;
    double play = fmax(sqrt(hits.squares / (hits.count - trial.from_gaps)), least_play);
    double per_hit = ga_natural_log(trial.step / trial.stride / (sqrt(12) * play));
    double middle = remainder(levels->items[levels->count / 2].mean, 360);
    bool through_zero = !trial.from_gaps && off_multiple(middle, trial.step) <= 3 * play;
    double evidence = (counted - trial.from_gaps + through_zero) * per_hit -
                      log_choices(gaps, counted) - trial.surprise -
                      cost_of_empty_points(levels, trial, counted + trial.stride);
    if (evidence > best->evidence)
        *best = (struct ga_grid){evidence, trial.step, play, counted + 1, trial.customary};
}

static const double customary_steps[] = {5, 10, 15, 20, 30, 45, 60};
enum { CUSTOMARY_STEPS = sizeof customary_steps / sizeof *customary_steps };

/* A restraint that pulls against a stiff ring falls a little short at each step. */
static bool is_nearly_customary(double step) {
    for (int i = 0; i < CUSTOMARY_STEPS; i++)
        if (step > 0.9 * customary_steps[i] && step < customary_steps[i])
            return true;
    return false;
}

/* xtb divides a range by the number of points less one, which gives steps such as 360 / 23. */
static void try_steps_from_gaps(const struct levels *levels, double least_play,
                                struct ga_grid *best) {
    double gaps[GA_MOST_EXAMINED];
    for (int i = 0; i < levels->count; i++)
        gaps[i] = gap_after(levels, i, 1);
    sort(gaps, levels->count);
    for (int quartile = 0; quartile <= 3; quartile++) {
        struct trial trial = {gaps[quartile * (levels->count - 1) / 4], 1, .from_gaps = true};
        struct hits hits = count_hits(levels, trial);
        if (hits.count < 2)
            continue;
        trial.step = hits.degrees / hits.steps;
        trial.surprise = is_nearly_customary(trial.step) ? 1.5 : 4;
        try_grid(levels, trial, least_play, best);
    }
}

static void try_round_steps(const struct levels *levels, double least_play, struct ga_grid *best) {
    static const double others[] = {1, 2, 2.5, 3, 4, 6, 7.5, 9, 12, 18, 24, 36, 40, 72};
    /* With any play, gaps that pass over other levels are too alike by chance. */
    int strides = levels->tolerance < 0.3 ? MOST_INTERLEAVED : 1;
    for (int i = 0; i < CUSTOMARY_STEPS; i++)
        for (int stride = 1; stride <= strides; stride++)
            try_grid(
                levels,
                (struct trial){customary_steps[i], stride, 2 * stride, .customary = stride == 1},
                least_play, best);
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        try_grid(levels, (struct trial){others[i], 1, .surprise = 4}, least_play, best);
}

struct ga_grid ga_find_grid(const struct ga_angles *sorted, double least_play) {
    /* From a constraint, through rounded coordinates, to a weak restraint. */
    static const double tolerances[] = {0.03, 0.2, 0.6, 1.2, 2.4, 3.6, 6};
    struct ga_grid best = {0};
    struct levels levels;
    for (size_t i = 0; i < sizeof tolerances / sizeof *tolerances; i++) {
        find_levels(sorted, tolerances[i], &levels);
        if (levels.count < FEWEST_POINTS)
            break;
        try_round_steps(&levels, least_play, &best);
        try_steps_from_gaps(&levels, least_play, &best);
    }
    return best;
}

/* --- Plateaus */

struct ga_plateaus ga_find_plateaus(const struct ga_angles *sorted) {
    enum { FEWEST_FRAMES = 3 };
    struct levels levels;
    find_levels(sorted, 5, &levels);
    struct ga_plateaus plateaus = {.count = levels.count < FEWEST_POINTS ? levels.count : 0,
                                   .stepped = levels.count >= 3};
    double squares = 0;
    for (int i = 0; i < levels.count; i++) {
        const struct level *level = &levels.items[i];
        if (level->frames < FEWEST_FRAMES)
            plateaus.count = 0;
        squares += level->frames * level->variance;
        plateaus.off_round = fmax(plateaus.off_round, off_multiple(level->mean, 5));
        plateaus.off_plane = fmax(plateaus.off_plane, off_multiple(level->mean, 180));
        if (i + 1 < levels.count && fabs(gap_after(&levels, i, 1) - gap_after(&levels, 0, 1)) > 3)
            plateaus.stepped = false;
    }
    plateaus.wobble = sqrt(squares / ga_max(1, sorted->count - levels.count));
    return plateaus;
}
