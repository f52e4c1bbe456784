#pragma once

// Lays out a new golden: its arrays in the order of the run, its scopes, and the hard links by which an array
// that repeats an earlier one takes no room. Every call is collective, and throws on all ranks.

#include <map>
#include <set>
#include <string>

#include "checks/content_hash.hpp"
#include "golden/provenance.hpp"
#include "golden/recorded_step.hpp"
#include "store/store_file.hpp"

namespace assay::capture {

class GoldenWriter {
 public:
  /// An array with its mask, if it has one.
  struct Dataset {
    std::string path;
    ArrayInfo info;
    bool has_mask = false;
    /// Only a hash that covers every cell is used.
    ContentHash content = {};
  };

  /// It is written to `path`, and errors call it `name`.
  GoldenWriter(const std::string& path, const std::string& name, const Communicator& ranks);
  GoldenWriter(const GoldenWriter&) = delete;
  GoldenWriter& operator=(const GoldenWriter&) = delete;
  ~GoldenWriter() { file_.discard(); }

  [[nodiscard]] const Ranks& ranks() const { return file_.ranks(); }

  /// `outputs` are the names of the call's own outputs, within it.
  void add_scope(const std::string& path, const SourceLine& source, const std::vector<std::string>& outputs);
  /// With `compress`, an array that is large enough to gain gets shuffled and gzipped chunks.
  void create(const Dataset& dataset, bool compress);
  /// The pieces are boxes.
  void write(const Dataset& dataset, const std::vector<Piece>& pieces);
  /// Creates and writes. That is quicker for a small array if it is known that rank 0 has all of the pieces.
  void add(const Dataset& dataset, const std::vector<Piece>& pieces, bool compress, bool is_on_root);
  /// The path of an array that was created lately with the same content. Null if there is none.
  [[nodiscard]] const std::string* find_equal(const Dataset& dataset);
  /// Makes the dataset a second name of the one at `target`. Later equal arrays link to the new name.
  void link(const Dataset& dataset, std::string target);
  void remove(const Dataset& dataset);

  /// Closes libhdf5's handles until the next call. It involves no other rank.
  void release() { file_.rest(); }
  /// On rank 0, returns the file, which is whole and on disk but has yet to get its name.
  [[nodiscard]] std::unique_ptr<NewFile> finish(Provenance provenance);

 private:
  void remember(const Dataset& dataset);

  StoreFile file_;
  bool has_kernels_ = false;
  /// Paths by content. When the first is full it replaces the second, so that memory stays bounded while
  /// arrays that keep coming back stay known.
  std::array<std::map<std::string, std::string>, 2> known_;
};

/// The names of the outputs of each call that has any, by the call's path within the step.
using OutputsByCall = std::map<std::string, std::vector<std::string>>;

/// Calls `visit` with the path of each scope around a check, from the outermost, that is not yet in `seen`.
void for_each_new_scope(const CheckKey& key, std::set<std::string>& seen,
                        const std::function<void(const std::string&)>& visit);

}  // namespace assay::capture
