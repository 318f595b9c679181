#include "runner/compile/nvcc_line.hpp"

#include <doctest/doctest.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "runner/compile/user_flags.hpp"

using namespace warpschool;
using namespace warpschool::runner;

namespace {

NvccLine line_of(std::string_view text) {
    const std::vector<std::string_view> words = split(text, ' ');
    return parse_nvcc_line(std::vector<std::string>(words.begin(), words.end()));
}

/// The target's name, with a ! if there is a caution, or else the complaint.
std::string picked(std::string_view flags, int card = 90) {
    try {
        const auto chosen = choose_target(line_of(flags), "card", card);
        return chosen ? chosen->target.name() + (chosen->caution.empty() ? "" : "!") : "none";
    } catch (const Error& error) {
        return error.what();
    }
}

}  // namespace

TEST_CASE("each of nvcc's spellings of an option means the same") {
    for (const char* flags : {"-arch=sm_80", "-arch sm_80", "--gpu-architecture=sm_80",
                              "--gpu-architecture sm_80", "-arch=sm_75 -arch=sm_80"}) {
        CHECK(line_of(flags).value("-arch") == "sm_80");
    }
    for (const char* flags : {"-lm -ldl", "-l m -l=dl", "--library=m,dl"})
        CHECK(line_of(flags).items("-l") == std::vector<std::string>{"m", "dl"});
    const NvccLine line = line_of("-lineinfo -lib -O3 a.cu -DN=4 -o b.cu -fPIC -rdc true c.o");
    CHECK(line.inputs == std::vector<std::string>{"a.cu", "c.o"});
    CHECK_FALSE(line.has("-l"));
    CHECK((line.value("-O") == "3" && line.value("-D") == "N=4" && line.is_relocatable()));
    CHECK(line.options.at(5).role == NvccOption::Role::unknown);
    CHECK_THROWS_WITH(line_of("a.cu -arch"), "-arch needs a value after it");
}

TEST_CASE("a file of options is read as nvcc reads it") {
    const TempDir folder;
    write_file(folder / "flags", "-I\"my headers\"\n -Xcompiler \"-Wall -fopenmp\",-fPIC  a.o");
    const NvccLine line = line_of("--options-file " + (folder / "flags").string());
    CHECK(line.value("-I") == "my headers");
    CHECK(line.items("-Xcompiler") == std::vector<std::string>{"-Wall", "-fopenmp", "-fPIC"});
    CHECK(line.inputs == std::vector<std::string>{"a.o"});
    CHECK(words_in(R"('a \b' "it's" c\ d)") == std::vector<std::string>{"a \\b", "it's", "c d"});
    write_file(folder / "flags", "-optf " + (folder / "flags").string());
    CHECK_THROWS_AS(line_of("-optf " + (folder / "flags").string()), Error);
}

// Each is the __CUDA_ARCH__ that a kernel saw on such a card. With a !, its launch failed.
TEST_CASE("the target is the one that a card of capability 9.0 ran") {
    const auto of = [](std::string_view pairs) {
        std::string flags;
        for (const std::string_view pair : split(pairs, ' '))
            flags += " -gencode arch=compute_" + replaced(pair, ":", ",code=");
        return picked(flags);
    };
    CHECK(picked("-arch=sm_80") == "sm_80");
    CHECK(picked("-arch=sm_90a") == "sm_90a");
    CHECK(picked("-arch=compute_90a") == "sm_90a");
    CHECK(picked("-arch=all-major") == "sm_90");
    CHECK(of("80:sm_80") == "sm_80!");
    CHECK(of("75:sm_90 89:compute_89") == "sm_75");
    CHECK(of("80:compute_80 86:sm_86") == "sm_80");
    CHECK(of("75:compute_75 86:compute_86 100:compute_100") == "sm_86");
    CHECK(of("90a:sm_90a 90:sm_90") == "sm_90a");
    CHECK(of("90:sm_90 90a:sm_90a") == "sm_90a");
    CHECK(of("90:sm_90 90a:compute_90a") == "sm_90");
    CHECK(contains(picked("-arch=sm_100"), "cannot run code for sm_100. Give -arch=sm_90"));
}

TEST_CASE("a target may be written in any way, and a wrong one is refused") {
    CHECK(picked("-O3") == "none");
    CHECK(picked("-arch=native", 86) == "sm_86");
    CHECK(picked("-arch=compute_80 -code=sm_80,compute_80") == "sm_80");
    CHECK(picked("--generate-code=arch=compute_86,code=[compute_86,sm_86]") == "sm_86");
    CHECK(picked("-gencode arch=compute_86,code=\\\"sm_86,compute_86\\\"") == "sm_86");
    CHECK(contains(picked("-arch=sm_90a", 120), "cannot run"));
    CHECK(contains(picked("-arch=sm_60"), "oldest target is sm_75"));
    for (const char* flags : {"-arch=90", "-arch=sm_81", "-arch=sm_80a", "-arch=sm_", "-arch="})
        CHECK(contains(picked(flags), "is no target"));
    CHECK(contains(picked("-gencode sm_80"), "takes a value such as"));
}

TEST_CASE("a comma in -D starts another definition, unless it is part of a value") {
    Recipe recipe;
    apply_flags(line_of("-DA=1,B=2 -DC,D -DSHAPE=4,4 -DF(x,y)=g(x,y==1) -DG=a\\,b=c"), recipe);
    CHECK(recipe.defines == std::vector<std::string>{"A=1", "B=2", "C", "D", "SHAPE=4,4",
                                                     "F(x,y)=g(x,y==1)", "G=a,b=c"});
}

TEST_CASE("flags become a recipe, and one that makes no program is refused") {
    Recipe recipe;
    apply_flags(line_of("-std=c++20 -G -O3 -g -Xcompiler -fopenmp --use_fast_math -o app -lm"),
                recipe);
    CHECK((recipe.standard == "c++20" && recipe.code == DeviceCode::unoptimised && recipe.openmp));
    CHECK(recipe.flags == std::vector<std::string>{"-Xcompiler", "-fopenmp", "-use_fast_math"});
    CHECK(recipe.libraries == std::vector<std::string>{"m"});
    for (const char* flag : {"-c", "--ptx", "-shared"})
        CHECK_THROWS_AS(apply_flags(line_of(flag), recipe), Error);
    CHECK(is_toolkit_library_file("/usr/local/cuda/lib64/libcudart.so.13"));
    CHECK(is_toolkit_library_file("libcublas_static.a"));
    CHECK_FALSE(is_toolkit_library_file("libcuda_helpers.a"));
    CHECK_FALSE(is_toolkit_library_file("libcuda.o"));
}
