#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

// Containers for a search of gigabytes that must stop on time. The standard ones take up to a
// second to grow or to free at that size, and these never move or free more than a small part.
namespace keima {

template <typename Item>
class BlockList {
 public:
  size_t size() const { return size_; }
  Item& operator[](size_t index) { return blocks_[index / kBlock][index % kBlock]; }
  const Item& operator[](size_t index) const { return blocks_[index / kBlock][index % kBlock]; }

  void push_back(const Item& item) {
    if (size_++ % kBlock == 0) blocks_.emplace_back().reserve(kBlock);
    blocks_.back().push_back(item);
  }

 private:
  static constexpr size_t kBlock = 1 << 14;

  std::vector<std::vector<Item>> blocks_;
  size_t size_ = 0;
};

// From a key that is already a hash to a number from 0. Each shard probes linearly, and grows
// alone.
class NodeIndex {
 public:
  // The key's number, and whether that is the one given here.
  std::pair<int, bool> try_emplace(uint64_t key, int number) {
    Shard& shard = shards_[key % shards_.size()];
    if (4 * shard.used >= 3 * shard.slots.size()) shard.grow();
    Slot& slot = shard.find(key);
    if (slot.number >= 0) return {slot.number, false};
    slot = {key, number};
    ++shard.used;
    return {number, true};
  }

 private:
  struct Slot {
    uint64_t key = 0;
    int number = -1;
  };

  struct Shard {
    Slot& find(uint64_t key) {
      for (uint64_t place = key >> 32;; ++place) {
        Slot& slot = slots[place & (slots.size() - 1)];
        if (slot.number < 0 || slot.key == key) return slot;
      }
    }
    void grow() {
      const size_t size = std::max<size_t>(16, 2 * slots.size());
      for (const Slot& old : std::exchange(slots, std::vector<Slot>(size))) {
        if (old.number >= 0) find(old.key) = old;
      }
    }

    std::vector<Slot> slots;
    size_t used = 0;
  };

  std::array<Shard, 64> shards_;
};

}  // namespace keima
