// One block for each patch, and one thread for each particle, which lives in registers.
#include "kernels/cuda/device.cuh"
#include "kernels/spots.h"

namespace gapipe {
namespace {

struct Best {
    double cost;
    float x, y;
};

// Ties go to the lower lane.
__device__ Best best_in_warp(Best mine) {
    double lowest = mine.cost;
    for (int distance = warp_size / 2; distance > 0; distance /= 2)
        lowest = fmin(lowest, __shfl_xor_sync(whole_warp, lowest, distance));
    const int holder = __ffs(int(__ballot_sync(whole_warp, mine.cost == lowest))) - 1;
    return {lowest, __shfl_sync(whole_warp, mine.x, holder),
            __shfl_sync(whole_warp, mine.y, holder)};
}

// Generations take the two boards in turn, so one barrier is enough.
__device__ Best best_in_block(Best mine, int generation) {
    __shared__ Best boards[2][GA_MOST_SPOT_PARTICLES / warp_size];
    const Best best = best_in_warp(mine);
    if (blockDim.x == warp_size)
        return best;
    Best *board = boards[generation % 2];
    const unsigned lane = threadIdx.x % warp_size;
    if (lane == 0)
        board[threadIdx.x / warp_size] = best;
    __syncthreads();
    return best_in_warp(lane < blockDim.x / warp_size ? board[lane] : Best{INFINITY, 0, 0});
}

// Threads past the last particle fly too, but never have a best.
__global__ void __launch_bounds__(GA_MOST_SPOT_PARTICLES)
    fit_spots(ga_spot_search search, const double *patches, ga_centre *centres) {
    double pixels[GA_PATCH_PIXELS];
    for (int i = 0; i < GA_PATCH_PIXELS; i++)
        pixels[i] = patches[ga_row(int(blockIdx.x), GA_PATCH_PIXELS) + i];
    const double goal = ga_spot_goal(&search, pixels);
    const int particle = int(threadIdx.x);
    const ga_spot_start start = ga_draw_spot_start(&search, particle);
    ga_motion x = start.x, y = start.y;
    Best own = {INFINITY, 0, 0};

    for (int generation = 0;; generation++) {
        const double cost = ga_spot_cost(pixels, 1, x.position, y.position);
        if (cost < own.cost && particle < search.particles)
            own = {cost, x.position, y.position};
        const Best swarm = best_in_block(own, generation);
        if (generation == search.generations || swarm.cost <= goal) {
            if (particle == 0)
                centres[blockIdx.x] = {swarm.x, swarm.y, generation};
            return;
        }
        const ga_spot_coefficients coefficients =
            ga_draw_spot_coefficients(&search, particle, generation + 1);
        x = ga_move(&search.rule, coefficients.x, x, own.x, swarm.x);
        y = ga_move(&search.rule, coefficients.y, y, own.y, swarm.y);
    }
}

void fit(const ga_spot_work &work) {
    const size_t count = size_t(work.count);
    const DeviceArray<double> pixels(work.pixels, count * GA_PATCH_PIXELS);
    const DeviceArray<ga_centre> centres(count);
    const int threads = ga_divide_up(work.search.particles, warp_size) * warp_size;
    fit_spots<<<unsigned(count), unsigned(threads)>>>(work.search, pixels.get(), centres.get());
    check(cudaGetLastError(), "starting a GPU kernel");
    check(
        cudaMemcpy(work.centres, centres.get(), count * sizeof(ga_centre), cudaMemcpyDeviceToHost),
        "running on the GPU");
}

} // namespace
} // namespace gapipe

bool ga_cuda_fit_spots(const ga_spot_work *work, char fault[GA_FAULT_SIZE]) {
    return gapipe::attempt(fault, [=] { gapipe::fit(*work); });
}
