// Launches that overlap the kernel before them. A generation of a small island is four kernels of a
// few microseconds, and the gaps between them would add a quarter.
#ifndef GA_CUDA_LAUNCH_CUH
#define GA_CUDA_LAUNCH_CUH

#include "kernels/cuda/device.cuh"

namespace gapipe {

// Every thread of a kernel given to launch_early calls this, before it touches memory that other
// kernels write. Such memory must not be read through __ldg, which may move above the wait.
__device__ __forceinline__ void await_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();

#endif
}

// False too on a GPU that runs code compiled for an older one, which lacks the wait.
bool kernels_can_wait();

struct Grid {
    dim3 blocks;
    int threads;
    size_t shared_bytes = 0;
};

template <class... Parameters, class... Arguments>
void launch_early(void (*kernel)(Parameters...), Grid grid, Arguments... arguments) {
    cudaLaunchAttribute early{};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config{
        grid.blocks, unsigned(grid.threads),      grid.shared_bytes, nullptr,
        &early,      kernels_can_wait() ? 1U : 0U};
    check(cudaLaunchKernelEx(&config, kernel, arguments...), "starting a GPU kernel");
}

} // namespace gapipe

#endif
