/* Stands in for the rest of this folder where there is no CUDA toolkit. */
#include <stdio.h>

#include "kernels/backend.h"
#include "kernels/matcher.h"
#include "kernels/relax.h"
#include "kernels/spots.h"

const struct ga_backend *ga_find_cuda_backend(int shard, char fault[GA_FAULT_SIZE]) {
    (void)shard;
    snprintf(fault, GA_FAULT_SIZE, "this build has no CUDA; rebuild with nvcc on PATH");
    return NULL;
}

bool ga_cuda_fit_spots(const struct ga_spot_work *work, char fault[GA_FAULT_SIZE]) {
    (void)work;
    return ga_find_cuda_backend(0, fault) != NULL;
}

const struct ga_gpu_matcher *ga_find_cuda_matcher(char fault[GA_FAULT_SIZE]) {
    ga_find_cuda_backend(0, fault);
    return NULL;
}

const struct ga_minimiser *ga_cuda_minimiser(void) {
    return NULL;
}
