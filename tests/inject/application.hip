// An ordinary application to capture, for hipcc and nvcc. Its arguments name the scenes to play.
#include "scenes/portable.hpp"
#ifdef __NVCC__
#include "scenes/cuda.hpp"
#else
#include "scenes/double.hpp"
#include "scenes/hip.hpp"
#endif

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
#define SCENE(name)                                                                                \
    if (strcmp(argv[i], #name) == 0) name()
        SCENE(chain);
        SCENE(pointers);
        SCENE(copies);
        SCENE(streams);
        SCENE(mapped);
        SCENE(managed);
        SCENE(graph);
        SCENE(labelled);
        SCENE(pages);
        SCENE(pool);
        SCENE(peers);
        SCENE(trespass);
        SCENE(varying);
        SCENE(loss);
        SCENE(silent);
        SCENE(workspace);
        SCENE(fault);
        SCENE(many);
        SCENE(reset);
        SCENE(weights);
        SCENE(exported);
        SCENE(heap);
        SCENE(killed);
        SCENE(waiting);
        SCENE(rejected);
#ifdef __NVCC__
        SCENE(attributes);
        SCENE(context);
        SCENE(green);
        SCENE(device_graph);
#else
        SCENE(module);
        SCENE(tall);
        SCENE(scalar);
        SCENE(heap_pointer);
        SCENE(heap_pointer_in_struct);
        SCENE(unseen_memory);
        SCENE(ranks);
        SCENE(tuning);
        SCENE(semaphore);
        SCENE(uneven);
        SCENE(steady);
        SCENE(refilled);
        SCENE(overwritten);
        SCENE(orphan);
        SCENE(quit);
        SCENE(rank_threads);
        SCENE(unbounded);
        SCENE(entry_points);
        SCENE(fat_binary);
        SCENE(clusters);
        if (strncmp(argv[i], "graph:", 6) == 0) odd_graph(argv[i] + 6);
#endif
    }
}
