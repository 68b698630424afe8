#include "kernels/backend.h"

#include <stdio.h>
#include <stdlib.h>

#include "kernels/cpu/ranking.h"
#include "kernels/cpu/scorer.h"

/* Genes bred or copied per item: enough to dwarf the cost of claiming it. */
enum { GENES_PER_ITEM = 2048 };

struct brood {
    float *genes;
    int64_t *costs;
};

struct cpu {
    struct ga_shard shard;
    int individuals;
    const struct ga_simd_kernels *simd;
    struct ga_pool *pool;
    struct ga_cpu_scorer *scorer;
    struct brood parents, children, survivors;
    uint64_t *wheels;
    struct ga_ranked *ranked, *spare;
    const float **sources; /* where each survivor's genes are */
    int *island_order;
    char description[64];
};

/* One phase's arguments. Its items are slices of islands. */
struct phase {
    struct cpu *cpu;
    int generation;
    int first_starter;
    struct ga_survival survival;
};

struct slice {
    int island, first, end;
};

static int slice_size(const struct ga_shard *shard) {
    return ga_min(ga_divide_up(GENES_PER_ITEM, shard->genes), 128);
}

static struct slice slice_of(const struct ga_shard *shard, int item) {
    int size = slice_size(shard);
    int per_island = ga_divide_up(shard->size, size);
    int first = item % per_island * size;
    return (struct slice){item / per_island, first, ga_min(first + size, shard->size)};
}

static void run_slices(ga_task *task, struct phase phase) {
    const struct ga_shard *shard = &phase.cpu->shard;
    int items = shard->islands * ga_divide_up(shard->size, slice_size(shard));
    ga_pool_run(phase.cpu->pool, task, &phase, items);
}

static float *genome(const struct cpu *cpu, const struct brood *brood, int island, int index) {
    return brood->genes + ga_row(island * cpu->shard.size + index, cpu->shard.genes);
}

static size_t genome_bytes(const struct cpu *cpu, int count) {
    return ga_row(count, cpu->shard.genes) * sizeof(float);
}

static void cpu_close(void *state) {
    struct cpu *cpu = state;
    struct brood *broods[] = {&cpu->parents, &cpu->children, &cpu->survivors};
    for (int i = 0; i < 3; i++) {
        free(broods[i]->genes);
        free(broods[i]->costs);
    }
    free(cpu->wheels);
    free(cpu->ranked);
    free(cpu->spare);
    free(cpu->sources);
    free(cpu->island_order);
    ga_cpu_scorer_close(cpu->scorer);
    ga_pool_close(cpu->pool);
    free(cpu);
}

static bool allocate_brood(const struct cpu *cpu, struct brood *brood) {
    brood->genes = malloc(genome_bytes(cpu, cpu->individuals));
    brood->costs = calloc((size_t)cpu->individuals, sizeof *brood->costs);
    return brood->genes && brood->costs;
}

static bool allocate(struct cpu *cpu, const struct ga_backend_config *config) {
    size_t individuals = (size_t)cpu->individuals;
    cpu->pool = ga_pool_open(config->threads);
    if (cpu->pool)
        cpu->scorer = ga_cpu_scorer_open(config->objective, cpu->shard.genes, cpu->simd, cpu->pool);
    cpu->wheels = calloc(individuals + 1, sizeof *cpu->wheels);
    cpu->ranked = calloc(individuals, sizeof *cpu->ranked);
    cpu->spare = calloc(individuals, sizeof *cpu->spare);
    cpu->sources = calloc(individuals, sizeof *cpu->sources);
    cpu->island_order = calloc((size_t)cpu->shard.islands, sizeof *cpu->island_order);
    return cpu->scorer && cpu->wheels && cpu->ranked && cpu->spare && cpu->sources &&
           cpu->island_order && allocate_brood(cpu, &cpu->parents) &&
           allocate_brood(cpu, &cpu->children) && allocate_brood(cpu, &cpu->survivors);
}

