#pragma once

namespace voxmill {

// Ways to run the int8 product. They give the same bytes, and the quickest depends on the CPU.
struct KernelVariant {
  static constexpr int kMostTileRows = 6;
  static constexpr int kMostSlabRows = 516;
  static constexpr int kMostPrefetchBlocks = 4;

  int tile_rows = kMostTileRows;  // summed in registers at once, if the instruction set has as many
  int slab_rows = kMostSlabRows;  // that pass each block of weights while it is in the cache
  int prefetch_blocks = 1;        // how far ahead weights are fetched; zero leaves that to the CPU

  bool operator==(const KernelVariant&) const = default;
};

}  // namespace voxmill
