// Kernels whose variables are read by cuda-gdb, and by `warpschool step`. A comment `look:` names what
// is read each time that its line is about to run. `p-in` is a pointer's index in the array `in`.
#include <cuda_fp16.h>

#include <initializer_list>

__global__ void scalars(const float* in, float* out) {
    const int i = threadIdx.x;
    const float x = in[i] * 0.3f;
    const double wide = x / 7.0;
    const long long big = -3000000000LL * i;
    const unsigned wrapped = 5u - i;
    const short little = -i;
    const bool is_odd = i % 2 != 0;
    out[i] = x + wide + big + wrapped + little + is_odd;  // look: i x wide big wrapped little is_odd
}

__global__ void loops(const float* in, float* out) {
    const int t = threadIdx.x;
    float sum = 0;
    int count = 0;
    for (int i = 0; i < t % 4 + 2; ++i) {
        for (int j = 0; j <= i; ++j) {
            if (j == 1) continue;
            sum += in[t + i] * j;  // look: i j sum count
            ++count;
        }
    }
    out[t] = sum + count;  // look: sum count
}

__global__ void branches(const float* in, float* out) {
    const int t = threadIdx.x;
    int kind = 0;
    float value = in[t];
    if (t % 2 == 1) {
        kind = 1;
        value = -value;  // look: kind value
    } else if (t % 3 == 2) {
        kind = 2;
    }
    switch (t % 5) {
        case 0:
            value += 10;
            break;
        case 3:
            value *= 2;
            break;
    }
    float chosen = t > 20 ? value : 0.5f;
    value = t < 20 ? chosen : 4.0f;
    int a = t, b = 2 * t, spare = a;
    a = b;
    b = spare;
    out[t] = chosen + kind + value + a - b;  // look: kind value chosen a b
}

__device__ int fibonacci(int n) {
    if (n < 2) return n;
    const int one = fibonacci(n - 1);
    const int other = fibonacci(n - 2);
    return one + other;  // look: n one other
}

__global__ void recursion(const float* in, float* out) {
    const int result = fibonacci(threadIdx.x % 3 + 3);
    out[threadIdx.x] = in[0] + result;  // look: result
}

struct Particle {
    float3 place;
    int id;
    short tags[2];
};

__device__ void push(Particle& particle, float by) {
    particle.place.x += by;
    particle.tags[1] = 7;
}

__global__ void structures(const float* in, float* out) {
    const int t = threadIdx.x;
    Particle p{{in[t], 2.0f * t, -1}, t + 100, {1, 2}};
    Particle copy = p;
    push(p, 0.25f);
    out[t] = p.place.x + copy.id;  // look: p.place.x p.place.y p.id p.tags[1] copy.place.x copy.tags[1]
}

template <class T, int times>
__device__ T repeated(T start) {
    T total = start;
    for (int k = 0; k < times; ++k) total = total * 2 + k;
    return total;  // look: start total
}

template <int factor>
__global__ void templates(const float* in, float* out) {
    const int whole = repeated<int, factor>(threadIdx.x);
    const float part = repeated<float, 2>(in[threadIdx.x]);
    out[threadIdx.x] = whole + part;  // look: whole part
}

__device__ __forceinline__ float clamped(float value, float limit) {
    const float excess = value - limit;
    return excess > 0 ? limit : value;  // look: value limit excess
}

__global__ void inlining(const float* in, float* out) {
    const float first = clamped(in[threadIdx.x], 9);
    const float second = clamped(first * 3, 20);
    out[threadIdx.x] = first + second;  // look: first second
}

__global__ void sharing(const float* in, float* out) {
    __shared__ float tile[64];
    const int t = threadIdx.x;
    tile[t] = in[blockIdx.x * 64 + t];
    __syncthreads();
    float value = tile[63 - t];
    for (int distance = 16; distance > 2; distance /= 2) {
        const float other = __shfl_xor_sync(0xffffffff, value, distance);
        value += other;  // look: distance other value
    }
    const unsigned votes = __ballot_sync(0xffffffff, t % 3 == 0);
    out[t] = value + votes;  // look: value votes
}

__global__ void pointers(const float* in, float* out) {
    const float* p = in + 3 * threadIdx.x;
    float window[4];
    for (int k = 0; k < 4; ++k) window[k] = *p++;
    window[threadIdx.x % 4] = -1;
    out[threadIdx.x] = window[0] + window[3] + *p;  // look: p-in window[0] window[1] window[2] window[3]
}

__global__ void lambdas(const float* in, float* out) {
    const int t = threadIdx.x;
    int calls = 0;
    const auto rounded = [&](float x) {
        const float near = __half2float(__float2half(x));
        ++calls;
        return near;  // look: x near
    };
    const float4 four = reinterpret_cast<const float4*>(in)[t];
    const float total = rounded(four.x / 3) + rounded(four.w / 3);
    out[t] = total + calls;  // look: four.y four.w total calls
}

int main() {
    float values[256], *in, *out;
    for (int i = 0; i < 256; ++i) values[i] = 0.37f * i - 1;
    cudaMalloc(&in, sizeof values);
    cudaMalloc(&out, 2 * sizeof values);
    cudaMemcpy(in, values, sizeof values, cudaMemcpyHostToDevice);
    scalars<<<1, 64>>>(in, out);
    for (auto kernel : {loops, branches, recursion, structures, templates<3>, inlining, sharing, pointers, lambdas})
        kernel<<<1, 64>>>(in, out);
    cudaDeviceSynchronize();
    cudaFree(in);
    cudaFree(out);
}
