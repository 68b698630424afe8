// One warp to a sequence: its lanes read a bucket's sketches side by side.
#include "kernels/cuda/device.cuh"
#include "kernels/matcher.h"

namespace gapipe {
namespace {

constexpr int block_size = 128;
constexpr int loads_in_flight = 4;

__global__ void file_centres(ga_centre_index index, const ga_filing *filings, size_t count) {
    if (thread_number() >= count)
        return;
    ga_filing filing = filings[thread_number()];
    ga_place_centre(&index, filing);
    atomicMax(&ga_home_bucket(&index, filing.rank, filing.table)->filled, filing.position + 1);
}

// The first candidate that is near, or their count.
__device__ int scan(const ga_centre_index &index, int rank, ga_candidates candidates, int lane) {
    ga_sketch sketch = index.sketches[rank];
    for (int first = 0; first < candidates.count; first += loads_in_flight * warp_size) {
        bool likely[loads_in_flight];
#pragma unroll
        for (int load = 0; load < loads_in_flight; load++) {
            int i = first + load * warp_size + lane;
            ga_sketch other = candidates.sketches[ga_min(i, candidates.count - 1)];
            likely[load] =
                ga_least_differences(sketch, other) <= index.threshold && i < candidates.count;
        }
#pragma unroll
        for (int load = 0; load < loads_in_flight; load++) {
            int start = first + load * warp_size;
            bool near =
                likely[load] &&
                ga_differences(&index, rank, candidates.ranks[start + lane]) <= index.threshold;
            if (unsigned hits = __ballot_sync(whole_warp, near))
                return start + __ffs(int(hits)) - 1;
        }
    }
    return candidates.count;
}

__global__ void find_centres(ga_centre_index index, int first, int count, int *found) {
    Teammate self = join_team(warp_size);
    if (self.team >= count)
        return;
    int rank = first + self.team;
    int centre = rank;
    int limit = index.rivals[rank];
    for (int table = 0; table < index.tables; table++) {
        ga_candidates candidates = ga_find_candidates(&index, rank, table, limit);
        int hit = scan(index, rank, candidates, self.member);
        if (hit < candidates.count)
            centre = limit = candidates.ranks[hit];
    }
    if (self.member == 0)
        found[self.team] = centre;
}

class Matcher {
  public:
    explicit Matcher(const ga_centre_index &host)
        : index_(host), filings_(ga_row(GA_MATCH_BLOCK, host.tables)), found_(GA_MATCH_BLOCK) {
        size_t slots = ga_row(host.count, host.tables);
        move_over(index_.rows, ga_row(host.count, host.words));
        move_over(index_.sketches, size_t(host.count));
        move_over(index_.rivals, size_t(host.count));
        move_over(index_.homes, slots);
        move_over(index_.buckets, ga_row(host.tables, host.table_size));
        move_over(index_.centres, slots);
        move_over(index_.centre_sketches, slots);
    }

    void match(const ga_filing *filings, size_t filing_count, int first, int count, int *found) {
        if (filing_count > 0) {
            filings_.upload(filings, filing_count);
            file_centres<<<blocks_for(filing_count, block_size), block_size>>>(
                index_, filings_.get(), filing_count);
        }
        find_centres<<<blocks_for(ga_row(count, warp_size), block_size), block_size>>>(
            index_, first, count, found_.get());
        check(cudaGetLastError(), "starting work on the GPU");
        check(
            cudaMemcpy(found, found_.get(), size_t(count) * sizeof *found, cudaMemcpyDeviceToHost),
            "running on the GPU");
    }

  private:
    // Points a member of the index at a copy on the GPU.
    template <class T>
    void move_over(T *&array, size_t count) {
        void *copy =
            copies_.emplace_back(reinterpret_cast<const char *>(array), count * sizeof(T)).get();
        array = static_cast<T *>(copy);
    }

    ga_centre_index index_;
    std::vector<DeviceArray<char>> copies_;
    DeviceArray<ga_filing> filings_;
    DeviceArray<int> found_;
};

void *matcher_open(const ga_centre_index *index, char *fault) {
    Matcher *matcher = nullptr;
    attempt(fault, [&] { matcher = make_if_it_fits<Matcher>("use the CPU", *index); });
    return matcher;
}

void matcher_close(void *state) {
    delete static_cast<Matcher *>(state);
}

bool matcher_match(void *state, const ga_filing *filings, size_t filing_count, int first, int count,
                   int *found, char *fault) {
    return attempt(fault, [=] {
        static_cast<Matcher *>(state)->match(filings, filing_count, first, count, found);
    });
}

constexpr ga_gpu_matcher gpu_matcher = {matcher_open, matcher_close, matcher_match};

} // namespace
} // namespace gapipe

const ga_gpu_matcher *ga_find_cuda_matcher(char fault[GA_FAULT_SIZE]) {
    return ga_find_cuda_backend(0, fault) ? &gapipe::gpu_matcher : nullptr;
}
