// From sorted keys to costs (see ops/dispersion.h). A team is Lanes neighbouring threads, of which
// this one is number `part`. Sums are modulo 2^64.
#ifndef GA_CUDA_PAIR_SUMS_CUH
#define GA_CUDA_PAIR_SUMS_CUH

#include <climits>
#include <type_traits>

#include "kernels/cuda/scorer.cuh"
#include "kernels/cuda/warp_sort.cuh"

namespace gapipe {

template <class Key>
constexpr bool is_wide = std::is_same_v<Key, WideKey>;

__device__ __forceinline__ WideKey wide_key(int residual, float weight) {
    return WideKey(uint64_t(residual) << 32 | __float_as_uint(weight));
}

__device__ __forceinline__ double weight_of(WideKey key) {
    return __uint_as_float(unsigned(key));
}

template <int Lanes>
__device__ __forceinline__ uint64_t sum_over_team(uint64_t sum) {
#pragma unroll
    for (int distance = Lanes / 2; distance > 0; distance /= 2)
        sum += __shfl_xor_sync(whole_warp, sum, distance);
    return sum;
}

// The team's share of the pair sum, padding included.
template <int Lanes, int Held>
__device__ __forceinline__ uint64_t weigh_by_rank(const int (&sorted)[Held], int first_rank,
                                                  int rows) {
    const int first_weight = 2 * first_rank - rows + 1;
    uint64_t sum = 0;
#pragma unroll
    for (int i = 0; i < Held; i++)
        sum += uint64_t(int64_t(sorted[i]) * (first_weight + 2 * i));
    return sum_over_team<Lanes>(sum);
}

// The weight that this thread and the earlier ones of its team hold.
template <int Lanes, int Held>
__device__ __forceinline__ double weight_so_far(const WideKey (&sorted)[Held], int part) {
    double weight = 0;
#pragma unroll
    for (int i = 0; i < Held; i++)
        weight += weight_of(sorted[i]);
#pragma unroll
    for (int distance = 1; distance < Lanes; distance *= 2) {
        const double earlier = __shfl_up_sync(whole_warp, weight, unsigned(distance), Lanes);
        weight += part >= distance ? earlier : 0;
    }
    return weight;
}

// The team's share of the weighted pair sum. `so_far` is the weight up to this thread's last row.
template <int Lanes, int Held>
__device__ __forceinline__ uint64_t weigh_by_balance(const WideKey (&sorted)[Held], double so_far,
                                                     double total) {
    double balance = 2 * so_far - total;
    uint64_t sum = 0;
#pragma unroll
    for (int i = Held - 1; i >= 0; i--) {
        const double weight = weight_of(sorted[i]);
        balance -= weight;
        sum += uint64_t(ga_weighted_share(int(sorted[i] >> 32), weight, balance));
        balance -= weight;
    }
    return sum_over_team<Lanes>(sum);
}

// Padding rows all hold INT_MAX and sort last. By rank, their weights add up to a known number; as
// wide keys they weigh nothing.
template <class Key>
__device__ __forceinline__ void add_cost(const DeviceSet &set, uint64_t sum, int64_t *cost) {
    if constexpr (!is_wide<Key>)
        sum -= uint64_t(INT_MAX) * ga_row(set.padded_rows, set.padded_rows - set.rows);
    atomicAdd(reinterpret_cast<unsigned long long *>(cost),
              uint64_t(ga_dispersion_cost(int64_t(sum), set.cost_factor)));
}

} // namespace gapipe

#endif
