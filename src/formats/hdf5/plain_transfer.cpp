#include "formats/hdf5/plain_transfer.hpp"

#include "formats/hdf5/hdf5.hpp"
#include "formats/hdf5/library.hpp"

#ifdef H5_HAVE_PARALLEL
#include "mpi/info.hpp"
#endif

namespace assay::hdf5 {
namespace {

/// The arguments of H5Dwrite and H5Dread, but for the memory.
struct Call {
  hid_t dataset;
  hid_t type;
  hid_t memory_space;
  hid_t file_space;
  hid_t transfer;
};

struct Direction {
  const std::vector<Box>& boxes;
  unsigned access;
  /// Readies box `i`, and returns its memory.
  std::function<void*(std::size_t)> before;
  std::function<void(const Call&, void*)> move;
  std::function<void(std::size_t)> after;
};

class LibraryTransfer {
 public:
  LibraryTransfer(const PlainTransfer& job, const Direction& direction) : job_(job), direction_(direction) {}

  void run() {
    const Ranks& ranks = job_.ranks;
    if (ranks.size() > 1 && is_parallel()) return through_mpi_io();
    const bool in_turns = direction_.access == H5F_ACC_RDWR;
    for (unsigned turn = 0; turn < (in_turns ? ranks.size() : 1); ++turn) {
      if (!direction_.boxes.empty() && (!in_turns || turn == ranks.rank())) {
        attempt([&] { open(plain_access()); });
        move_boxes(H5P_DEFAULT, direction_.boxes.size());
        close();
      }
      error_.throw_on_all(ranks);
    }
  }

 private:
  void attempt(const std::function<void()>& work) {
    error_.attempt([&] { locked(job_.name, work); });
  }

  /// For calls that the other ranks wait for: they are made even after an error.
  void insist(const std::function<void()>& work) {
    try {
      locked(job_.name, work);
    } catch (const std::exception&) {
      error_.attempt([failure = std::current_exception()] { std::rethrow_exception(failure); });
    }
  }

  void open(hid_t access) {
    const LongWork waiting;
    file_ = open_with_lock_if_any(
        access, [&] { return H5Fopen(job_.file.c_str(), direction_.access, access); }, "open it as HDF5");
    dataset_ = Handle(H5Dopen2(file_, job_.dataset.c_str(), H5P_DEFAULT), "open " + job_.dataset);
    type_ = Handle(H5Dget_type(dataset_), kSetUp);
    shape_ = shape_of_space(Handle(H5Dget_space(dataset_), kSetUp));
  }

  void close() {
    insist([&] {
      const LongWork waiting;
      type_ = Handle();
      dataset_ = Handle();
      if (file_ >= 0) check(H5Fclose(file_.release()), "close it");
    });
  }

  /// Past this rank's boxes, and after an error, the calls select nothing.
  void move_boxes(hid_t transfer, std::size_t calls) {
    for (std::size_t i = 0; i < calls && type_ >= 0; ++i) {
      void* memory = nullptr;
      if (i < direction_.boxes.size()) error_.attempt([&] { memory = direction_.before(i); });
      insist([&] {
        const LongWork moving;
        const Handle file_space =
            memory != nullptr ? make_space(shape_, direction_.boxes[i]) : make_space(shape_);
        const Handle memory_space = make_space(memory != nullptr ? direction_.boxes[i].extent : shape_);
        for (const hid_t space : {hid_t{file_space}, hid_t{memory_space}}) {
          if (memory == nullptr) check(H5Sselect_none(space), kSetUp);
        }
        std::byte nothing{};
        direction_.move({dataset_, type_, memory_space, file_space, transfer},
                        memory != nullptr ? memory : &nothing);
      });
      if (memory != nullptr) error_.attempt([&] { direction_.after(i); });
    }
  }

  void through_mpi_io() {
#ifdef H5_HAVE_PARALLEL
    const Ranks& ranks = job_.ranks;
    Handle access;
    Handle transfer;
    attempt([&] {
      access = Handle(H5Pcreate(H5P_FILE_ACCESS), kSetUp);
      check(H5Pset_fapl_mpio(access, *static_cast<const MPI_Comm*>(ranks.mpi_communicator()),
                             MpiInfo(job_.hints)),
            kSetUp);
      transfer = Handle(H5Pcreate(H5P_DATASET_XFER), kSetUp);
      check(H5Pset_dxpl_mpio(transfer, job_.collective ? H5FD_MPIO_COLLECTIVE : H5FD_MPIO_INDEPENDENT),
            kSetUp);
    });
    error_.throw_on_all(ranks);
    attempt([&] { open(access); });
    const bool all_opened = allreduce_max(ranks, type_ >= 0 ? 0 : 1) == 0;
    const auto most_boxes = static_cast<std::size_t>(allreduce_max(ranks, std::ssize(direction_.boxes)));
    if (all_opened) move_boxes(transfer, job_.collective ? most_boxes : direction_.boxes.size());
    close();
    error_.throw_on_all(ranks);
#endif
  }

  const PlainTransfer& job_;
  const Direction& direction_;
  DeferredError error_;
  Handle file_;
  Handle dataset_;
  Handle type_;
  Shape shape_;
};

}  // namespace

void PlainTransfer::write(const std::vector<Box>& boxes,
                          const std::function<const std::byte*(std::size_t)>& values) const {
  const auto move = [&](const Call& call, void* memory) {
    check(H5Dwrite(call.dataset, call.type, call.memory_space, call.file_space, call.transfer, memory),
          "write " + dataset);
  };
  const auto before = [&](std::size_t i) { return const_cast<std::byte*>(values(i)); };
  LibraryTransfer(*this, {boxes, H5F_ACC_RDWR, before, move, [](std::size_t /*i*/) {}}).run();
}

void PlainTransfer::read(const std::vector<Box>& boxes, const std::function<std::byte*(std::size_t)>& room,
                         const std::function<void(std::size_t)>& filled) const {
  const auto move = [&](const Call& call, void* memory) {
    check(H5Dread(call.dataset, call.type, call.memory_space, call.file_space, call.transfer, memory),
          "read " + dataset);
  };
  LibraryTransfer(*this, {boxes, H5F_ACC_RDONLY, room, move, filled}).run();
}

}  // namespace assay::hdf5
