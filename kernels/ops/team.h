/* Neighbouring GPU threads that share one genome. On the CPU a team is one thread. */
#ifndef GA_OPS_TEAM_H
#define GA_OPS_TEAM_H

#include "kernels/ops/op.h"

/* This thread writes genes member, member + size, ...; size is a power of two up to 32. */
struct ga_team {
    int member, size;
};

/* Every member must call it, and each gets the total. */
GA_OP int ga_team_sum(struct ga_team team, int value) {
#ifdef __CUDA_ARCH__
    unsigned members = 0xFFFFFFFFU >> (32 - team.size) << (threadIdx.x % 32 - team.member);
    for (int distance = team.size / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(members, value, distance);
#else
    (void)team;
#endif
    return value;
}

#endif
