#include "lib/problems/knapsack/model.h"

#include <stdlib.h>

/* Items go in order of class, then of falling value per weight. */
enum item_class { WEIGHTLESS, ORDINARY, USELESS };

struct entry {
    ga_product key;
    struct ga_load load;
    int index;
};

static enum item_class class_of(struct ga_load item, int64_t capacity) {
    if (item.weight == 0)
        return WEIGHTLESS;
    return item.weight > capacity || item.value == 0 ? USELESS : ORDINARY;
}

static int compare_entries(const void *left, const void *right) {
    const struct entry *a = left;
    const struct entry *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    ga_product lead =
        (ga_product)a->load.value * b->load.weight - (ga_product)b->load.value * a->load.weight;
    if (lead != 0)
        return lead > 0 ? -1 : 1;
    return a->index - b->index;
}

static void rank_items(struct ga_knapsack_model *model, struct entry *entries) {
    struct ga_knapsack *sack = &model->sack;
    for (int i = 0; i < sack->count; i++) {
        struct ga_load item = model->instance.items[i];
        entries[i] = (struct entry){class_of(item, sack->capacity), item, i};
        sack->useful += entries[i].key != USELESS;
    }
    qsort(entries, (size_t)sack->count, sizeof *entries, compare_entries);
    for (int gene = 0; gene < sack->count; gene++) {
        sack->items[gene] = entries[gene].load;
        model->item_of[gene] = entries[gene].index;
        model->gene_of[entries[gene].index] = gene;
    }
}

static void find_break(struct ga_knapsack *sack) {
    while (sack->break_item < sack->useful &&
           sack->items[sack->break_item].weight <= sack->capacity - sack->break_load.weight)
        sack->break_load = ga_load_with(sack->break_load, sack->items[sack->break_item++], true);
    for (int gene = 0; gene < sack->useful; gene++)
        if (gene % 32 == 0 || sack->items[gene].weight < sack->lightest[gene / 32])
            sack->lightest[gene / 32] = sack->items[gene].weight;
}

ga_product ga_reduced_cost(const struct ga_knapsack *sack, int gene) {
    struct ga_load item = sack->items[gene];
    struct ga_load pivot = sack->items[sack->break_item];
    ga_product lead = (ga_product)item.value * pivot.weight - (ga_product)pivot.value * item.weight;
    return lead < 0 ? -lead : lead;
}

static void rank_doubts(struct ga_knapsack *sack, struct entry *entries) {
    for (int gene = 0; gene < sack->useful; gene++)
        entries[gene] =
            (struct entry){.key = sack->break_item < sack->useful ? ga_reduced_cost(sack, gene) : 0,
                           .index = gene};
    qsort(entries, (size_t)sack->useful, sizeof *entries, compare_entries);
    for (int i = 0; i < sack->useful; i++)
        sack->doubtful[i] = entries[i].index;
}

bool ga_knapsack_model_build(struct ga_knapsack_model *model) {
    struct ga_knapsack *sack = &model->sack;
    size_t count = (size_t)model->instance.count;
    size_t words = (size_t)ga_words_for_bits(model->instance.count);
    *sack = (struct ga_knapsack){.count = model->instance.count,
                                 .capacity = model->instance.capacity,
                                 .items = calloc(count, sizeof *sack->items),
                                 .lightest = calloc(words, sizeof *sack->lightest),
                                 .doubtful = calloc(count, sizeof *sack->doubtful)};
    model->item_of = calloc(count, sizeof *model->item_of);
    model->gene_of = calloc(count, sizeof *model->gene_of);
    struct entry *entries = calloc(count, sizeof *entries);
    uint32_t *row = calloc(words, sizeof *row);
    bool ok = sack->items && sack->lightest && sack->doubtful && model->item_of && model->gene_of &&
              entries && row;
    if (ok) {
        rank_items(model, entries);
        find_break(sack);
        rank_doubts(sack, entries);
        ga_top_up(sack, NULL, row, &model->greedy);
    }
    free(entries);
    free(row);
    return ok;
}

void ga_knapsack_model_free(struct ga_knapsack_model *model) {
    free(model->instance.items);
    free(model->sack.items);
    free(model->sack.lightest);
    free(model->sack.doubtful);
    free(model->item_of);
    free(model->gene_of);
}
