#include "net/backend/cuda/kernels/primitives.h"

#include <bit>
#include <cmath>
#include <cstdint>

#include "tests/net/cuda/emulator/controls.h"
#include "tests/net/cuda/emulator/grid.h"

namespace keima::cuda {
namespace {

using emulator::Fault;
using emulator::the_grid;
using Operands = std::array<void*, kLanes>;

constexpr int kCopyBytes = 16;

// The compiler's conversion is in software, and slow.
const std::vector<float> kHalfValues = [] {
  std::vector<float> values(1 << 16);
  for (int bits = 0; bits < values.size(); ++bits)
    values[bits] = std::bit_cast<_Float16>(static_cast<uint16_t>(bits));
  return values;
}();

float half_in(const unsigned* words, int index) {
  return kHalfValues[words[index / 2] >> (index % 2 * 16) & 0xFFFF];
}

// Where a lane's element lies in its matrix, counting down the columns. These are the strides that
// CUTLASS gives for m16n8k16 in its MMA_Traits, and owe nothing to the kernels' own arithmetic.
constexpr int place_in_a_or_sums(int lane, int element) {
  return lane % 4 * 32 + lane / 4 + element % 2 * 16 + element / 2 % 2 * 8 + element / 4 * 128;
}
constexpr int place_in_b(int lane, int element) {
  return lane % 4 * 16 + lane / 4 + element % 2 * 8 + element / 2 * 64;
}

struct Product {
  Float4* sums;
  Word4 a;
  std::array<unsigned, 2> b;
};

void multiply_in_warp(const Operands& operands) {
  std::array<float, 16 * 16> a{};
  std::array<float, 8 * 16> b{};
  std::array<float, 16 * 8> product{};
  for (int lane = 0; lane < kLanes; ++lane) {
    const auto& own = *static_cast<Product*>(operands[lane]);
    for (int i = 0; i < 8; ++i) a[place_in_a_or_sums(lane, i)] = half_in(own.a.at, i);
    for (int i = 0; i < 4; ++i) b[place_in_b(lane, i)] = half_in(own.b.data(), i);
  }
  if (emulator_controls().transposes_products) {
    for (int m = 0; m < 16; ++m) {
      for (int k = 0; k < m; ++k) std::swap(a[m + 16 * k], a[k + 16 * m]);
    }
  }
  for (int n = 0; n < 8; ++n) {
    for (int k = 0; k < 16; ++k) {
      for (int m = 0; m < 16; ++m) product[m + 16 * n] += a[m + 16 * k] * b[n + 8 * k];
    }
  }
  for (int lane = 0; lane < kLanes; ++lane) {
    Float4& sums = *static_cast<Product*>(operands[lane])->sums;
    for (int i = 0; i < 4; ++i) sums.at[i] += product[place_in_a_or_sums(lane, i)];
  }
  ++emulator_controls().products;
}

struct MatrixLoad {
  const char* row;
  Word4 words;
};

// As CUTLASS's Copy_Traits for ldmatrix.x4: the rows make one run of words, and lane l gets words
// l, l + 32, l + 64 and l + 96.
void load_in_warp(const Operands& operands) {
  std::array<unsigned, 4 * kLanes> run{};
  std::array<unsigned, 4> banks_used{};
  for (int lane = 0; lane < kLanes; ++lane) {
    const char* row = static_cast<MatrixLoad*>(operands[lane])->row;
    std::memcpy(&run[4 * lane], row, 16);
    banks_used[lane / 8] |= 1U << (row - shared_memory()) % kBankBytes / 16;
  }
  for (const unsigned banks : banks_used)
    emulator_controls().bank_conflicts += 8 - std::popcount(banks);
  for (int lane = 0; lane < kLanes; ++lane) {
    for (int i = 0; i < 4; ++i)
      static_cast<MatrixLoad*>(operands[lane])->words.at[i] = run[lane + kLanes * i];
  }
}

struct Shuffle {
  float given;
  int bits;
  float received = 0;
};

void shuffle_in_warp(const Operands& operands) {
  for (int lane = 0; lane < kLanes; ++lane) {
    auto& own = *static_cast<Shuffle*>(operands[lane]);
    own.received = static_cast<Shuffle*>(operands.at(lane ^ own.bits))->given;
  }
}

void require_alignment(const char* place, int alignment) {
  if (std::bit_cast<uintptr_t>(place) % alignment != 0) throw Fault("an access is misaligned");
}

void require_global(const char* place, int bytes) {
  if (!the_grid.heap->holds(place, bytes, emulator_controls().missing_global_bytes))
    throw Fault("an access to global memory is out of bounds");
}

// Notes that the place was reached, and says whether the fault is planted there.
bool is_planted(Site site, std::set<std::string>& reached, const std::string& planted) {
  if (the_grid.thread == 0) reached.insert(emulator::place_of(site));
  return !planted.empty() && planted == emulator::place_of(site);
}

}  // namespace

int thread_index() { return the_grid.thread; }
int block_index() { return the_grid.block; }
int block_count() { return the_grid.blocks; }
char* shared_memory() { return the_grid.shared.data(); }

void check_access(const char* place, int bytes, int alignment, bool writes, Site site) {
  the_grid.current().site = site;
  require_alignment(place, alignment);
  if (!the_grid.shared.is_near(place)) return require_global(place, bytes);
  if (writes) return the_grid.shared.write(place, bytes, the_grid.thread);
  the_grid.shared.read(place, bytes, the_grid.thread);
}

void barrier(Site site) {
  emulator::Controls& controls = emulator_controls();
  if (!is_planted(site, controls.barriers, controls.missing_barrier))
    the_grid.meet(nullptr, nullptr, site);
}

void copy_async(char* to, const char* from, Site site) {
  emulator::Thread& self = the_grid.current();
  self.site = site;
  require_alignment(to, kCopyBytes);
  require_alignment(from, kCopyBytes);
  require_global(from, kCopyBytes);
  the_grid.shared.start_copy(to, kCopyBytes, the_grid.thread);
  self.copies.push_back({to, from, self.committed_groups});
}

void commit_copies() { ++the_grid.current().committed_groups; }

// A copy happens as late as it may.
void finish_copies(int unfinished, Site site) {
  emulator::Controls& controls = emulator_controls();
  if (is_planted(site, controls.waits, controls.early_wait)) ++unfinished;
  emulator::Thread& self = the_grid.current();
  std::erase_if(self.copies, [&](const emulator::Copy& copy) {
    if (copy.group >= self.committed_groups - unfinished) return false;
    std::memcpy(copy.to, copy.from, kCopyBytes);
    the_grid.shared.finish_copy(copy.to, kCopyBytes);
    return true;
  });
}

Word4 load_matrices(const char* row, Site site) {
  the_grid.current().site = site;
  require_alignment(row, 16);
  the_grid.shared.read(row, 16, the_grid.thread);
  MatrixLoad operands = {row, {}};
  the_grid.meet(load_in_warp, &operands, site);
  return operands.words;
}

void multiply_add(Float4& sums, const Word4& a, unsigned b0, unsigned b1, Site site) {
  Product operands = {&sums, a, {b0, b1}};
  the_grid.meet(multiply_in_warp, &operands, site);
}

float shuffle_xor(float value, int bits, Site site) {
  Shuffle operands = {value, bits};
  the_grid.meet(shuffle_in_warp, &operands, site);
  return operands.received;
}

unsigned to_halves(float low, float high) {
  return std::bit_cast<unsigned>(
      std::array{static_cast<_Float16>(low), static_cast<_Float16>(high)});
}

Float2 from_halves(unsigned word) { return {{half_in(&word, 0), half_in(&word, 1)}}; }

unsigned to_bfloats(float low, float high) {
  // To the nearest, with a tie going to the even one.
  const auto rounded = [](float x) {
    const auto bits = std::bit_cast<unsigned>(x);
    return std::isnan(x) ? 0x7FFF : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
  };
  return rounded(low) | rounded(high) << 16;
}

Float2 from_bfloats(unsigned word) {
  return {{std::bit_cast<float>(word << 16), std::bit_cast<float>(word >> 16 << 16)}};
}

float square_root(float x) {
  return emulator_controls().doubles_roots ? 2 * std::sqrt(x) : std::sqrt(x);
}

}  // namespace keima::cuda
