#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/file.hpp"
#include "formats/hdf5/editor.hpp"
#include "formats/hdf5/plain_transfer.hpp"
#include "store/exchange.hpp"

// The ways to move a dataset's values. Each is collective, throws on all ranks, and needs at least one box.
namespace assay {

struct Transfer {
  const Ranks& ranks;
  const ArrayInfo& info;
  const Decomposition& boxes;
};

/// To an array that lies end to end from `offset`. `open` is called on the ranks that write.
void write_in_runs(const Transfer& transfer, const std::vector<Outgoing>& blocks, std::uint64_t offset,
                   const std::function<std::shared_ptr<File>()>& open);

/// To any other array: all ranks assemble and compress chunks, and `store` takes them on rank 0.
void write_through_root(const Transfer& transfer, const std::vector<Outgoing>& blocks,
                        std::optional<int> gzip_level,
                        const std::function<void(const std::vector<hdf5::WriteRequest>&)>& store);

/// From any array, each chunk of which one rank decodes. `open` is called on the ranks that read.
void read_in_runs(const Transfer& transfer, const std::vector<Incoming>& blocks,
                  const std::function<std::unique_ptr<Array>()>& open);

/// Through libhdf5 alone.
void write_plainly(const hdf5::PlainTransfer& plain, const ArrayInfo& info,
                   const std::vector<Outgoing>& blocks);
void read_plainly(const hdf5::PlainTransfer& plain, const ArrayInfo& info,
                  const std::vector<Incoming>& blocks);

}  // namespace assay
