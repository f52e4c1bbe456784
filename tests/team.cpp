#include "team.hpp"

#include <unistd.h>

#include <filesystem>

#ifdef ASSAY_HAS_MPI
#include <assay/mpi.hpp>
#endif

namespace team {
namespace {

Team everyone;
std::filesystem::path folder;

void wait_for_all() {
#ifdef ASSAY_HAS_MPI
  if (everyone.ranks) MPI_Barrier(MPI_COMM_WORLD);
#endif
}

class EmptyFolder : public testing::EmptyTestEventListener {
  void OnTestStart(const testing::TestInfo& /*test*/) override {
    on_root([] { std::filesystem::create_directory(folder); });
  }
  void OnTestEnd(const testing::TestInfo& /*test*/) override {
    on_root([] { std::filesystem::remove_all(folder); });
  }
};

}  // namespace

const Team& world() { return everyone; }

void on_first([[maybe_unused]] int size, const std::function<void(const Team&)>& work) {
  if (!everyone.ranks) return work(everyone);
#ifdef ASSAY_HAS_MPI
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, everyone.rank < size ? 0 : 1, 0, &part);
  if (everyone.rank < size) work({assay::communicator(part), everyone.rank, size});
  MPI_Comm_free(&part);
  wait_for_all();
#endif
}

void on_root(const std::function<void()>& work) {
  wait_for_all();
  if (everyone.rank == 0) work();
  wait_for_all();
}

std::string scratch(const std::string& name) { return folder / name; }

}  // namespace team

/// With the argument "mpi", it is one of several ranks.
int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  int id = getpid();
#ifdef ASSAY_HAS_MPI
  if (argc > 1 && argv[1] == std::string("mpi")) {
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    team::everyone.ranks = assay::communicator(MPI_COMM_WORLD);
    MPI_Comm_rank(MPI_COMM_WORLD, &team::everyone.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &team::everyone.size);
    MPI_Bcast(&id, 1, MPI_INT, 0, MPI_COMM_WORLD);
  }
#endif
  team::folder = std::filesystem::temp_directory_path() / ("assay-test-" + std::to_string(id));
  testing::UnitTest::GetInstance()->listeners().Append(new team::EmptyFolder);
  const int status = RUN_ALL_TESTS();
#ifdef ASSAY_HAS_MPI
  if (team::everyone.ranks) MPI_Finalize();
#endif
  return status;
}
