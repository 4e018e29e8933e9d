// A planted fault. It goes between the driver and the stand-in, as libcuda.so.1, and loses the
// dependencies of every kernel in a graph.
#include <cuda.h>
#include <dlfcn.h>

CUresult cuGraphAddKernelNode(CUgraphNode *phGraphNode, CUgraph hGraph,
                              const CUgraphNode *dependencies, size_t numDependencies,
                              const CUDA_KERNEL_NODE_PARAMS *nodeParams) {
    (void)numDependencies;
    __typeof__(&cuGraphAddKernelNode) add = dlsym(RTLD_NEXT, "cuGraphAddKernelNode_v2");
    return add(phGraphNode, hGraph, dependencies, 0, nodeParams);
}
