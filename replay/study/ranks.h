#pragma once
#include <mutex>
#include <string>
#include <vector>

namespace ampflow::study {

// The processes that mpirun started, or else this one alone, in which case MPI is never started.
class Ranks {
 public:
  using Message = std::vector<std::string>;

  // `threads` is what --threads gave, or 0 for this process's share of its machine.
  explicit Ranks(int threads);
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  ~Ranks();

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] const std::vector<int>& threads() const { return threads_; }  // by rank

  // From any thread. Each thread of a rank has its own channel. Waiting takes next to no CPU.
  void send(int to_rank, int channel, const Message& message);
  Message receive(int from_rank, int channel);

 private:
  int rank_ = 0;
  std::vector<int> threads_;
  std::mutex mpi_;
};

}  // namespace ampflow::study
