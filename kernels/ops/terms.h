/* Making a genome feasible. A term is one gene or two partners, and its size is their Euclidean
 * length. In a team, a term belongs to the owner of its first gene. */
#ifndef GA_OPS_TERMS_H
#define GA_OPS_TERMS_H

#include "kernels/ops/team.h"

struct ga_term_rules {
    int *partners;  /* by gene, negative for none; NULL if no genome needs repair */
    float limit;    /* on the size of a term */
    int most_terms; /* that are not zero; 0 for any number */
};

GA_OP float ga_clamp_gene(float gene, float limit) {
    float capped = gene < limit ? gene : limit;
    return capped > -limit ? capped : -limit;
}

GA_OP double ga_pair_size(double one, double other) {
    return sqrt(one * one + other * other);
}

/* Returns the term's size afterwards. */
GA_OP float ga_confine_term(float *genome, int gene, int partner, float limit) {
    if (partner < 0) {
        genome[gene] = ga_clamp_gene(genome[gene], limit);
        return fabsf(genome[gene]);
    }
    double size = ga_pair_size(genome[gene], genome[partner]);
    if (size <= limit)
        return (float)size;
    /* Aims inside the disc by more than rounding to float can undo. */
    double shrink = limit / size * (1 - 0x1p-23);
    genome[gene] = (float)(genome[gene] * shrink);
    genome[partner] = (float)(genome[partner] * shrink);
    return (float)ga_pair_size(genome[gene], genome[partner]);
}

/* Orders terms by size, then lower index first. Only a term of size zero is below `genes`. */
GA_OP int64_t ga_term_merit(float size, int gene, int genes) {
    int32_t bits = 0;
    memcpy(&bits, &size, sizeof bits);
    return (int64_t)bits * genes + (genes - 1 - gene);
}

GA_OP int ga_count_merits(const int64_t *merits, int genes, int64_t bar, struct ga_team team) {
    int count = 0;
    for (int g = team.member; g < genes; g += team.size)
        count += (int)(merits[g] >= bar);
    return ga_team_sum(team, count);
}

/* A merit that exactly `wanted` terms reach, by bisection; 0 if no more than that are in use. */
GA_OP int64_t ga_find_bar(const int64_t *merits, int genes, int wanted, struct ga_team team) {
    int64_t low = genes;
    int64_t high = ga_term_merit(INFINITY, 0, genes);
    if (ga_count_merits(merits, genes, low, team) <= wanted)
        return 0;
    for (;;) {
        int64_t bar = low + (high - low) / 2;
        int count = ga_count_merits(merits, genes, bar, team);
        if (count == wanted)
            return bar;
        low = count > wanted ? bar : low;
        high = count > wanted ? high : bar;
    }
}

/* Shrinks terms to the limit, then zeroes all but the largest. A feasible genome keeps its bits,
 * so a resumed run equals an unbroken one. `merits` is scratch by gene, for most_terms only. */
GA_OP void ga_repair(const struct ga_term_rules *rules, int genes, struct ga_team team,
                     int64_t *merits, float *genome) {
    bool thinning = merits && rules->most_terms > 0;
    for (int g = team.member; g < genes; g += team.size) {
        int partner = rules->partners[g];
        bool first = partner < 0 || partner > g;
        float size = first ? ga_confine_term(genome, g, partner, rules->limit) : 0;
        if (thinning)
            merits[g] = ga_term_merit(size, g, genes);
    }
    if (!thinning)
        return;
    int64_t bar = ga_find_bar(merits, genes, rules->most_terms, team);
    for (int g = team.member; g < genes; g += team.size) {
        if (merits[g] < genes || merits[g] >= bar)
            continue;
        genome[g] = 0;
        if (rules->partners[g] >= 0)
            genome[rules->partners[g]] = 0;
    }
}

#endif
