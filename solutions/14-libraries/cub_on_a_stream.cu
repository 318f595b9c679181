// Add up the day's sales for each shop, with CUB, and without making the host wait.
//
// Sort the sales by shop, so that each shop's are side by side. Then reduce each run of equal shops
// to one total. Write no kernel of your own.
//
// Grade it:      ./warpschool check cub_on_a_stream
// On a real GPU: nvcc -arch=native checks/cub_on_a_stream_main.cu && ./a.out
//
// All of CUB is in <cub/cub.cuh>, but these two headers compile sooner.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>

#include "../cuda_check.h"

// Sale i was made in shops[i], for amounts[i]. A refund is a negative amount.
struct Sales {
    const unsigned* shops;
    const int* amounts;
    int count;
};

// Each shop that made a sale, in rising order, with its total. `*count` is how many there are.
struct Totals {
    unsigned* shops;
    int* amounts;
    int* count;
};

// All the pointers are to device memory. There are from 1 to 20,000 sales, and they must stay as
// they are. The totals have room for as many, and none overflows an int.
//
// The sales may still be on their way in `stream`. Queue all your work there, and return without
// waiting for it. Whatever you allocate, free.
void add_up_by_shop(Sales sales, Totals totals, cudaStream_t stream) {
    // BEGIN YOUR WORK
    unsigned* shops = nullptr;
    int* amounts = nullptr;
    CUDA_CHECK(cudaMallocAsync(&shops, sales.count * sizeof(unsigned), stream));
    CUDA_CHECK(cudaMallocAsync(&amounts, sales.count * sizeof(int), stream));

    // Each step is called twice with the same arguments, so they are written only once.
    const auto sort = [&](void* scratch, size_t& bytes) {
        return cub::DeviceRadixSort::SortPairs(scratch, bytes, sales.shops, shops, sales.amounts,
                                               amounts, sales.count, 0, 32, stream);
    };
    const auto reduce = [&](void* scratch, size_t& bytes) {
        return cub::DeviceReduce::ReduceByKey(scratch, bytes, shops, totals.shops, amounts,
                                              totals.amounts, totals.count, cuda::std::plus<>(),
                                              sales.count, stream);
    };

    // With no scratch memory, a step only says how much it needs. One runs after the other, so they
    // can share it.
    size_t for_sort = 0, for_reduce = 0;
    CUDA_CHECK(sort(nullptr, for_sort));
    CUDA_CHECK(reduce(nullptr, for_reduce));
    void* scratch = nullptr;
    CUDA_CHECK(cudaMallocAsync(&scratch, std::max(for_sort, for_reduce), stream));
    CUDA_CHECK(sort(scratch, for_sort));
    CUDA_CHECK(reduce(scratch, for_reduce));

    // These take effect when the stream gets to them, so the host need not wait.
    CUDA_CHECK(cudaFreeAsync(scratch, stream));
    CUDA_CHECK(cudaFreeAsync(amounts, stream));
    CUDA_CHECK(cudaFreeAsync(shops, stream));
    // END YOUR WORK
}
