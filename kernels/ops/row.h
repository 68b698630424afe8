/* What the words of a row may hold. */
#ifndef GA_OPS_ROW_H
#define GA_OPS_ROW_H

#include "kernels/ops/op.h"

/* Words that hold reals are read and written only as floats, or by memcpy. */
GA_OP float *ga_as_reals(uint32_t *words) {
    void *untyped = words;
    return (float *)untyped;
}

/* Bit g is bit g % 32 of word g / 32. The last word's spare bits are zero. */
GA_OP int ga_words_for_bits(int bits) {
    return ga_divide_up(bits, 32);
}

GA_OP bool ga_bit(const uint32_t *words, int index) {
    return words[index >> 5] >> (index & 31) & 1;
}

GA_OP void ga_set_bit(uint32_t *words, int index, bool value) {
    uint32_t mask = 1U << (index & 31);
    words[index >> 5] = value ? words[index >> 5] | mask : words[index >> 5] & ~mask;
}

/* A count takes two words, the low one first. */
GA_OP int64_t ga_load_count(const uint32_t *words) {
    return (int64_t)((uint64_t)words[1] << 32 | words[0]);
}

GA_OP void ga_store_count(uint32_t *words, int64_t count) {
    words[0] = (uint32_t)count;
    words[1] = (uint32_t)((uint64_t)count >> 32);
}

#endif
