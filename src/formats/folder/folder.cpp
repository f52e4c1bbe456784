#include "formats/folder/folder.hpp"

#include <filesystem>

#include "core/fail.hpp"
#include "core/file.hpp"
#include "formats/dangling_link.hpp"

namespace assay::folder {
namespace {

namespace fs = std::filesystem;

class Folder : public Source {
 public:
  Folder(std::string path, EntryFormats formats) : path_(std::move(path)), formats_(formats) {}

  [[nodiscard]] Kind kind() const override { return Kind::Folder; }
  [[nodiscard]] const std::string& file() const override { return path_; }
  std::string identity() override { return identity_of(path_); }

  std::vector<std::string> child_names() override {
    std::vector<std::string> names;
    std::error_code error;
    for (fs::directory_iterator entry(path_, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
      if (!formats_.is_part_of_neighbour(entry->path())) names.push_back(entry->path().filename());
    }
    if (error) fail_in(path_, "{}", error.message());
    return names;
  }

  std::unique_ptr<Source> child(const std::string& name) override {
    const fs::path path = fs::path(path_) / name;
    std::error_code ignored;
    const fs::file_type own_type = fs::symlink_status(path, ignored).type();
    if (own_type == fs::file_type::not_found) return nullptr;
    if (own_type == fs::file_type::symlink && fs::status(path, ignored).type() == fs::file_type::not_found) {
      return std::make_unique<DanglingLink>(path, fs::read_symlink(path, ignored));
    }
    return formats_.open(path);
  }

 private:
  std::string path_;
  EntryFormats formats_;
};

}  // namespace

std::unique_ptr<Source> open(const std::string& path, EntryFormats formats) {
  return std::make_unique<Folder>(path, formats);
}

}  // namespace assay::folder
