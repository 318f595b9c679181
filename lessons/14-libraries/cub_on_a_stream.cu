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
    // TODO: sort the sales into arrays of your own, with cub::DeviceRadixSort::SortPairs.
    // TODO: fill in `totals` from those, with cub::DeviceReduce::ReduceByKey.
    // END YOUR WORK
}
