#include "formats/adios/index.hpp"

#include <filesystem>
#include <map>
#include <sstream>

#include "core/fail.hpp"
#include "core/file.hpp"
#include "core/number.hpp"
#include "core/text.hpp"

namespace assay::adios {
namespace {

constexpr std::uint64_t kByteOrderOffset = 36;
constexpr std::uint64_t kVersionOffset = 37;
constexpr std::uint64_t kHeaderBytes = 64;
/// A BP4 record is a step, and says where that ends in md.0.
constexpr std::uint64_t kBp4RecordBytes = 64;
constexpr std::uint64_t kBp4EndOffset = 40;
/// A BP5 record starts with a letter and its length. That of a step goes on with its place and size in md.0.
constexpr std::uint64_t kBp5HeadBytes = 9;

/// BP5 lists its arrays in mmd.0 as "BPG_8_10_name", by their kind, size and type. If a writer that appended
/// gave one another type, ADIOS2 reads all its steps as the first.
void check_types(const std::string& folder) {
  const std::shared_ptr<const File> file = File::open(folder + "/mmd.0");
  std::istringstream texts(file->read_text(0, file->size()));
  std::map<std::string, std::string> types;
  for (std::string text; std::getline(texts, text, '\0');) {
    const std::size_t type = text.find('_');
    const std::size_t name = text.find('_', text.find('_', type + 1) + 1);
    if (!(text.starts_with("BPG") || text.starts_with("BPL") || text.starts_with("BPJ")) ||
        name == std::string::npos)
      continue;
    const std::string code = text.substr(type, name - type);
    if (types.try_emplace(text.substr(name + 1), code).first->second != code)
      fail("{} changes its type between steps, which ADIOS2 misreads", text.substr(name + 1));
  }
}

}  // namespace

std::optional<int> index_version(const std::string& folder) {
  const std::string path = folder + "/md.idx";
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return std::nullopt;
  const std::string header = File::open(path)->read_text(0, kVersionOffset + 1);
  if (header.size() <= kVersionOffset || header.find("ADIOS") == std::string::npos) return std::nullopt;
  return header.back();
}

void check_index(const std::string& folder) {
  const int version = index_version(folder).value_or(0);
  if (version != 4 && version != 5) fail("is in ADIOS's format BP{}, and Assay reads BP3 to BP5", version);
  const std::shared_ptr<const File> index = File::open(folder + "/md.idx");
  const bool big_endian = index->read_text(kByteOrderOffset, 1)[0] != '\0';
  const auto number_at = [&](std::uint64_t offset) {
    std::uint64_t number = 0;
    index->read(offset, std::as_writable_bytes(std::span(&number, 1)));
    return big_endian ? __builtin_bswap64(number) : number;
  };
  std::optional<std::uint64_t> listed_bytes;
  std::uint64_t position = kHeaderBytes;
  while (position < index->size()) {
    if (version == 4) {
      listed_bytes = number_at(position + kBp4EndOffset);
      position += kBp4RecordBytes;
      continue;
    }
    const std::uint64_t body = position + kBp5HeadBytes;
    if (index->read_text(position, 1) == "s") listed_bytes = number_at(body) + number_at(body + 8);
    position = body + std::min(number_at(position + 1), index->size());
  }
  if (position != index->size()) fail("is truncated: its md.idx ends inside a record");
  if (version == 5 && listed_bytes) check_types(folder);
  const std::uint64_t size_bytes = File::open(folder + "/md.0")->size();
  if (listed_bytes && size_bytes != *listed_bytes) {
    fail("is truncated, or is still being written: its md.0 has {}, and its md.idx lists {}",
         counted(size_bytes, "byte"), with_commas(*listed_bytes));
  }
}

}  // namespace assay::adios
