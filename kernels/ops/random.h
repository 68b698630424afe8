/* Counter-based random numbers. A draw is a pure function of the seed and of what it is for, so
 * no generator state is stored and the division of work among threads cannot matter. */
#ifndef GA_OPS_RANDOM_H
#define GA_OPS_RANDOM_H

#include "kernels/ops/elementary.h"

#ifdef __CUDACC__
#include <curand_philox4x32_x.h> /* curand_kernel.h adds 200 kB of tables to every object */
#endif

struct ga_words {
    uint32_t x, y, z, w;
};

/* Philox4x32-10 (Salmon et al., SC 2011): cuRAND's on the device, its twin on the host. */
GA_OP struct ga_words ga_philox(struct ga_words counter, uint64_t seed) {
    uint32_t key_low = (uint32_t)seed;
    uint32_t key_high = (uint32_t)(seed >> 32);
#ifdef __CUDA_ARCH__
    uint4 drawn = curand_Philox4x32_10(make_uint4(counter.x, counter.y, counter.z, counter.w),
                                       make_uint2(key_low, key_high));
    return ga_words{drawn.x, drawn.y, drawn.z, drawn.w};
#else
    for (int round = 0; round < 10; round++) {
        uint64_t first = (uint64_t)0xD2511F53U * counter.x;
        uint64_t second = (uint64_t)0xCD9E8D57U * counter.z;
        counter.x = (uint32_t)(second >> 32) ^ counter.y ^ key_low;
        counter.y = (uint32_t)second;
        counter.z = (uint32_t)(first >> 32) ^ counter.w ^ key_high;
        counter.w = (uint32_t)first;
        key_low += 0x9E3779B9U;
        key_high += 0xBB67AE85U;
    }
    return counter;
#endif
}

enum ga_purpose {
    GA_FOR_SPAWNING,
    GA_FOR_MATING,
    GA_FOR_MUTATION,
    GA_FOR_DIFFERENCES,
    GA_FOR_ISLAND_MIGRATION,
    GA_FOR_SHARD_MIGRATION,
};

/* Where and when draws are made. Islands are numbered across all shards. */
struct ga_occasion {
    uint64_t seed;
    int generation;
    int island;
};

struct ga_stream {
    uint64_t seed;
    struct ga_words counter; /* purpose and block, individual, generation, island */
    struct ga_words unused;  /* a queue, so that it stays in registers on the device */
    int left;
};

/* The draws for one individual and purpose, from block `first_block` (below 2^24) on. */
GA_OP struct ga_stream ga_stream_at(struct ga_occasion at, enum ga_purpose purpose, int individual,
                                    int first_block) {
    struct ga_stream stream = {at.seed,
                               {(uint32_t)purpose << 24 | (uint32_t)first_block,
                                (uint32_t)individual, (uint32_t)at.generation, (uint32_t)at.island},
                               {0, 0, 0, 0},
                               0};
    return stream;
}

GA_OP uint32_t ga_draw(struct ga_stream *stream) {
    if (stream->left == 0) {
        stream->unused = ga_philox(stream->counter, stream->seed);
        stream->counter.x++;
        stream->left = 4;
    }
    uint32_t word = stream->unused.x;
    stream->unused.x = stream->unused.y;
    stream->unused.y = stream->unused.z;
    stream->unused.z = stream->unused.w;
    stream->left--;
    return word;
}

/* 0 .. count - 1. */
GA_OP int ga_draw_below(struct ga_stream *stream, int count) {
    return (int)((uint64_t)ga_draw(stream) * (uint32_t)count >> 32);
}

/* 0 .. count - 1 except `taken`. */
GA_OP int ga_draw_other(struct ga_stream *stream, int count, int taken) {
    int drawn = ga_draw_below(stream, count - 1);
    return drawn + (drawn >= taken);
}

/* In [0, 1). */
GA_OP float ga_draw_unit(struct ga_stream *stream) {
    return (float)(ga_draw(stream) >> 8) * (1.0F / 16777216.0F);
}

GA_OP float ga_draw_sign(struct ga_stream *stream) {
    return ga_draw(stream) >> 31 ? -1.0F : 1.0F;
}

/* Exponential with mean 1. */
GA_OP float ga_draw_exponential(struct ga_stream *stream) {
    return -ga_log(1 - ga_draw_unit(stream));
}

/* Standard normal, by Box and Muller, from three words. */
GA_OP float ga_draw_normal(struct ga_stream *stream) {
    float radius = sqrtf(2 * ga_draw_exponential(stream));
    float cosine = ga_cos(1.57079633F * ga_draw_unit(stream));
    return ga_draw_sign(stream) * radius * cosine;
}

#endif
