#pragma once

#include <assay/store.hpp>
#include <functional>
#include <memory>
#include <string>

#include "core/fail.hpp"
#include "core/source.hpp"
#include "core/wire.hpp"
#include "formats/hdf5/editor.hpp"
#include "store/blocks.hpp"
#include "store/new_file.hpp"

// The file behind a `Store` or a golden that is being recorded, which all ranks read or write together.

namespace assay {

/// The chunk shape that suits a compressed dataset. Empty for a scalar or an empty array, which have no
/// chunks.
[[nodiscard]] Shape default_chunk(const ArrayInfo& info);

/// A file that ranks have open together. Rank 0 alone deals with HDF5's structures, and tells the others
/// where values lie; so a serial libhdf5 serves, and no failure can strand a rank inside a collective HDF5
/// call. Every call is collective. `request` describes it, and must be the same on all ranks.
class StoreFile {
 public:
  /// In a file made with `CreateOrdered`, each group remembers the order in which its children were made.
  enum class Mode { Create, CreateOrdered, Read, Update };

  /// Errors call the file `name`, if one is given.
  StoreFile(const std::string& path, Mode mode, const StoreOptions& options, const std::string& name = {});
  StoreFile(const StoreFile&) = delete;
  StoreFile& operator=(const StoreFile&) = delete;
  /// Involves no other rank.
  ~StoreFile();

  [[nodiscard]] static StoreFile& of(const Node& node) { return *node.file_; }

  [[nodiscard]] const Ranks& ranks() const { return *options_.ranks; }
  [[nodiscard]] const StoreOptions& options() const { return options_; }
  [[nodiscard]] const std::string& name() const { return name_; }

  /// Runs `work` on every rank, to get the arguments of a call ready. Its failure counts as that call's.
  void prepare(bool for_change, const std::function<void()>& work);

  /// Runs `work` on rank 0.
  void edit(const std::string& request, const std::function<void(hdf5::Editor&)>& work);

  /// Runs `work(object)` on rank 0, for the object at `path` or null, and gives every rank the result.
  template <class Work>
  auto inspect(const std::string& request, const std::string& path, Work work) {
    begin(request + " " + path);
    return from_root(ranks(),
                     [&] { return with_file_in_errors(name_, [&] { return work(find(path).get()); }); });
  }

  /// `blocks` is told what the dataset is, and runs on each rank.
  void write(const std::string& path, const std::function<std::vector<Outgoing>(const ArrayInfo&)>& blocks);
  void read(const std::string& path, const std::function<std::vector<Incoming>(const ArrayInfo&)>& blocks);

  /// Closes libhdf5's handles until the next call. Involves no other rank.
  void rest();
  void close();
  /// As `close`, but leaves it to the caller on rank 0 to give a new file its name.
  [[nodiscard]] std::unique_ptr<NewFile> close_unpublished();
  /// Gives up a new file without a word. Involves no other rank.
  void discard();

 private:
  void begin(const std::string& request);
  void changing(const std::string& request, const std::function<void()>& change);
  void write_blocks(const std::string& path,
                    const std::function<std::vector<Outgoing>(const ArrayInfo&)>& blocks);
  /// For rank 0, where only one of the editor and the reader has the file open at a time.
  std::shared_ptr<Source> find(const std::string& path);
  /// Throws if another file has taken the name since it was opened.
  void check_same_file() const;
  void drop_pages_cached_from_nfs() const;
  void open_on_all();
  void read_blocks(const std::string& path,
                   const std::function<std::vector<Incoming>(const ArrayInfo&)>& blocks);

  StoreOptions options_;
  Mode mode_;
  /// As the user knows it.
  std::string name_;
  /// Absolute. For a new file, its partial one.
  std::string path_;
  /// Held so that no other file can have its identity.
  std::shared_ptr<const File> held_;
  std::unique_ptr<NewFile> new_file_;
  std::unique_ptr<hdf5::Editor> editor_;
  std::shared_ptr<Source> reader_;
  std::uint64_t reader_shutdowns_ = 0;
  /// The cause of the first change that failed.
  std::string failure_;
  bool is_shared_over_nfs_ = false;
  bool closed_ = false;
  /// Once the ranks have made different calls, they cannot be trusted to meet again.
  bool out_of_step_ = false;
};

}  // namespace assay
