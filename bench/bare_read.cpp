// Reads files side by side on every core and does nothing with them: the limit for any differ.

#include <algorithm>
#include <iostream>
#include <vector>

#include "blocks/thread_pool.hpp"
#include "core/buffer.hpp"
#include "core/file.hpp"
#include "core/ranks.hpp"
#include "core/shape.hpp"

namespace {

constexpr std::uint64_t kBlockBytes = 128 << 10;
constexpr std::uint64_t kTaskBytes = 2 << 20;

void read_all(std::span<char*> paths) {
  std::vector<std::shared_ptr<assay::File>> files;
  std::uint64_t longest = 0;
  for (const char* path : paths)
    longest = std::max(longest, files.emplace_back(assay::File::open(path))->size());
  assay::ThreadPool workers(assay::available_cores());
  std::vector<assay::Buffer> buffers(workers.count());
  const std::uint64_t tasks = assay::divide_up(longest, kTaskBytes);
  workers.run(tasks, workers.count(), [&](std::uint64_t task, unsigned worker) {
    for (std::uint64_t offset = task * kTaskBytes; offset < (task + 1) * kTaskBytes; offset += kBlockBytes) {
      for (const auto& file : files) {
        if (offset >= file->size()) continue;
        file->read(offset,
                   {buffers[worker].reserve(kBlockBytes), std::min(kBlockBytes, file->size() - offset)});
      }
    }
  });
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc < 2) throw std::invalid_argument("usage: bare_read FILE...");
    read_all({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
