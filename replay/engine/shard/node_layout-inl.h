// Included once for each SIMD target; the guard toggles, as Highway prescribes.
#if defined(AMPFLOW_NODE_LAYOUT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef AMPFLOW_NODE_LAYOUT_INL_H
#undef AMPFLOW_NODE_LAYOUT_INL_H
#else
#define AMPFLOW_NODE_LAYOUT_INL_H
#endif

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "replay/engine/message.h"
#include "replay/engine/shard/amp_queues-inl.h"
#include "replay/engine/shard/awt_pool-inl.h"
#include "replay/engine/shard/ladder.h"
#include "replay/engine/shard/look_clock.h"
#include "replay/engine/shard/running_tasks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ampflow::engine::HWY_NAMESPACE {

// Without it these records are a power of two in size, and the same field of each falls in one set of the
// cache.
using Stagger = std::array<std::byte, 64>;

// Adjacent AMPs on one node.
struct alignas(64) Block {
  int first_amp = 0;
  int amps = 0;
  LaneMask all_lanes = 0;
  // AWTs given back at this instant on AMPs with a queue. Each lets at most one message start.
  LaneMask freed = 0;
  LaneMask freed_several = 0;
  LaneMask passed_on = 0;
  std::uint32_t node = 0;
  std::uint16_t number = 0;
  Block* next_to_serve = nullptr;  // while it has either of those
  std::vector<Ladder> ladders;     // by ladder_of_table_
  AmpQueues queues;
  AwtPool awts;
  Stagger stagger{};
};

struct Node {
  int number;  // in the system
  int first_amp;
  int amps;  // from there on, unless some have migrated
  int first_block;
  int end_block;
  int awts;  // in use
  int awts_max;
  Block* first_to_serve;  // of those with AWTs that queued messages may take
  LookClock looks;
  RunningTasks tasks;
  Stagger stagger{};
};

// A shard's nodes and blocks, and which AMP is where.
class NodeLayout {
 protected:
  NodeLayout(const System& system, std::span<const NodeSpec> nodes,
             std::span<const std::uint16_t> node_of_amp)
      : first_amp_(nodes.front().first_amp),
        end_amp_(nodes.back().end_amp()),
        block_of_amp_(end_amp_ - first_amp_) {
    const auto first_node = static_cast<int>(nodes.data() - system.nodes.data());
    std::vector<std::vector<int>> amps_of_node(nodes.size());
    for (int amp = first_amp_; amp < end_amp_; ++amp)
      amps_of_node[(node_of_amp.empty() ? system.node_of(amp) : node_of_amp[amp]) - first_node].push_back(
          amp);
    for (int node = 0; node < std::ssize(nodes); ++node)
      add_node(system, first_node + node, amps_of_node[node]);

    std::uint16_t ladders = 0;
    for (const TableRules& table : system.tables) {
      ladder_of_table_.push_back(ladders);
      if (table.amp_rows.empty()) continue;
      ++ladders;
      for (Block& block : blocks_) {
        block.ladders.emplace_back(std::span(table.amp_rows).subspan(block.first_amp, block.amps));
      }
    }
  }

  [[nodiscard]] int block_of(int amp) const { return block_of_amp_[amp - first_amp_]; }

  // Some of those between may have none of the message's AMPs.
  [[nodiscard]] HWY_INLINE std::pair<std::size_t, std::size_t> nodes_spanned(const Message& message) const {
    const bool wraps = message.amps.wrapped_end() > 0;
    const int from = std::max({first_amp_, int{message.from_amp}, wraps ? 0 : message.amps.first});
    const int to = std::min({end_amp_, int{message.to_amp}, message.amps.end()});
    return {blocks_[block_of(from)].node, blocks_[block_of(to - 1)].node};
  }

  const int first_amp_;
  const int end_amp_;
  std::vector<Node> nodes_;
  std::vector<Block> blocks_;
  std::vector<std::uint16_t> ladder_of_table_;

 private:
  void add_node(const System& system, int number, std::span<const int> amps) {
    const NodeSpec& spec = system.nodes[number];
    const int first_block = static_cast<int>(blocks_.size());
    for (const int amp : amps) {
      if (amp == amps.front() || blocks_.back().amps == kBlockLanes ||
          blocks_.back().first_amp + blocks_.back().amps != amp) {
        blocks_.emplace_back().first_amp = amp;
        blocks_.back().number = static_cast<std::uint16_t>(blocks_.size() - 1);
        blocks_.back().node = static_cast<std::uint32_t>(nodes_.size());
      }
      blocks_.back().all_lanes |= LaneMask{1} << blocks_.back().amps++;
      block_of_amp_[amp - first_amp_] = static_cast<std::uint16_t>(blocks_.size() - 1);
    }
    nodes_.push_back({number, spec.first_amp, static_cast<int>(amps.size()), first_block,
                      static_cast<int>(blocks_.size()), 0, 0, nullptr, LookClock(system, number),
                      RunningTasks(spec.capacity)});
  }

  std::vector<std::uint16_t> block_of_amp_;
};

}  // namespace ampflow::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
