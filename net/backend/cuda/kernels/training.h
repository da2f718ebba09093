#pragma once

#include "net/backend/cuda/kernels/primitives.h"
#include "net/backend/cuda/kernels/training_layers.h"

// The learner's layers between its convolutions, forwards and backwards. They are bound by memory,
// so they read no point that is off its board. They write zeros there, as a convolution needs.
namespace keima::cuda {

struct Group {
  float at[kGroupChannels];
};

KEIMA_DEVICE Group load_bfloats(const char* place) {
  const auto words = load<Word4>(place);
  Group group;
  KEIMA_UNROLL
  for (int pair = 0; pair < 4; ++pair) {
    const Float2 two = from_bfloats(words.at[pair]);
    group.at[2 * pair] = two.at[0];
    group.at[2 * pair + 1] = two.at[1];
  }
  return group;
}

KEIMA_DEVICE void store_bfloats(char* place, const Group& group) {
  Word4 words;
  KEIMA_UNROLL
  for (int pair = 0; pair < 4; ++pair)
    words.at[pair] = to_bfloats(group.at[2 * pair], group.at[2 * pair + 1]);
  store(place, words);
}

// A block takes one board. Each thread has one group of its channels, at every few points.
class BoardShare {
 public:
  KEIMA_DEVICE explicit BoardShare(const Spatial& shape)
      : shape_(shape),
        groups_(shape.channels / kGroupChannels),
        slots_(kThreads / groups_),
        slot_(thread_index() / groups_),
        channel_(thread_index() % groups_ * kGroupChannels) {}

  // This thread's channels, from one row of an array that has a float for each channel.
  KEIMA_DEVICE Group row_of(const char* array, int row) const {
    Group group;
    KEIMA_UNROLL
    for (int i = 0; i < kGroupChannels; ++i)
      group.at[i] = load<float>(array + (row * shape_.channels + channel_ + i) * kFloatBytes);
    return group;
  }

  // Calls `visit` with a point, the place of its group in a spatial value, and whether it counts.
  template <typename Visit>
  KEIMA_DEVICE void for_each_point(const Visit& visit) const {
    if (slot_ >= slots_) return;
    const long long first = static_cast<long long>(block_index()) * shape_.area;
    const auto mask_at = [&](int point) -> unsigned {
      if (shape_.mask == nullptr || point >= shape_.area) return 1;
      return load<unsigned short>(shape_.mask + 2 * (first + point));
    };
    // The mask is read a point ahead and tested only then, so that no load of a value waits for it.
    unsigned next_mask = mask_at(slot_);
    KEIMA_NO_UNROLL
    for (int point = slot_; point < shape_.area; point += slots_) {
      const bool counts = next_mask != 0;
      next_mask = mask_at(point + slots_);
      visit(point, 2 * ((first + point) * shape_.channels + channel_), counts);
    }
  }

  // Leaves one of this thread's figures in shared memory, for `figure_of` after a barrier.
  KEIMA_DEVICE void publish(int figure, const Group& group) const {
    if (slot_ >= slots_) return;
    KEIMA_UNROLL
    for (int i = 0; i < kGroupChannels; ++i) store(place(figure, slot_, channel_ + i), group.at[i]);
  }
  KEIMA_DEVICE float figure_of(int figure, int slot, int channel) const {
    return load<float>(place(figure, slot, channel));
  }
  KEIMA_DEVICE float total(int figure, int channel) const {
    float sum = 0;
    for (int slot = 0; slot < slots_; ++slot) sum += figure_of(figure, slot, channel);
    return sum;
  }
  KEIMA_DEVICE int slots() const { return slots_; }

  // In an array of [board][2][channel].
  KEIMA_DEVICE char* own_figure(char* array, int figure, int channel) const {
    return array + ((2 * block_index() + figure) * shape_.channels + channel) * kFloatBytes;
  }

  KEIMA_DEVICE void store_sums(char* board_sums, const Group& first, const Group& second) const {
    publish(0, first);
    publish(1, second);
    barrier();
    for (int item = thread_index(); item < 2 * shape_.channels; item += kThreads) {
      const int figure = item / shape_.channels;
      const int channel = item % shape_.channels;
      store(own_figure(board_sums, figure, channel), total(figure, channel));
    }
  }

 private:
  KEIMA_DEVICE char* place(int figure, int slot, int channel) const {
    return shared_memory() + ((figure * slots_ + slot) * shape_.channels + channel) * kFloatBytes;
  }

