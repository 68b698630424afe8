// The host's Philox against cuRAND's own, compiled for the host so that no GPU is needed.
#undef QUALIFIERS
#define QUALIFIERS static __forceinline__ __host__ __device__
#include <curand_kernel.h>

#include "kernels/ops/random.h"
#include "tests/support/unit.h"

TEST(streams_match_curand) {
    for (int i = 0; i < 2000; i++) {
        const ga_occasion at{0x9E3779B97F4A7C15U * uint64_t(i), 977 * i, 31 * i};
        const int individual = 7919 * i;
        ga_stream stream = ga_stream_at(at, GA_FOR_MUTATION, individual, i);

        const uint64_t block = uint64_t(individual) << 32 | uint64_t(GA_FOR_MUTATION << 24 | i);
        curandStatePhilox4_32_10_t reference;
        curand_init(at.seed, uint64_t(at.island) << 32 | uint64_t(at.generation), 4 * block,
                    &reference);
        for (int draw = 0; draw < 50; draw++)
            assert_int_equal(ga_draw(&stream), curand(&reference));
    }
}

int main() {
    const CMUnitTest tests[] = {cmocka_unit_test(streams_match_curand)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
