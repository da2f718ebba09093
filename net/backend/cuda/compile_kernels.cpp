// A tool of the build. It compiles the kernels with NVRTC, which needs no host compiler.
// Usage: compile_kernels SOURCE_FOLDER ARCHITECTURE OUTPUT [NVRTC_OPTION...]

#include <fmt/format.h>
#include <nvrtc.h>

#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

void check(nvrtcResult result) {
  if (result != NVRTC_SUCCESS) throw std::runtime_error(nvrtcGetErrorString(result));
}

std::string read_from(nvrtcProgram program, auto get_size, auto get) {
  size_t size = 0;
  check(get_size(program, &size));
  std::string bytes(size, '\0');
  check(get(program, bytes.data()));
  return bytes;
}

// "sm_90" gives machine code, and "compute_80" gives PTX, which ends with a zero byte.
std::string compile(const std::string& folder, const std::string& architecture,
                    std::vector<const char*> options) {
  const std::string include = "--include-path=" + folder;
  const std::string target = "--gpu-architecture=" + architecture;
  options.insert(options.end(), {"--std=c++20", include.c_str(), target.c_str()});
  nvrtcProgram program = nullptr;
  check(nvrtcCreateProgram(&program, "#include \"net/backend/cuda/kernels/kernels.h\"\n",
                           "kernels.cu", 0, nullptr, nullptr));
  const nvrtcResult result =
      nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data());
  fmt::print(stderr, "{}", read_from(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog).c_str());
  check(result);
  return architecture.starts_with("sm_") ? read_from(program, nvrtcGetCUBINSize, nvrtcGetCUBIN)
                                         : read_from(program, nvrtcGetPTXSize, nvrtcGetPTX);
}

}  // namespace

int main(int count, char** words) try {
  if (count < 4) throw std::runtime_error("give a source folder, an architecture and an output");
  const std::string code = compile(words[1], words[2], {words + 4, words + count});
  if (!(std::ofstream(words[3], std::ios::binary) << code << std::flush))
    throw std::runtime_error(fmt::format("cannot write {}", words[3]));
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "compile_kernels: {}\n", error.what());
  return 1;
}
