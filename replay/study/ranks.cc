#include "replay/study/ranks.h"

#include <tbb/info.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <sstream>
#include <thread>

#ifdef AMPFLOW_MPI
#include <mpi.h>
#endif

#include "core/input_error.h"

namespace ampflow::study {
namespace {

bool has_peers() {
  const char* ranks = std::getenv("OMPI_COMM_WORLD_SIZE");  // NOLINT(concurrency-mt-unsafe): none is set
  return ranks != nullptr && std::string_view(ranks) != "1";
}

int own_threads(int stated, int ranks_on_machine) {
  if (stated > 0) return stated;
  const int share = static_cast<int>(std::thread::hardware_concurrency()) / ranks_on_machine;
  return std::clamp(share, 1, tbb::info::default_concurrency());
}

}  // namespace

#ifdef AMPFLOW_MPI

namespace {

// MPI's own waits spin, which would take a core from the replays.
template <class Attempt>
void retry(std::mutex& mpi, const Attempt& attempt) {
  using namespace std::chrono_literals;
  for (auto pause = 50us;; pause = std::min<decltype(pause)>(2 * pause, 10ms)) {
    if (const std::scoped_lock lock(mpi); attempt()) return;
    std::this_thread::sleep_for(pause);
  }
}

int ranks_on_this_machine() {
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  int ranks = 1;
  MPI_Comm_size(machine, &ranks);
  MPI_Comm_free(&machine);
  return ranks;
}

}  // namespace

Ranks::Ranks(int threads) : threads_{own_threads(threads, 1)} {
  if (!has_peers()) return;
  int support = MPI_THREAD_SINGLE;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &support);
  if (support < MPI_THREAD_SERIALIZED)
    throw InputError({.what = "this MPI library cannot be used from threads", .fix = "run without mpirun"});
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  const int own = own_threads(threads, ranks_on_this_machine());
  threads_.resize(ranks);
  MPI_Allgather(&own, 1, MPI_INT, threads_.data(), 1, MPI_INT, MPI_COMM_WORLD);
}

Ranks::~Ranks() {
  if (has_peers()) MPI_Finalize();
}

void Ranks::send(int to_rank, int channel, const Message& message) {
  std::string bytes;
  for (const std::string& part : message) bytes.append(part).push_back('\0');
  MPI_Request request = MPI_REQUEST_NULL;
  retry(mpi_, [&] {
    if (request == MPI_REQUEST_NULL)
      MPI_Isend(bytes.data(), static_cast<int>(bytes.size()), MPI_CHAR, to_rank, channel, MPI_COMM_WORLD,
                &request);
    int sent = 0;
    MPI_Test(&request, &sent, MPI_STATUS_IGNORE);
    return sent != 0;
  });
}

Ranks::Message Ranks::receive(int from_rank, int channel) {
  std::string bytes;
  retry(mpi_, [&] {
    int arrived = 0;
    MPI_Status status;
    MPI_Iprobe(from_rank, channel, MPI_COMM_WORLD, &arrived, &status);
    if (arrived == 0) return false;
    int size = 0;
    MPI_Get_count(&status, MPI_CHAR, &size);
    bytes.resize(size);
    MPI_Recv(bytes.data(), size, MPI_CHAR, from_rank, channel, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return true;
  });
  Message message;
  std::istringstream parts(bytes);
  for (std::string part; std::getline(parts, part, '\0');) message.push_back(part);
  return message;
}

#else

Ranks::Ranks(int threads) : threads_{own_threads(threads, 1)} {
  if (!has_peers()) return;
  throw InputError({.what = "this ampflow was built without MPI, so each rank would do all of the work",
                    .fix = "install Open MPI (libopenmpi-dev) and build again, or run without mpirun"});
}

Ranks::~Ranks() = default;

// There is no other rank to speak to.
void Ranks::send(int /*to_rank*/, int /*channel*/, const Message& /*message*/) { std::abort(); }
Ranks::Message Ranks::receive(int /*from_rank*/, int /*channel*/) { std::abort(); }

#endif

}  // namespace ampflow::study