static void *cpu_open(const struct ga_backend_config *config, char fault[GA_FAULT_SIZE]) {
    const struct ga_simd_kernels *simd = ga_simd_find(config->simd);
    if (!simd) {
        snprintf(fault, GA_FAULT_SIZE, "this processor lacks that instruction set; use auto");
        return NULL;
    }
    struct cpu *cpu = malloc(sizeof *cpu);
    if (cpu) {
        *cpu = (struct cpu){.shard = config->shard,
                            .individuals = config->shard.islands * config->shard.size,
                            .simd = simd};
        if (allocate(cpu, config)) {
            int threads = ga_pool_threads(cpu->pool);
            snprintf(cpu->description, sizeof cpu->description, "cpu (%s, %d thread%s)", simd->name,
                     threads, threads == 1 ? "" : "s");
            return cpu;
        }
        cpu_close(cpu);
    }
    snprintf(fault, GA_FAULT_SIZE, "out of memory; use a smaller population or fewer islands");
    return NULL;
}

static const char *cpu_describe(const void *state) {
    return ((const struct cpu *)state)->description;
}

static void cpu_load(void *state, const float *genes) {
    struct cpu *cpu = state;
    memcpy(cpu->children.genes, genes, genome_bytes(cpu, cpu->individuals));
}

static struct ga_island island_of(const struct phase *phase, int island) {
    const struct cpu *cpu = phase->cpu;
    return ga_shard_island(&cpu->shard, island, phase->generation, cpu->parents.genes, cpu->wheels);
}

static void spawn_slice(void *context, int item, int thread) {
    (void)thread;
    const struct phase *phase = context;
    const struct cpu *cpu = phase->cpu;
    struct slice slice = slice_of(&cpu->shard, item);
    struct ga_island island = island_of(phase, slice.island);
    for (int i = slice.first; i < slice.end; i++)
        ga_spawn(&cpu->shard.operators, &island, phase->first_starter + i, (struct ga_team){0, 1},
                 genome(cpu, &cpu->children, slice.island, i));
}

static void cpu_spawn(void *state, int first_starter) {
    run_slices(spawn_slice, (struct phase){.cpu = state, .first_starter = first_starter});
}

static void breed_slice(void *context, int item, int thread) {
    (void)thread;
    const struct phase *phase = context;
    const struct cpu *cpu = phase->cpu;
    struct slice slice = slice_of(&cpu->shard, item);
    struct ga_island island = island_of(phase, slice.island);
    cpu->simd->breed(&cpu->shard.operators, &island, slice.first, slice.end,
                     genome(cpu, &cpu->children, slice.island, 0));
}

static void cpu_breed(void *state, int generation) {
    run_slices(breed_slice, (struct phase){.cpu = state, .generation = generation});
}

static void order_islands(struct cpu *cpu) {
    int islands = cpu->shard.islands;
    for (int i = 0; i < islands; i++)
        cpu->ranked[i] = (struct ga_ranked){cpu->parents.costs[ga_row(i, cpu->shard.size)], i};
    const struct ga_ranked *sorted = ga_rank(cpu->ranked, cpu->spare, islands);
    for (int i = 0; i < islands; i++)
        cpu->island_order[i] = sorted[i].index;
}

static void cpu_fetch_migrants(void *state, int generation) {
    struct cpu *cpu = state;
    const struct ga_shard *shard = &cpu->shard;
    order_islands(cpu);
    for (int island = 0; island < shard->islands; island++) {
        struct ga_peers peers = {shard->islands, island, cpu->island_order};
        struct ga_occasion at = ga_shard_occasion(shard, island, generation);
        for (int slot = 0; slot < shard->migration.migrants; slot++) {
            struct ga_migrant migrant =
                ga_pick_migrant(&shard->migration, peers, slot, at, GA_FOR_ISLAND_MIGRATION);
            memcpy(genome(cpu, &cpu->children, island, slot),
                   genome(cpu, &cpu->parents, migrant.peer, migrant.rank), genome_bytes(cpu, 1));
            cpu->children.costs[island * shard->size + slot] =
                cpu->parents.costs[migrant.peer * shard->size + migrant.rank];
        }
    }
}

