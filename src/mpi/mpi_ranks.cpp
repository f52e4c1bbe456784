#include <sched.h>

#include <algorithm>
#include <array>
#include <assay/mpi.hpp>

#include "core/fail.hpp"
#include "core/mpi_conflict.hpp"
#include "core/ranks.hpp"
#include "mpi/info.hpp"

namespace assay {
namespace {

/// MPI counts are ints, so longer messages go in parts.
constexpr std::size_t kPartBytes = std::size_t{1} << 30;

int part_of(std::size_t size_bytes, std::size_t done) {
  return static_cast<int>(std::min(size_bytes - std::min(done, size_bytes), kPartBytes));
}

/// Each core counts for a rank as 1 over the number of ranks that may run on it.
unsigned share_of_cores(MPI_Comm comm) {
  cpu_set_t own;
  CPU_ZERO(&own);
  sched_getaffinity(0, sizeof own, &own);
  std::array<int, CPU_SETSIZE> users{};
  for (std::size_t core = 0; core < users.size(); ++core) users[core] = CPU_ISSET(core, &own) ? 1 : 0;
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Allreduce(MPI_IN_PLACE, users.data(), CPU_SETSIZE, MPI_INT, MPI_SUM, node);
  MPI_Comm_free(&node);
  double share = 1e-6;  // Three thirds must make 1.
  for (std::size_t core = 0; core < users.size(); ++core)
    share += CPU_ISSET(core, &own) ? 1.0 / users[core] : 0;
  return std::max(static_cast<unsigned>(share), 1U);
}

bool mpi_is_running() {
  int initialised = 0;
  int finalised = 0;
  MPI_Initialized(&initialised);
  MPI_Finalized(&finalised);
  return initialised != 0 && finalised == 0;
}

/// A failed message ends the job, whatever the program's own error handler does, so no call needs a check.
class MpiRanks : public Ranks {
 public:
  explicit MpiRanks(MPI_Comm comm) {
    MPI_Comm_dup(comm, &comm_);
    MPI_Comm_set_errhandler(comm_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(comm_, &rank_);
    MPI_Comm_size(comm_, &size_);
    cores_ = share_of_cores(comm_);
  }
  MpiRanks(const MpiRanks&) = delete;
  MpiRanks& operator=(const MpiRanks&) = delete;
  ~MpiRanks() override {
    if (mpi_is_running()) MPI_Comm_free(&comm_);
  }

  [[nodiscard]] unsigned rank() const override { return static_cast<unsigned>(rank_); }
  [[nodiscard]] unsigned size() const override { return static_cast<unsigned>(size_); }
  [[nodiscard]] unsigned cores() const override { return cores_; }
  [[nodiscard]] const void* mpi_communicator() const override { return &comm_; }

  void allreduce_min(std::span<std::int64_t> values) const override {
    if (!mpi_is_running()) fail("MPI has been finalised");  // Every collective call of Assay's starts here.
    MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_INT64_T, MPI_MIN, comm_);
  }

  void broadcast(std::string& bytes, unsigned from) const override {
    std::uint64_t size_bytes = bytes.size();
    MPI_Bcast(&size_bytes, 1, MPI_UINT64_T, static_cast<int>(from), comm_);
    bytes.resize(size_bytes);
    for (std::size_t done = 0; done < size_bytes; done += kPartBytes)
      MPI_Bcast(&bytes[done], part_of(size_bytes, done), MPI_BYTE, static_cast<int>(from), comm_);
  }

  [[nodiscard]] std::vector<std::string> gather(std::string bytes) const override {
    const std::uint64_t size_bytes = bytes.size();
    std::vector<std::uint64_t> sizes(is_root() ? size() : 0);
    MPI_Gather(&size_bytes, 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, 0, comm_);
    std::vector<std::string> all(sizes.size());
    if (!is_root()) {
      sendrecv(std::as_bytes(std::span(bytes)), 0, {}, 0);
      return all;
    }
    all[0] = std::move(bytes);
    for (unsigned from = 1; from < size(); ++from) {
      all[from].resize(sizes[from]);
      sendrecv({}, 0, std::as_writable_bytes(std::span(all[from])), from);
    }
    return all;
  }

  void sendrecv(std::span<const std::byte> out, unsigned to, std::span<std::byte> in,
                unsigned from) const override {
    for (std::size_t done = 0; done < std::max(out.size(), in.size()); done += kPartBytes) {
      const int sent = part_of(out.size(), done);
      const int received = part_of(in.size(), done);
      MPI_Sendrecv(sent > 0 ? &out[done] : nullptr, sent, MPI_BYTE,
                   sent > 0 ? static_cast<int>(to) : MPI_PROC_NULL, 0, received > 0 ? &in[done] : nullptr,
                   received, MPI_BYTE, received > 0 ? static_cast<int>(from) : MPI_PROC_NULL, 0, comm_,
                   MPI_STATUS_IGNORE);
    }
  }

  void create_file(const std::string& path, const Hints& hints) const override {
    MPI_File file = MPI_FILE_NULL;
    int status = MPI_File_open(comm_, path.c_str(), MPI_MODE_CREATE | MPI_MODE_WRONLY, MpiInfo(hints), &file);
    if (status == MPI_SUCCESS) status = MPI_File_close(&file);
    if (status == MPI_SUCCESS) return;
    std::array<char, MPI_MAX_ERROR_STRING> cause{};
    int length = 0;
    MPI_Error_string(status, cause.data(), &length);
    fail_in(path, "{}", cause.data());
  }

 private:
  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  unsigned cores_ = 1;
};

}  // namespace

Communicator detail::communicator(const void* handle) {
  if (const auto conflict = find_mpi_conflict(reinterpret_cast<const void*>(&mpi_is_running)))
    throw Error(conflict->message);
  MPI_Comm comm = *static_cast<const MPI_Comm*>(handle);
  if (!mpi_is_running()) fail("a communicator can be used only between MPI_Init and MPI_Finalize");
  if (comm == MPI_COMM_NULL) fail("the communicator is MPI_COMM_NULL");
  return std::make_shared<MpiRanks>(comm);
}

}  // namespace assay
