#include "core/ranks.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <thread>

#include "core/fail.hpp"

namespace assay {
namespace {

class SingleProcess : public Ranks {
 public:
  [[nodiscard]] unsigned rank() const override { return 0; }
  [[nodiscard]] unsigned size() const override { return 1; }
  [[nodiscard]] unsigned cores() const override { return available_cores(); }
  [[nodiscard]] const void* mpi_communicator() const override { return nullptr; }
  void allreduce_min(std::span<std::int64_t> /*values*/) const override {}
  void broadcast(std::string& /*bytes*/, unsigned /*from*/) const override {}
  [[nodiscard]] std::vector<std::string> gather(std::string bytes) const override {
    std::vector<std::string> all;
    all.push_back(std::move(bytes));
    return all;
  }
  void sendrecv(std::span<const std::byte> out, unsigned /*to*/, std::span<std::byte> in,
                unsigned /*from*/) const override {
    std::copy(out.begin(), out.end(), in.begin());
  }
  void create_file(const std::string& /*path*/, const Hints& /*hints*/) const override {}
};

}  // namespace

const Communicator& single_process() {
  // Never destroyed, since exit handlers use it.
  static const auto* const ranks = new Communicator(std::make_shared<SingleProcess>());
  return *ranks;
}

unsigned available_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return static_cast<unsigned>(CPU_COUNT(&cores));
  return std::max(std::thread::hardware_concurrency(), 1U);
}

void run_and_share_error(const Ranks& ranks, const std::function<void()>& work) {
  DeferredError error;
  error.attempt(work);
  error.throw_on_all(ranks);
}

bool all_agree(const Ranks& ranks, std::string_view text) {
  const auto hash = static_cast<std::int64_t>(std::hash<std::string_view>()(text));
  std::array bounds{hash, ~hash};
  ranks.allreduce_min(bounds);
  return bounds[0] == ~bounds[1];
}

std::optional<RankMismatch> find_rank_mismatch(const Ranks& ranks, const std::string& text) {
  if (all_agree(ranks, text)) return std::nullopt;
  RankMismatch mismatch{text, 0, text};
  ranks.broadcast(mismatch.of_root, 0);
  std::array<std::int64_t, 1> first{text == mismatch.of_root ? ranks.size() : ranks.rank()};
  ranks.allreduce_min(first);
  mismatch.rank = static_cast<unsigned>(first[0]);
  ranks.broadcast(mismatch.of_rank, mismatch.rank);
  return mismatch;
}

std::int64_t allreduce_max(const Ranks& ranks, std::int64_t value) {
  std::array complement{~value};
  ranks.allreduce_min(complement);
  return ~complement[0];
}

std::string sendrecv_bytes(const Ranks& ranks, const std::string& out, std::optional<unsigned> to,
                           std::optional<unsigned> from) {
  const std::uint64_t out_bytes = out.size();
  std::uint64_t in_bytes = 0;
  ranks.sendrecv(std::as_bytes(std::span(&out_bytes, to ? 1 : 0)), to.value_or(0),
                 std::as_writable_bytes(std::span(&in_bytes, from ? 1 : 0)), from.value_or(0));
  std::string in(in_bytes, '\0');
  ranks.sendrecv(std::as_bytes(std::span(out)), to.value_or(0), std::as_writable_bytes(std::span(in)),
                 from.value_or(0));
  return in;
}

void DeferredError::attempt(const std::function<void()>& work) {
  if (error_) return;
  try {
    work();
  } catch (const std::exception&) {
    error_ = std::current_exception();
  }
}

void DeferredError::throw_on_all(const Ranks& ranks) const {
  std::array<std::int64_t, 1> first{error_ ? ranks.rank() : ranks.size()};
  ranks.allreduce_min(first);
  if (first[0] == ranks.size()) return;
  std::string cause;
  try {
    if (error_) std::rethrow_exception(error_);
  } catch (const std::exception& error) {
    if (ranks.size() == 1) throw;
    cause = cause_of(error);
  }
  ranks.broadcast(cause, static_cast<unsigned>(first[0]));
  throw Error(cause);
}

}  // namespace assay
