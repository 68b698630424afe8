#include "lib/io/html/html.h"

#include <math.h>

#include "kernels/ops/op.h"
#include "lib/base/maths.h"

enum { SAMPLE = 1024 };

/* How far the bulk reaches past the outer deciles, in units of the distance between them. */
static const double bulk_reach = 2.5;

void ga_range_include(struct ga_range *range, double value) {
    range->low = fmin(range->low, value);
    range->high = fmax(range->high, value);
}

void ga_range_include_bulk(struct ga_range *range, const double *values, int count) {
    struct ga_row_value sample[2 * SAMPLE];
    int size = ga_min(count, SAMPLE);
    if (size <= 0)
        return;
    for (int i = 0; i < size; i++)
        sample[i] = (struct ga_row_value){values[(int64_t)i * count / size], i};
    ga_sort_values(sample, sample + SAMPLE, size);
    int tail = size < 5 ? 0 : ga_max(1, size / 10);
    double low = sample[tail].value;
    double high = sample[size - 1 - tail].value;
    double reach = high > low ? bulk_reach * (high - low) : INFINITY;
    for (int i = 0; i < count; i++)
        if (values[i] >= low - reach && values[i] <= high + reach)
            ga_range_include(range, values[i]);
}

struct ga_range ga_range_padded(struct ga_range range, double least) {
    if (range.low > range.high)
        range = (struct ga_range){0, 0};
    double width = range.high - range.low;
    least = fmax(least, 1e-9 * fabs(range.high));
    double margin = fmax(0.05 * width, (least - width) / 2);
    return (struct ga_range){range.low - margin, range.high + margin};
}

double ga_axis_fraction(const struct ga_axis *axis, double value) {
    struct ga_range range = axis->range;
    if (axis->logarithmic)
        return value > 0 ? log(value / range.low) / log(range.high / range.low) : -1;
    return (value - range.low) / (range.high - range.low);
}

static void add_tick(struct ga_ticks *ticks, double value, struct ga_numeral label) {
    ticks->values[ticks->count] = value;
    ticks->labels[ticks->count++] = label;
}

static struct ga_ticks decade_ticks(struct ga_range range, int wanted) {
    struct ga_ticks ticks = {0};
    int first = (int)ceil(log10(range.low) - 1e-9);
    int last = (int)floor(log10(range.high) + 1e-9);
    int stride = 1 + (last - first) / (wanted + 1);
    for (int power = first; power <= last; power += stride)
        add_tick(&ticks, pow(10, power), ga_significant(pow(10, power), 1));
    return ticks;
}

/* 1, 2 or 5 times a power of ten. */
static double round_step(double rough) {
    double power = pow(10, floor(log10(rough)));
    if (rough > 7.1 * power)
        return 10 * power;
    if (rough > 3.2 * power)
        return 5 * power;
    return rough > 1.42 * power ? 2 * power : power;
}

struct ga_ticks ga_axis_ticks(const struct ga_axis *axis, int wanted) {
    struct ga_range range = axis->range;
    if (axis->logarithmic)
        return decade_ticks(range, wanted);
    double step = axis->step > 0 ? axis->step : round_step((range.high - range.low) / wanted);
    int decimals = ga_max(0, (int)ceil(-log10(step) - 1e-9));
    double first = ceil(range.low / step - 1e-9);
    struct ga_ticks ticks = {0};
    for (int i = 0; i < GA_MOST_TICKS && first + i <= range.high / step + 1e-9; i++)
        add_tick(&ticks, (first + i) * step, ga_fixed((first + i) * step, decimals));
    return ticks;
}
