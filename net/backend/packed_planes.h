#pragma once

#include <cstddef>

// The input planes are binary, so they travel as the bits of 32-bit words. One position's planes
// are laid out as [words, height, width], and plane p is bit p % 32 of word p / 32.
namespace keima {

constexpr size_t kPlanesPerWord = 32;

// How many words a point takes.
constexpr size_t plane_words(size_t planes) {
  return (planes + kPlanesPerWord - 1) / kPlanesPerWord;
}

}  // namespace keima
