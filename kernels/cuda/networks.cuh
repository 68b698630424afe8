// Sorting networks over the registers of one thread, laid out at compile time for any length.
#ifndef GA_CUDA_NETWORKS_CUH
#define GA_CUDA_NETWORKS_CUH

#include <limits>
#include <type_traits>
#include <utility>

#include "kernels/cuda/device.cuh"

namespace gapipe {

// A key is a residual alone, as a float, since rounding it later keeps the order. With row weights
// it is the rounded residual, made positive, above the bits of the weight. Such keys are in the
// same order when read as doubles.
using WideKey = int64_t;

template <class Key>
constexpr bool is_wide = std::is_same_v<Key, WideKey>;

// No less than any other key.
template <class Key>
constexpr Key greatest_key = is_wide<Key> ? Key(INT64_C(0x7FE) << 52)
                                          : Key(std::numeric_limits<Key>::infinity());

constexpr int most_held = 40;

// Not a literal, which the compiler would turn from multiplications back into subtractions.
static __constant__ unsigned minus_one = ~0U;

// Minima and maxima share a pipe that runs at half rate and limits the sort. So every other
// comparator finds the larger key as a + b - least, from the keys' bits, on the idle multiplier.
template <bool OnMultiplier>
__device__ __forceinline__ void order(float &low, float &high) {
    const float least = fminf(low, high);
    if constexpr (OnMultiplier) {
        const unsigned change = __float_as_uint(low) * minus_one + __float_as_uint(least);
        high = __uint_as_float(change * minus_one + __float_as_uint(high));
    } else {
        high = fmaxf(low, high);
    }
    low = least;
}

// Where doubles are fast, comparing them spares the pipe that selects.
__device__ __forceinline__ bool is_less(WideKey a, WideKey b) {
#if __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
    return __longlong_as_double(a) < __longlong_as_double(b);
#else
    return a < b;
#endif
}

template <bool OnMultiplier>
__device__ __forceinline__ void order(WideKey &low, WideKey &high) {
    const bool swapped = is_less(high, low);
    const WideKey least = swapped ? high : low;
    high = swapped ? low : high;
    low = least;
}

struct Network {
    static constexpr int most_comparators = most_held * most_held / 4;
    int size = 0;
    int low[most_comparators] = {};
    int high[most_comparators] = {};

    constexpr void compare(int first, int second) {
        low[size] = first;
        high[size++] = second;
    }

    // Batcher's merge exchange (Knuth, TAOCP 5.2.2, Algorithm M).
    constexpr void sort(int first, int count) {
        int top = 1;
        while (2 * top < count)
            top *= 2;
        for (int bit = top; bit > 0; bit /= 2)
            for (int reach = 2 * top; reach > bit; reach /= 2) {
                const bool opening = reach == 2 * top;
                const int distance = opening ? bit : reach - bit;
                for (int i = 0; i + distance < count; i++)
                    if (((i & bit) == 0) == opening)
                        compare(first + i, first + i + distance);
            }
    }

    // Halving keeps a run bitonic only while its length is even.
    constexpr void merge(int count, bool mirrored) {
        int run = count;
        for (; run % 2 == 0; run /= 2)
            for (int i = 0; i < count; i++)
                if (i % run < run / 2)
                    compare(i, mirrored && run == count ? count - 1 - i : i + run / 2);
        for (int first = 0; first < count; first += run)
            sort(first, run);
    }
};

enum class Keys : uint8_t { shuffled, bitonic, sorted_halves };

template <Keys Given, int Count>
constexpr Network network_for = [] {
    Network network;
    if (Given == Keys::shuffled)
        network.sort(0, Count);
    else
        network.merge(Count, Given == Keys::sorted_halves);
    return network;
}();

template <int Index>
constexpr int constant = Index; // device code may read a network only at compile time

// A list, since a fold expression may not be so long.
template <Keys Given, class Key, int Held, int... Numbers>
__device__ __forceinline__ void run_comparators(Key (&x)[Held],
                                                std::integer_sequence<int, Numbers...> /*all*/) {
    [[maybe_unused]] const bool in_turn[] = {
        (order<Numbers % 2 == 0>(x[constant<network_for<Given, Held>.low[Numbers]>],
                                 x[constant<network_for<Given, Held>.high[Numbers]>]),
         true)...};
}

template <Keys Given, class Key, int Held>
__device__ __forceinline__ void sort_in_thread(Key (&x)[Held]) {
    run_comparators<Given>(x, std::make_integer_sequence<int, network_for<Given, Held>.size>());
}

} // namespace gapipe

#endif
