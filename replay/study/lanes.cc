#include "replay/study/lanes.h"

#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <stdexcept>
#include <thread>

namespace ampflow::study {
namespace {

// A job goes out followed by its threads, and an empty message means that no more will come.
// The reply is one of these, and then the product or the error.
constexpr const char* kDone = "done";
constexpr const char* kFailed = "failed";

}  // namespace

Lanes::Lanes(int threads) : ranks_(threads) {
  const std::vector<int>& threads_by_rank = ranks_.threads();
  for (int channel = 0; channel < std::ranges::max(threads_by_rank); ++channel) {
    for (int rank = 0; rank < std::ssize(threads_by_rank); ++rank) {
      if (channel < threads_by_rank[rank]) lanes_.push_back({rank, channel});
    }
  }
}

Lanes::~Lanes() {
  for (const Lane& lane : lanes_) {
    if (leads() && lane.rank != 0) ranks_.send(lane.rank, lane.channel, {});
  }
}

void Lanes::run(std::span<const Job> jobs, const Work& work, const Done& done) {
  const std::span<const Lane> busy = std::span(lanes_).first(std::min(jobs.size(), size()));
  std::mutex turn;
  std::size_t next_job = busy.size();
  std::exception_ptr failure;
  const auto drive = [&](const Lane& lane, std::size_t job) {
    const auto threads =
        static_cast<int>(ranks_.threads()[lane.rank] / std::ranges::count(busy, lane.rank, &Lane::rank));
    try {
      while (job < jobs.size()) {
        const std::string product =
            lane.rank == 0 ? work(jobs[job], threads) : delegate(lane, jobs[job], threads);
        const std::scoped_lock lock(turn);
        done(job, product);
        job = next_job++;
      }
    } catch (...) {
      const std::scoped_lock lock(turn);
      if (!failure) failure = std::current_exception();
      next_job = jobs.size();
    }
  };
  std::vector<std::jthread> drivers(busy.size());
  for (std::size_t index = 0; index < busy.size(); ++index)
    drivers[index] = std::jthread(drive, busy[index], index);
  drivers.clear();
  if (failure) std::rethrow_exception(failure);
}

std::string Lanes::delegate(const Lane& lane, Job job, int threads) {
  job.push_back(fmt::to_string(threads));
  ranks_.send(lane.rank, lane.channel, job);
  const Ranks::Message reply = ranks_.receive(lane.rank, lane.channel);
  if (reply.at(0) == kFailed) throw std::runtime_error(fmt::format("on rank {}: {}", lane.rank, reply.at(1)));
  return reply.at(1);
}

void Lanes::serve(const Work& work) {
  std::vector<std::jthread> servers(own_threads());
  for (int channel = 0; channel < std::ssize(servers); ++channel)
    servers[channel] = std::jthread([&, channel] { serve_channel(channel, work); });
}

void Lanes::serve_channel(int channel, const Work& work) {
  for (Job job; !(job = ranks_.receive(0, channel)).empty();) {
    const int threads = std::stoi(job.back());
    job.pop_back();
    try {
      ranks_.send(0, channel, {kDone, work(job, threads)});
    } catch (const std::exception& error) {
      ranks_.send(0, channel, {kFailed, error.what()});
    }
  }
}

}  // namespace ampflow::study