static void cpu_build_wheels(void *state) {
    struct cpu *cpu = state;
    const struct ga_operators *ops = &cpu->shard.operators;
    const int64_t *costs = cpu->parents.costs;
    for (int i = 0; i < cpu->individuals; i++)
        cpu->wheels[i + 1] =
            cpu->wheels[i] + ga_mating_share(ops->mating_weight, costs[i],
                                             costs[i - i % cpu->shard.size], ops->mating_unit);
}

static void cpu_score(void *state) {
    struct cpu *cpu = state;
    ga_cpu_score(cpu->scorer, cpu->children.genes, cpu->individuals, cpu->children.costs);
}

static void choose_survivors(void *context, int island, int thread) {
    (void)thread;
    const struct phase *phase = context;
    const struct cpu *cpu = phase->cpu;
    struct ga_survival survival = phase->survival;
    int size = cpu->shard.size;
    int first = island * size;
    const int64_t *parents = cpu->parents.costs + first;
    const int64_t *children = cpu->children.costs + first;

    int64_t hopeless = survival.parents == size ? parents[size - 1] : INT64_MAX;
    int hopeful = 0;
    for (int i = 0; i < survival.offered; i++) {
        cpu->ranked[first + hopeful] = (struct ga_ranked){children[i], i};
        hopeful += children[i] < hopeless;
    }
    const struct ga_ranked *child = ga_rank(cpu->ranked + first, cpu->spare + first, hopeful);
    const struct ga_ranked *last = child + ga_min(hopeful, survival.taken);

    int parent = 0;
    for (int i = first; i < first + size; i++) {
        if (child < last && (parent == survival.parents || child->cost < parents[parent])) {
            cpu->survivors.costs[i] = child->cost;
            cpu->sources[i] = genome(cpu, &cpu->children, island, child++->index);
        } else {
            cpu->survivors.costs[i] = parents[parent];
            cpu->sources[i] = genome(cpu, &cpu->parents, island, parent++);
        }
    }
}

static void gather_slice(void *context, int item, int thread) {
    (void)thread;
    const struct cpu *cpu = ((const struct phase *)context)->cpu;
    struct slice slice = slice_of(&cpu->shard, item);
    for (int i = slice.first; i < slice.end; i++)
        memcpy(genome(cpu, &cpu->survivors, slice.island, i),
               cpu->sources[slice.island * cpu->shard.size + i], genome_bytes(cpu, 1));
}

static void cpu_select(void *state, struct ga_survival survival) {
    struct cpu *cpu = state;
    struct phase phase = {.cpu = cpu, .survival = survival};
    ga_pool_run(cpu->pool, choose_survivors, &phase, cpu->shard.islands);
    run_slices(gather_slice, phase);
    struct brood retired = cpu->parents;
    cpu->parents = cpu->survivors;
    cpu->survivors = retired;
}

static const char *cpu_read_best(void *state, int64_t *cost_per_island) {
    const struct cpu *cpu = state;
    for (int i = 0; i < cpu->shard.islands; i++)
        cost_per_island[i] = cpu->parents.costs[ga_row(i, cpu->shard.size)];
    return NULL;
}

static const char *cpu_read_parents(void *state, float *genes, int64_t *costs) {
    const struct cpu *cpu = state;
    memcpy(genes, cpu->parents.genes, genome_bytes(cpu, cpu->individuals));
    memcpy(costs, cpu->parents.costs, (size_t)cpu->individuals * sizeof *costs);
    return NULL;
}

const struct ga_backend ga_cpu_backend = {
    .open = cpu_open,
    .close = cpu_close,
    .describe = cpu_describe,
    .load = cpu_load,
    .spawn = cpu_spawn,
    .breed = cpu_breed,
    .fetch_migrants = cpu_fetch_migrants,
    .build_wheels = cpu_build_wheels,
    .score = cpu_score,
    .select = cpu_select,
    .read_best = cpu_read_best,
    .read_parents = cpu_read_parents,
};
