#include "../../device_array.h"
#include "../../harness.h"
#include "../../measured.h"

#ifndef ANSWER
#define ANSWER "../decode.cu"
#endif
#include ANSWER

namespace provided {

// The check gives each weight in 512ths.
std::vector<__half> weights() {
    std::vector<__half> halves;
    for (const int steps : harness::inputs<int>("weights", {31, -57, 12, 44, -9, -38, 60})) {
        halves.push_back(__float2half(static_cast<float>(steps) / 512));
    }
    return halves;
}

// One Decoder takes them all. Each has `context` tokens in "prompts", with -1 after its prompt.
void run_sequences(Job job, cudaStream_t stream, const DeviceArray<int>& tokens,
                   const DeviceArray<float>& logits) {
    std::vector<int> example{72, 105};
    example.resize(context, -1);
    const std::vector<int> prompts = harness::inputs<int>("prompts", example);
    // What an element holds until it is written.
    const std::vector<float> unwritten(logits.size(), -999);
    Decoder decoder(job, stream);
    const int* prompt = prompts.data();
    for (const int positions : harness::inputs<int>("lengths", {8})) {
        const auto given = static_cast<int>(std::find(prompt, prompt + context, -1) - prompt);
        CUDA_CHECK(cudaMemcpyAsync(job.logits, unwritten.data(), logits.bytes(),
                                   cudaMemcpyHostToDevice, stream));
        CUDA_CHECK(
            cudaMemcpyAsync(job.tokens, prompt, tokens.bytes(), cudaMemcpyHostToDevice, stream));
        harness::result("given", given);
        measured([&] { decoder.generate(given, positions); });
        harness::result("positions", positions);
        CUDA_CHECK(cudaStreamSynchronize(stream));
        harness::result("tokens", tokens.download());
        harness::result("logits", logits.download());
        prompt += context;
    }
}

}  // namespace provided

int main() {
    while (harness::next_round()) {
        const DeviceArray<__half> weights(provided::weights(), sizeof(Weights) / sizeof(__half));
        const DeviceArray<int> tokens(context, 0);
        const DeviceArray<float> logits(context * vocabulary, 0);
        cudaStream_t stream = nullptr;
        CUDA_CHECK(cudaStreamCreate(&stream));
        provided::run_sequences(
            {reinterpret_cast<const Weights*>(weights.data()), tokens.data(), logits.data()},
            stream, tokens, logits);
        CUDA_CHECK(cudaStreamDestroy(stream));
    }
    return harness::finish();
}
