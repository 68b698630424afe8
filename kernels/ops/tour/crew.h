/* The threads that share one tour: a whole warp on the GPU, one thread on the CPU. All of them
 * must reach each call here. */
#ifndef GA_OPS_TOUR_CREW_H
#define GA_OPS_TOUR_CREW_H

#include "kernels/ops/op.h"

#ifdef __CUDA_ARCH__
#define GA_CREW_SIZE 32
#define GA_CREW_MEMBER ((int)threadIdx.x % GA_CREW_SIZE)
#else
#define GA_CREW_SIZE 1
#define GA_CREW_MEMBER 0
#endif

/* Steps that cannot be shared out are left to one member. */
GA_OP bool ga_crew_leads(void) {
    return GA_CREW_MEMBER == 0;
}

/* Orders the crew's reads and writes before it against those after it. */
GA_OP void ga_crew_meet(void) {
#ifdef __CUDA_ARCH__
    __syncwarp();
#endif
}

GA_OP int64_t ga_crew_sum(int64_t value) {
#ifdef __CUDA_ARCH__
    for (int distance = GA_CREW_SIZE / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(~0U, value, distance);
#endif
    return value;
}

/* The next free place in a list, for each member that wants one, in order of members. */
GA_OP int ga_crew_claim(int *count, bool wanted) {
    int place = *count;
#ifdef __CUDA_ARCH__
    unsigned claims = __ballot_sync(~0U, wanted);
    place += __popc(claims & ((1U << GA_CREW_MEMBER) - 1));
    *count += __popc(claims);
#else
    *count += wanted;
#endif
    return place;
}

/* A move and what it would add to a tour's length. Ties go to the lower code, so the order in which
 * moves are tried cannot matter. */
struct ga_offer {
    int64_t change, code;
};

GA_OP void ga_consider(struct ga_offer *best, int64_t change, int64_t code) {
    if (change < best->change || (change == best->change && code < best->code)) {
        best->change = change;
        best->code = code;
    }
}

GA_OP struct ga_offer ga_crew_best(struct ga_offer offer) {
#ifdef __CUDA_ARCH__
    for (int distance = GA_CREW_SIZE / 2; distance > 0; distance /= 2)
        ga_consider(&offer, __shfl_xor_sync(~0U, offer.change, distance),
                    __shfl_xor_sync(~0U, offer.code, distance));
#endif
    return offer;
}

#endif
