#pragma once

// The few collective operations that Assay needs. They are an interface, so that the core never includes MPI
// and a single process runs the same code.

#include <assay/communicator.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

/// MPI-IO's keys and values.
using Hints = std::map<std::string, std::string>;

/// Processes that work together. Unless it says otherwise, every rank must make each call, in one order.
class Ranks {
 public:
  virtual ~Ranks() = default;

  /// These four involve no other rank.
  [[nodiscard]] virtual unsigned rank() const = 0;
  [[nodiscard]] virtual unsigned size() const = 0;
  /// This rank's share of the cores that it may run on: at least 1.
  [[nodiscard]] virtual unsigned cores() const = 0;
  /// Points to an MPI_Comm, for parallel HDF5. Null without MPI.
  [[nodiscard]] virtual const void* mpi_communicator() const = 0;

  /// Replaces each value by the least that any rank has in its place.
  virtual void allreduce_min(std::span<std::int64_t> values) const = 0;
  virtual void broadcast(std::string& bytes, unsigned from) const = 0;
  /// Every rank's bytes on rank 0, and nothing on the others.
  [[nodiscard]] virtual std::vector<std::string> gather(std::string bytes) const = 0;
  /// Sends and receives at once; only the two other ranks take part. Empty spans are not sent or awaited.
  virtual void sendrecv(std::span<const std::byte> out, unsigned to, std::span<std::byte> in,
                        unsigned from) const = 0;
  /// Creates a file through MPI-IO, which applies hints such as striping. Throws on the ranks that fail.
  virtual void create_file(const std::string& path, const Hints& hints) const = 0;

  [[nodiscard]] bool is_root() const { return rank() == 0; }
};

/// This process by itself.
[[nodiscard]] const Communicator& single_process();

/// The cores that this process may use.
[[nodiscard]] unsigned available_cores();

/// Runs `work`, which must not communicate. If it throws on any rank, the lowest such rank's error is thrown
/// on all, so that none is left waiting.
void run_and_share_error(const Ranks& ranks, const std::function<void()>& work);

/// Whether every rank gave the same text.
[[nodiscard]] bool all_agree(const Ranks& ranks, std::string_view text);

/// Rank 0's text, and that of the lowest rank which gave another.
struct RankMismatch {
  std::string of_root;
  unsigned rank;
  std::string of_rank;
};

/// Unset if all agree. The same on every rank.
[[nodiscard]] std::optional<RankMismatch> find_rank_mismatch(const Ranks& ranks, const std::string& text);

[[nodiscard]] std::int64_t allreduce_max(const Ranks& ranks, std::int64_t value);

/// As `Ranks::sendrecv`, for bytes whose number the receiver does not know. Either partner may be left out.
[[nodiscard]] std::string sendrecv_bytes(const Ranks& ranks, const std::string& out,
                                         std::optional<unsigned> to, std::optional<unsigned> from);

/// Holds back a rank's first error while it goes on communicating, as the others expect it to.
class DeferredError {
 public:
  /// Runs `work`, unless an error is held already.
  void attempt(const std::function<void()>& work);
  /// As `run_and_share_error`.
  void throw_on_all(const Ranks& ranks) const;

 private:
  std::exception_ptr error_;
};

}  // namespace assay
