#pragma once
#include <memory>
#include <string>
#include <vector>

struct hwloc_topology;
struct hwloc_bitmap_s;

namespace ampflow::numa {

// A NUMA node, as far as this process may use it.
struct Domain {
  int os_index;
  int cores;
  std::string cpus;  // such as "0-7,16-23"
};

// The host as hwloc sees it, or a made-up one.
class Topology {
 public:
  // `synthetic` is an hwloc description such as "numa:2 core:4 pu:1", or empty for this machine.
  // Throws std::invalid_argument if hwloc cannot read it.
  explicit Topology(const std::string& synthetic = "");

  [[nodiscard]] const std::vector<Domain>& domains() const { return domains_; }
  [[nodiscard]] int cores() const;
  [[nodiscard]] bool is_this_machine() const;

  // Keeps the calling thread, and the memory that it touches first, in one domain until destroyed.
  // On a made-up topology, or where the system forbids it, nothing is bound: only speed depends on it.
  class Binding {
   public:
    Binding(const Topology& topology, int domain);
    Binding(const Binding&) = delete;
    Binding& operator=(const Binding&) = delete;
    ~Binding();

   private:
    hwloc_topology* topology_;
    hwloc_bitmap_s* cpus_before_;
    hwloc_bitmap_s* memory_before_;
    int memory_policy_before_ = 0;
  };

 private:
  std::unique_ptr<hwloc_topology, void (*)(hwloc_topology*)> topology_;
  std::vector<Domain> domains_;
};

}  // namespace ampflow::numa
