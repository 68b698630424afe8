#include "kernels/cuda/relaxed_scorer.cuh"

namespace gapipe {
namespace {

constexpr int block_size = 128;

__host__ __device__ int task_count(const ga_relaxed_round &round) {
    return round.conformer_count * round.genome_count;
}

__global__ void list_tasks(ga_relaxed_round round, bool warm, ga_relax_task *tasks) {
    const int number = int(thread_number());
    if (number < task_count(round))
        tasks[number] = warm ? ga_warm_task(&round, number) : round.conformers[number].task;
}

__global__ void add_parts(ga_relaxed_round round, const float *ends, const ga_minimum *minima,
                          int64_t *costs) {
    const int number = int(thread_number());
    if (number < task_count(round))
        atomicAdd(reinterpret_cast<unsigned long long *>(costs + number % round.genome_count),
                  static_cast<unsigned long long>(ga_relaxed_cost(&round, number, ends, minima)));
}

unsigned blocks_of(const ga_relaxed_round &round) {
    return blocks_for(size_t(task_count(round)), block_size);
}

} // namespace

RelaxedScorer::RelaxedScorer(const ga_dispersion &objective, int genes, int genome_count,
                             const cudaDeviceProp &device)
    : genome_count_(genome_count), room_(ga_genomes_per_round(objective.relaxed, genome_count)),
      relaxer_(objective.relaxed->models, objective.relaxed->model_count, device) {
    const ga_relaxed_objective &relaxed = *objective.relaxed;
    conformers_ = {relaxed.conformers, size_t(relaxed.conformer_count)};
    watched_ = {relaxed.watched, relaxed.watched_count};
    origin_ = {objective.origin, size_t(genes)};
    starts_ = {relaxed.poses, relaxed.pose_floats};
    ends_ = DeviceArray<float>(size_t(room_) * relaxed.pose_floats);
    tasks_ = DeviceArray<ga_relax_task>(ga_row(room_, relaxed.conformer_count));
    minima_ = DeviceArray<ga_minimum>(ga_row(room_, relaxed.conformer_count));
    round_ = {conformers_.get(),   watched_.get(),          relaxed.conformer_count, 1, genes,
              relaxed.pose_floats, objective.cost_per_score};
}

void RelaxedScorer::relax(const ga_relaxed_round &round, bool warm, const float *genomes,
                          float *ends) const {
    list_tasks<<<blocks_of(round), block_size>>>(round, warm, tasks_.get());
    ga_relax_batch batch{};
    batch.count = task_count(round);
    batch.tasks = tasks_.get();
    batch.starts = starts_.get();
    batch.amplitudes = genomes;
    batch.ends = ends;
    batch.minima = minima_.get();
    relaxer_.queue(batch);
}

void RelaxedScorer::add_costs(Brood children) {
    if (!warmed_) // a constructor may not launch kernels: see make_if_it_fits
        relax(round_, false, origin_.get(), starts_.get());
    warmed_ = true;
    ga_relaxed_round round = round_;
    for (int first = 0; first < genome_count_; first += room_) {
        round.genome_count = ga_min(room_, genome_count_ - first);
        relax(round, true, children.genes + ga_row(first, round.genes), ends_.get());
        add_parts<<<blocks_of(round), block_size>>>(round, ends_.get(), minima_.get(),
                                                    children.costs + first);
    }
}

} // namespace gapipe
