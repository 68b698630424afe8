// From sorted keys to costs (see ops/dispersion.h). Sums are modulo 2^64.
#ifndef GA_CUDA_PAIR_SUMS_CUH
#define GA_CUDA_PAIR_SUMS_CUH

#include <climits>

#include "kernels/cuda/device_set.cuh"
#include "kernels/cuda/warp_sort.cuh"

namespace gapipe {

constexpr int residual_bias = 1 << 30;

// Padding comes down to just above any real residual.
__device__ __forceinline__ WideKey wide_key(float residual, float weight) {
    const int rounded = __float2int_rn(fminf(residual, 0.997F * float(residual_bias)));
    return WideKey(uint64_t(rounded + residual_bias) << 32 | __float_as_uint(weight));
}

__device__ __forceinline__ int residual_of(WideKey key) {
    return int(key >> 32) - residual_bias;
}

__device__ __forceinline__ double weight_of(WideKey key) {
    return __uint_as_float(unsigned(key));
}

__device__ __forceinline__ uint64_t sum_over_team(uint64_t sum, SortTeam team) {
    for (int distance = team.size / 2; distance > 0; distance /= 2)
        sum += __shfl_xor_sync(whole_warp, sum, distance);
    return sum;
}

// This thread's share of the pair sum, padding included.
template <int Held>
__device__ __forceinline__ uint64_t weigh_by_rank(const float (&sorted)[Held], int first_rank,
                                                  int rows) {
    int first_weight = 2 * first_rank - rows + 1;
    asm volatile("" : "+r"(first_weight)); // or the compiler keeps all the weights, in 64 bits
    uint64_t sum = 0;
#pragma unroll
    for (int i = 0; i < Held; i++)
        sum += uint64_t(int64_t(__float2int_rn(sorted[i])) * (first_weight + 2 * i));
    return sum;
}

// The weight that this thread and the earlier ones of its team hold.
template <int Held>
__device__ __forceinline__ double weight_so_far(const WideKey (&sorted)[Held], SortTeam team) {
    double weight = 0;
#pragma unroll
    for (const WideKey key : sorted)
        weight += weight_of(key);
    for (int distance = 1; distance < team.size; distance *= 2) {
        const double earlier = __shfl_up_sync(whole_warp, weight, unsigned(distance));
        weight += team.member >= distance ? earlier : 0;
    }
    return weight;
}

// This thread's share of the weighted pair sum. `so_far` is the weight up to its last row.
template <int Held>
__device__ __forceinline__ uint64_t weigh_by_balance(const WideKey (&sorted)[Held], double so_far,
                                                     double total) {
    double balance = 2 * so_far - total;
    uint64_t sum = 0;
#pragma unroll
    for (int i = Held - 1; i >= 0; i--) {
        const double weight = weight_of(sorted[i]);
        balance -= weight;
        sum += uint64_t(ga_weighted_share(residual_of(sorted[i]), weight, balance));
        balance -= weight;
    }
    return sum;
}

// Padding rows are infinite, sort last and round to INT_MAX. By rank, their weights add up to a
// known number; as wide keys they weigh nothing.
template <class Key>
__device__ __forceinline__ void add_cost(const DeviceSet &set, int padded_rows, uint64_t sum,
                                         int64_t *cost) {
    if constexpr (!is_wide<Key>)
        sum -= uint64_t(INT_MAX) * ga_row(padded_rows, padded_rows - set.rows);
    atomicAdd(reinterpret_cast<unsigned long long *>(cost),
              uint64_t(ga_dispersion_cost(int64_t(sum), set.cost_factor)));
}

} // namespace gapipe

#endif