  const Spatial& shape_;
  int groups_;
  int slots_;
  int slot_;
  int channel_;
};

// A block adds up one group's sums over the boards. Thread i, up to 7, calls `finish` for channel
// i.
template <typename Finish>
KEIMA_DEVICE void sum_over_boards(const NormLayer& layer, const Finish& finish) {
  constexpr int kSlots = kThreads / kGroupChannels;
  const int channels = layer.shape.channels;
  const int channel = block_index() * kGroupChannels + thread_index() % kGroupChannels;
  Float2 sums = {{0, 0}};
  KEIMA_UNROLL_FOUR
  for (int board = thread_index() / kGroupChannels; board < layer.shape.boards; board += kSlots) {
    const char* first = layer.board_sums + (2 * board * channels + channel) * kFloatBytes;
    sums.at[0] += load<float>(first);
    sums.at[1] += load<float>(first + channels * kFloatBytes);
  }
  store(shared_memory() + thread_index() * sizeof(sums), sums);
  barrier();
  if (thread_index() >= kGroupChannels) return;
  for (int other = thread_index() + kGroupChannels; other < kThreads; other += kGroupChannels) {
    const auto more = load<Float2>(shared_memory() + other * sizeof(sums));
    sums = {{sums.at[0] + more.at[0], sums.at[1] + more.at[1]}};
  }
  finish(channel * kFloatBytes, (channels + channel) * kFloatBytes, sums.at[0], sums.at[1]);
}

KEIMA_KERNEL(3) void keima_norm_sums(const NormLayer layer) {
  const BoardShare share(layer.shape);
  Group sums = {};
  Group squares = {};
  share.for_each_point([&](int /*point*/, long long place, bool counts) {
    const Group x = counts ? load_bfloats(layer.input + place) : Group{};
    KEIMA_UNROLL
    for (int i = 0; i < kGroupChannels; ++i) {
      sums.at[i] += x.at[i];
      squares.at[i] += x.at[i] * x.at[i];
    }
  });
  share.store_sums(layer.board_sums, sums, squares);
}

KEIMA_KERNEL(1) void keima_norm_statistics(const NormLayer layer) {
  sum_over_boards(layer, [&](int first, int second, float sum, float squares) {
    const float mean = sum / layer.points;
    const float rounded = squares / layer.points - mean * mean;
    const float variance = rounded < 0 ? 0 : rounded;
    store(layer.statistics + first, mean);
    store(layer.statistics + second, 1 / square_root(variance + layer.epsilon));
    const auto move = [&](char* running, float towards) {
      const auto old = load<float>(running);
      store(running, old + layer.statistics_rate * (towards - old));
    };
    move(layer.running_mean + first, mean);
    move(layer.running_variance + first,
         layer.points > 1 ? variance * layer.points / (layer.points - 1) : variance);
  });
}

KEIMA_KERNEL(3) void keima_norm_output(const NormLayer layer) {
  const BoardShare share(layer.shape);
  const Group mean = share.row_of(layer.statistics, 0);
  const Group weight = share.row_of(layer.weight, 0);
  Group scale = share.row_of(layer.statistics, 1);
  Group shift = share.row_of(layer.bias, 0);
  KEIMA_UNROLL
  for (int i = 0; i < kGroupChannels; ++i) {
    scale.at[i] *= weight.at[i];
    shift.at[i] -= mean.at[i] * scale.at[i];
  }
  share.for_each_point([&](int /*point*/, long long place, bool counts) {
    Group y = {};
    if (counts) {
      const Group x = load_bfloats(layer.input + place);
      if (layer.residual != nullptr) y = load_bfloats(layer.residual + place);
      KEIMA_UNROLL
      for (int i = 0; i < kGroupChannels; ++i) {
        y.at[i] += x.at[i] * scale.at[i] + shift.at[i];
        // A NaN stays one, so that a run that diverges is noticed.
        if (layer.relu != 0 && y.at[i] < 0) y.at[i] = 0;
      }
    }
    store_bfloats(layer.output + place, y);
  });
}

KEIMA_DEVICE Group gradient_before_relu(const NormLayer& layer, long long place) {
  Group gradient = load_bfloats(layer.output_gradient + place);
  // A branch around this load would make it wait for the others.
  const Group y = load_bfloats((layer.relu != 0 ? layer.output : layer.output_gradient) + place);
  KEIMA_UNROLL
  for (int i = 0; i < kGroupChannels; ++i)
    gradient.at[i] = layer.relu == 0 || y.at[i] > 0 ? gradient.at[i] : 0;
  return gradient;
}

KEIMA_KERNEL(3) void keima_norm_gradient_sums(const NormLayer layer) {
  const BoardShare share(layer.shape);
  const Group mean = share.row_of(layer.statistics, 0);
  Group sums = {};
  Group products = {};
  share.for_each_point([&](int /*point*/, long long place, bool counts) {
    if (!counts) return;
    const Group x = load_bfloats(layer.input + place);
    const Group gradient = gradient_before_relu(layer, place);
    KEIMA_UNROLL
    for (int i = 0; i < kGroupChannels; ++i) {
      sums.at[i] += gradient.at[i];
      products.at[i] += gradient.at[i] * (x.at[i] - mean.at[i]);
    }
  });
  share.store_sums(layer.board_sums, sums, products);
}

KEIMA_KERNEL(1) void keima_norm_parameter_gradients(const NormLayer layer) {
  sum_over_boards(layer, [&](int first, int second, float sum, float products) {
    store(layer.parameter_gradients + first, sum);
    store(layer.parameter_gradients + second, products * load<float>(layer.statistics + second));
  });
}

// Ioffe and Szegedy, "Batch normalization" (2015), as one linear function of the input.
KEIMA_KERNEL(3) void keima_norm_input_gradient(const NormLayer layer) {
  const BoardShare share(layer.shape);
  const Group mean = share.row_of(layer.statistics, 0);
  const Group reciprocal = share.row_of(layer.statistics, 1);
  Group scale = share.row_of(layer.weight, 0);
  Group shift = share.row_of(layer.parameter_gradients, 0);
  Group slope = share.row_of(layer.parameter_gradients, 1);
  KEIMA_UNROLL
  for (int i = 0; i < kGroupChannels; ++i) {
    scale.at[i] *= reciprocal.at[i];
    slope.at[i] *= -scale.at[i] * reciprocal.at[i] / layer.points;
    shift.at[i] = -scale.at[i] * shift.at[i] / layer.points - slope.at[i] * mean.at[i];
  }
  share.for_each_point([&](int /*point*/, long long place, bool counts) {
    Group gradient = {};
    Group x = {};
    if (counts) {
      x = load_bfloats(layer.input + place);
      gradient = gradient_before_relu(layer, place);
      KEIMA_UNROLL
      for (int i = 0; i < kGroupChannels; ++i)
        x.at[i] = scale.at[i] * gradient.at[i] + slope.at[i] * x.at[i] + shift.at[i];
    }
    store_bfloats(layer.input_gradient + place, x);
    if (layer.residual_gradient != nullptr)
      store_bfloats(layer.residual_gradient + place, gradient);
  });
}

KEIMA_KERNEL(3) void keima_pool(const PoolLayer layer) {
  constexpr float kLowest = -3.4e38F;
  const BoardShare share(layer.shape);
  Group sums = {};
  Group most;
  Group where = {};
  float points = 0;
  KEIMA_UNROLL
  for (float& value : most.at) value = kLowest;
  share.for_each_point([&](int point, long long place, bool counts) {
    if (!counts) return;
    const Group x = load_bfloats(layer.spatial + place);
    ++points;
    KEIMA_UNROLL
    for (int i = 0; i < kGroupChannels; ++i) {
      sums.at[i] += x.at[i];
      where.at[i] = x.at[i] > most.at[i] ? static_cast<float>(point) : where.at[i];
      most.at[i] = x.at[i] > most.at[i] ? x.at[i] : most.at[i];
    }
  });
  share.publish(0, sums);
  share.publish(1, most);
  share.publish(2, where);
  share.publish(3, {{points, points, points, points, points, points, points, points}});
  barrier();
  for (int channel = thread_index(); channel < layer.shape.channels; channel += kThreads) {
    float maximum = kLowest;
    float source = 0;
    for (int slot = 0; slot < share.slots(); ++slot) {
      const float value = share.figure_of(1, slot, channel);
      const float point = share.figure_of(2, slot, channel);
      if (value < maximum || (value == maximum && point > source)) continue;
      maximum = value;
      source = point;
    }
    const float area = share.total(3, channel);
    store(share.own_figure(layer.pooled, 0, channel), share.total(0, channel) / area);
    store(share.own_figure(layer.pooled, 1, channel), maximum);
    store(share.own_figure(layer.sources, 0, channel), area);
    store(share.own_figure(layer.sources, 1, channel), source);
  }
}

KEIMA_KERNEL(3) void keima_pool_gradient(const PoolLayer layer) {
  const BoardShare share(layer.shape);
  const Group area = share.row_of(layer.sources, 2 * block_index());
  const Group source = share.row_of(layer.sources, 2 * block_index() + 1);
  const Group of_maximum = share.row_of(layer.pooled, 2 * block_index() + 1);
  Group of_mean = share.row_of(layer.pooled, 2 * block_index());
  KEIMA_UNROLL
  for (int i = 0; i < kGroupChannels; ++i) of_mean.at[i] /= area.at[i];
  share.for_each_point([&](int point, long long place, bool counts) {
    Group gradient;
    KEIMA_UNROLL
    for (int i = 0; i < kGroupChannels; ++i) {
      const bool is_source = source.at[i] == static_cast<float>(point);
      gradient.at[i] = counts ? of_mean.at[i] + (is_source ? of_maximum.at[i] : 0) : 0;
    }
    store_bfloats(layer.spatial + place, gradient);
  });
}

}  // namespace keima::cuda
