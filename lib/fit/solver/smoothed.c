/* One set's score with the kink of each pair rounded off, by Huber's function (Ann. Math. Statist.
 * 35, 73, 1964). For residuals r, row weights w and a width h, in the units of r,
 *
 *     S_h = scale x sum over i < j of w_i w_j rho(r_i - r_j),
 *     rho(e) = e^2 / 2h for a near pair, |e| < h, and |e| - h / 2 otherwise,
 *     y_i = dS_h / dr_i = scale x w_i x sum over j of w_j rho'(r_i - r_j).
 *
 * As |rho'| <= 1, the true score of any residuals r* is at least y . r*: y is a dual feasible
 * point. Near pairs are neighbours in sorted order, so y and the Hessian take a sort and a sliding
 * window, and no pair is ever stored. */
#include "lib/fit/solver/internal.h"

#include <stdlib.h>

static const double *cells_of(const struct ga_linear_set *set, int row) {
    return set->cells + ga_row(row, set->columns);
}

static double weight_at(const struct ga_smoothed *smoothed, int rank) {
    return ga_row_weight(smoothed->set->row_weights, smoothed->sorted[rank].row);
}

bool ga_smoothed_open(struct ga_smoothed *smoothed, const struct ga_linear_set *set) {
    size_t rows = (size_t)set->rows;
    *smoothed = (struct ga_smoothed){.set = set,
                                     .sorted = calloc(2 * rows, sizeof *smoothed->sorted),
                                     .means = calloc(4 * (size_t)set->columns, sizeof(double)),
                                     .residuals = calloc(4 * rows, sizeof(double))};
    if (!smoothed->sorted || !smoothed->means || !smoothed->residuals)
        return false;
    smoothed->shift = smoothed->residuals + rows;
    smoothed->dual = smoothed->shift + rows;
    smoothed->near_dual = smoothed->dual + rows;

    double pairs = ga_pair_weight(set->row_weights, set->rows);
    if (pairs == 0 || set->weight == 0)
        return true;
    smoothed->scale = set->weight / pairs;
    for (int row = 0; row < set->rows; row++)
        if (ga_row_weight(set->row_weights, row) > 0)
            smoothed->sorted[smoothed->count++].row = row;
    ga_column_means(set, smoothed->means);
    return true;
}

void ga_smoothed_close(struct ga_smoothed *smoothed) {
    free(smoothed->sorted);
    free(smoothed->means);
    free(smoothed->residuals);
    *smoothed = (struct ga_smoothed){0};
}

/* Three vectors by column, in the room after the means. */
static double *spare_columns(const struct ga_smoothed *smoothed) {
    return smoothed->means + smoothed->set->columns;
}

static void subtract_model(const struct ga_smoothed *smoothed, const double *genes,
                           const double *targets, double *out) {
    const struct ga_linear_set *set = smoothed->set;
    double *own = spare_columns(smoothed);
    for (int column = 0; column < set->columns; column++)
        own[column] = genes[set->column_genes[column]];
    for (int row = 0; smoothed->count > 0 && row < set->rows; row++)
        out[row] = (targets ? targets[row] : 0) - ga_dot(cells_of(set, row), own, set->columns);
}

void ga_smoothed_set_genes(struct ga_smoothed *smoothed, const double *genes) {
    subtract_model(smoothed, genes, smoothed->set->targets, smoothed->residuals);
}

void ga_smoothed_set_direction(struct ga_smoothed *smoothed, const double *direction) {
    subtract_model(smoothed, direction, NULL, smoothed->shift);
}

void ga_smoothed_sort(struct ga_smoothed *smoothed, double step) {
    struct ga_row_value *sorted = smoothed->sorted;
    for (int k = 0; k < smoothed->count; k++)
        sorted[k].value =
            smoothed->residuals[sorted[k].row] + step * smoothed->shift[sorted[k].row];
    ga_sort_values(sorted, sorted + smoothed->count, smoothed->count);
}

double ga_smoothed_true_score(const struct ga_smoothed *smoothed) {
    return smoothed->scale *
           ga_sorted_pair_sum(smoothed->sorted, smoothed->set->row_weights, smoothed->count);
}

/* Adds to each row's dual its pairs with those before it, going up or down. The running sums hold
 * only distances within the width, so they keep their precision however narrow that is. */
static void sweep(struct ga_smoothed *smoothed, double width, int way) {
    const struct ga_row_value *sorted = smoothed->sorted;
    double far = 0;
    double near = 0;
    double distances = 0; /* from this row to the near ones, weighted */
    int oldest = way > 0 ? 0 : smoothed->count - 1;
    for (int k = oldest + way; k >= 0 && k < smoothed->count; k += way) {
        double last = sorted[k - way].value;
        near += weight_at(smoothed, k - way);
        for (; oldest != k && fabs(sorted[k].value - sorted[oldest].value) >= width;
             oldest += way) {
            double weight = weight_at(smoothed, oldest);
            far += weight;
            near -= weight;
            distances -= weight * fabs(last - sorted[oldest].value);
        }
        if (oldest == k)
            near = distances = 0;
        distances += near * fabs(sorted[k].value - last);
        double factor = way * smoothed->scale * weight_at(smoothed, k);
        double near_dual = factor * distances / width;
        smoothed->near_dual[sorted[k].row] += near_dual;
        smoothed->dual[sorted[k].row] += factor * far + near_dual;
    }
}

