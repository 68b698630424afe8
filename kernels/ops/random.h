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

#define GA_PHILOX_ROUNDS 10
#define GA_PHILOX_FIRST_FACTOR 0xD2511F53U
#define GA_PHILOX_SECOND_FACTOR 0xCD9E8D57U
#define GA_PHILOX_LOW_STEP 0x9E3779B9U
#define GA_PHILOX_HIGH_STEP 0xBB67AE85U

/* Philox4x32-10 (Salmon et al., SC 2011): cuRAND's on the device, its twin on the host. */
GA_OP struct ga_words ga_philox(struct ga_words counter, uint64_t seed) {
    uint32_t key_low = (uint32_t)seed;
    uint32_t key_high = (uint32_t)(seed >> 32);
#ifdef __CUDA_ARCH__
    uint4 drawn = curand_Philox4x32_10(make_uint4(counter.x, counter.y, counter.z, counter.w),
                                       make_uint2(key_low, key_high));
    return ga_words{drawn.x, drawn.y, drawn.z, drawn.w};
#else
    for (int round = 0; round < GA_PHILOX_ROUNDS; round++) {
        uint64_t first = (uint64_t)GA_PHILOX_FIRST_FACTOR * counter.x;
        uint64_t second = (uint64_t)GA_PHILOX_SECOND_FACTOR * counter.z;
        counter.x = (uint32_t)(second >> 32) ^ counter.y ^ key_low;
        counter.y = (uint32_t)second;
        counter.z = (uint32_t)(first >> 32) ^ counter.w ^ key_high;
        counter.w = (uint32_t)first;
        key_low += GA_PHILOX_LOW_STEP;
        key_high += GA_PHILOX_HIGH_STEP;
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

/* The first words of a stream, in whole blocks, where the CPU has drawn them ahead in vectors. */
struct ga_head_start {
    const uint32_t *word;
    int stride, count;
};

struct ga_stream {
    uint64_t seed;
    struct ga_words counter; /* purpose and block, individual, generation, island */
    struct ga_words unused;  /* a queue, so that it stays in registers on the device */
    int left;
    struct ga_head_start ahead;
};

/* The draws for one individual and purpose, from block `first_block` (below 2^24) on. */
GA_OP struct ga_stream ga_stream_at(struct ga_occasion at, enum ga_purpose purpose, int individual,
                                    int first_block) {
    struct ga_stream stream = {at.seed,
                               {(uint32_t)purpose << 24 | (uint32_t)first_block,
                                (uint32_t)individual, (uint32_t)at.generation, (uint32_t)at.island},
                               {0, 0, 0, 0},
                               0,
                               {NULL, 0, 0}};
    return stream;
}

/* The same draws from block 0 on, with the first taken from `ahead`. */
GA_OP struct ga_stream ga_stream_after(struct ga_head_start ahead, struct ga_occasion at,
                                       enum ga_purpose purpose, int individual) {
    struct ga_stream stream = ga_stream_at(at, purpose, individual, 0);
#ifndef __CUDA_ARCH__
    stream.counter.x += (uint32_t)ahead.count / 4;
    stream.ahead = ahead;
#endif
    return stream;
}

GA_OP uint32_t ga_draw(struct ga_stream *stream) {
#ifndef __CUDA_ARCH__
    if (stream->ahead.count > 0) {
        const uint32_t *word = stream->ahead.word;
        stream->ahead.word += stream->ahead.stride;
        stream->ahead.count--;
        return *word;
    }
#endif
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

/* From N(0, 1). But if a good genome is known, the first starter is that `origin`, and the others
 * lie about it at several scales. */
GA_OP float ga_starter_gene(struct ga_stream *stream, const float *origin, int starter, int gene) {
    float normal = ga_draw_normal(stream);
    if (!origin)
        return normal;
    return fmaf(normal, starter == 0 ? 0 : 0.2F / (float)(1 << starter % 6), origin[gene]);
}

#endif
