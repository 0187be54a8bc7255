#pragma once
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "replay/study/ranks.h"

namespace ampflow::study {

// A lane for each thread of each rank. Rank 0 hands out the jobs, and the other ranks serve it.
class Lanes {
 public:
  using Job = std::vector<std::string>;
  // Does a job on at most so many threads. It is called from several threads at once.
  using Work = std::function<std::string(const Job& job, int threads)>;
  // Called for one job at a time.
  using Done = std::function<void(std::size_t job, const std::string& product)>;

  explicit Lanes(int threads);
  Lanes(const Lanes&) = delete;
  Lanes& operator=(const Lanes&) = delete;
  // Rank 0 lets the others go, also when it has failed.
  ~Lanes();

  [[nodiscard]] std::size_t size() const { return lanes_.size(); }
  [[nodiscard]] int own_threads() const { return ranks_.threads()[ranks_.rank()]; }
  [[nodiscard]] bool leads() const { return ranks_.rank() == 0; }
  [[nodiscard]] bool spans_ranks() const { return ranks_.threads().size() > 1; }

  // On rank 0. What any rank throws is thrown here, once the jobs under way have ended.
  void run(std::span<const Job> jobs, const Work& work, const Done& done);
  // On the other ranks. Returns when rank 0 has no more to do.
  void serve(const Work& work);

 private:
  struct Lane {
    int rank;
    int channel;
  };

  std::string delegate(const Lane& lane, Job job, int threads);
  void serve_channel(int channel, const Work& work);

  Ranks ranks_;
  std::vector<Lane> lanes_;  // the ranks take turns, so that a few jobs spread over all of them
};

}  // namespace ampflow::study