void ga_smoothed_find_dual(struct ga_smoothed *smoothed, double width) {
    memset(smoothed->dual, 0, 2 * (size_t)smoothed->set->rows * sizeof(double));
    sweep(smoothed, width, 1);
    sweep(smoothed, width, -1);
}

double ga_smoothed_extrapolate_dual(struct ga_smoothed *smoothed, double width) {
    const struct ga_row_value *sorted = smoothed->sorted;
    double least = INFINITY;
    double most = -INFINITY;
    double widest = 0;
    for (int way = -1; way <= 1; way += 2) {
        double near = 0;
        double shifts = 0;
        int oldest = way > 0 ? 0 : smoothed->count - 1;
        for (int k = oldest; k >= 0 && k < smoothed->count; k += way) {
            for (; fabs(sorted[k].value - sorted[oldest].value) >= width; oldest += way) {
                near -= weight_at(smoothed, oldest);
                shifts -= weight_at(smoothed, oldest) * smoothed->shift[sorted[oldest].row];
            }
            double shift = smoothed->shift[sorted[k].row];
            double weight = weight_at(smoothed, k);
            if (oldest == k) {
                near = shifts = 0;
            } else {
                least = fmin(least, shift);
                most = fmax(most, shift);
                widest = fmax(widest, fabs(sorted[k].value - sorted[oldest].value));
            }
            smoothed->dual[sorted[k].row] +=
                smoothed->scale * weight * (near * shift - shifts) / width;
            near += weight;
            shifts += weight * shift;
        }
    }
    return fmax(0, (widest + (most - least)) / width - 1);
}

/* Duals add up to zero, so any offset would cancel, but only after swelling the rounding error. */
double ga_smoothed_dual_value(const struct ga_smoothed *smoothed) {
    const struct ga_row_value *sorted = smoothed->sorted;
    double sum = 0;
    for (int k = 0; k < smoothed->count; k++)
        sum +=
            smoothed->dual[sorted[k].row] * (sorted[k].value - sorted[smoothed->count / 2].value);
    return sum;
}

void ga_smoothed_add_gradient(const struct ga_smoothed *smoothed, const double *by_row,
                              double *gradient) {
    const struct ga_linear_set *set = smoothed->set;
    double *own = spare_columns(smoothed);
    memset(own, 0, (size_t)set->columns * sizeof *own);
    double total = 0;
    for (int row = 0; row < set->rows; row++) {
        if (by_row[row] != 0)
            ga_add_multiple(own, by_row[row], cells_of(set, row), set->columns);
        total += by_row[row];
    }
    for (int column = 0; column < set->columns; column++)
        gradient[set->column_genes[column]] -= own[column] - total * smoothed->means[column];
}

static void centre_row(const struct ga_smoothed *smoothed, int rank, double *centred) {
    const double *cells = cells_of(smoothed->set, smoothed->sorted[rank].row);
    for (int column = 0; column < smoothed->set->columns; column++)
        centred[column] = cells[column] - smoothed->means[column];
}

/* The sum over near pairs of w_i w_j (a_i - a_j)(a_i - a_j)', for rows of cells a, taken as that
 * over rows of w_i a_i times the sum of w_j (a_i - a_j). The rows from `first` to below `end` are
 * near no others. */
static void add_cluster(const struct ga_smoothed *smoothed, double width, int first, int end,
                        struct ga_dense *dense) {
    const struct ga_row_value *sorted = smoothed->sorted;
    int columns = smoothed->set->columns;
    double *row = spare_columns(smoothed);
    double *window = row + columns; /* the weighted sum of the rows from `low` to below `high` */
    double *excess = window + columns;
    memset(window, 0, (size_t)columns * sizeof *window);
    double inside = 0;
    for (int k = first, low = first, high = first; k < end; k++) {
        while (true) {
            bool enters = high < end && sorted[high].value - sorted[k].value < width;
            if (!enters && sorted[k].value - sorted[low].value < width)
                break;
            int rank = enters ? high++ : low++;
            double weight = (enters ? 1 : -1) * weight_at(smoothed, rank);
            centre_row(smoothed, rank, row);
            ga_add_multiple(window, weight, row, columns);
            inside += weight;
        }
        centre_row(smoothed, k, row);
        for (int column = 0; column < columns; column++)
            excess[column] = inside * row[column] - window[column];
        ga_dense_add(dense, smoothed->scale * weight_at(smoothed, k), row, excess);
    }
}

void ga_smoothed_add_hessian(const struct ga_smoothed *smoothed, double width,
                             struct ga_dense *dense) {
    const struct ga_row_value *sorted = smoothed->sorted;
    for (int first = 0, end = 1; first < smoothed->count; first = end++) {
        while (end < smoothed->count && sorted[end].value - sorted[end - 1].value < width)
            end++;
        if (end - first > 1)
            add_cluster(smoothed, width, first, end, dense);
    }
    ga_dense_flush(dense);
}
