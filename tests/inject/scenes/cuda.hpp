// The scenes for CUDA alone.
#pragma once

#include "support.hpp"

__global__ void ranks(int *y, int whole_grid)
{
    auto grid = cooperative_groups::this_grid();
    if (whole_grid) grid.sync();
    y[grid.thread_rank()] += cooperative_groups::this_cluster().num_blocks();
}

static void attributes()
{
    int *y = uploaded(0);
    int whole_grid = 1;
    void *arguments[] = {&y, &whole_grid};
    cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
    cluster.val.clusterDim = {4, 1, 1};
    cudaLaunchConfig_t config = {4, N / 4, 0, nullptr, &cluster, 1};
    CHECK(cudaLaunchKernelEx(&config, ranks, y, 0));
    CHECK(cudaLaunchCooperativeKernel(ranks, 4, N / 4, arguments));
    read_back(y);
}

// Its memory goes with it.
static void context()
{
    CUcontext own;
    CHECK(cuInit(0));
#if CUDA_VERSION >= 13000
    CHECK(cuCtxCreate(&own, nullptr, 0, 0));
#else
    CHECK(cuCtxCreate(&own, 0, 0));
#endif
    silent();
    CHECK(cuCtxDestroy(own));
}

static void green()
{
    CUdevResource whole;
    CUdevResourceDesc description;
    CUgreenCtx part;
    CHECK(cuDeviceGetDevResource(0, &whole, CU_DEV_RESOURCE_TYPE_SM));
    CHECK(cuDevResourceGenerateDesc(&description, &whole, 1));
    CHECK(cuGreenCtxCreate(&part, description, 0, CU_GREEN_CTX_DEFAULT_STREAM));
}

static void device_graph()
{
    cudaStream_t stream = new_stream();
    int *x = uploaded(0);
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    step<<<1, N, 0, stream>>>(x, x, 2);
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiate(&executable, graph, cudaGraphInstantiateFlagDeviceLaunch));
}
