#include "formats/safetensors/safetensors.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/fail.hpp"
#include "core/flat_array.hpp"
#include "core/text.hpp"
#include "formats/tree.hpp"

namespace assay::safetensors {
namespace {

using Json = nlohmann::json;

constexpr std::uint64_t kLengthBytes = 8;
/// The format's own limit.
constexpr std::uint64_t kMaxHeaderBytes = 100'000'000;

std::optional<DataType> type_named(const std::string& name) {
  static const std::map<std::string, DataType> types{{"BOOL", bool_type()},
                                                     {"U8", data_type_of(ElementType::U8)},
                                                     {"I8", data_type_of(ElementType::I8)},
                                                     {"U16", data_type_of(ElementType::U16)},
                                                     {"I16", data_type_of(ElementType::I16)},
                                                     {"U32", data_type_of(ElementType::U32)},
                                                     {"I32", data_type_of(ElementType::I32)},
                                                     {"U64", data_type_of(ElementType::U64)},
                                                     {"I64", data_type_of(ElementType::I64)},
                                                     {"F16", number_type(kF16)},
                                                     {"BF16", number_type(kBF16)},
                                                     {"F32", number_type(kF32)},
                                                     {"F64", number_type(kF64)},
                                                     {"C64", complex_type(kF32)},
                                                     {"F8_E5M2", number_type(kF8E5M2)},
                                                     {"F8_E4M3", number_type(kF8E4M3)},
                                                     {"F8_E5M2FNUZ", number_type(kF8E5M2Fnuz)},
                                                     {"F8_E4M3FNUZ", number_type(kF8E4M3Fnuz)}};
  const auto found = types.find(name);
  return found == types.end() ? std::nullopt : std::optional(found->second);
}

std::uint64_t header_length(const std::string& start) {
  return load<std::uint64_t>(reinterpret_cast<const std::byte*>(start.data()));
}

Shape lengths_in(const Json& tensor, const std::string& name, const char* key) {
  const auto list = tensor.find(key);
  if (list == tensor.end() || !list->is_array() ||
      !std::all_of(list->begin(), list->end(), [](const Json& item) { return item.is_number_unsigned(); }))
    fail("the tensor \"{}\" needs a list of whole numbers as its {}", name, key);
  return list->get<Shape>();
}

/// Returns where its bytes start and end, after the header.
Shape add_tensor(const std::string& name, const Json& tensor, const Segment& data, TreeNode& root) {
  const Shape shape = lengths_in(tensor, name, "shape");
  Shape range = lengths_in(tensor, name, "data_offsets");
  const auto dtype = tensor.find("dtype");
  if (dtype == tensor.end() || !dtype->is_string()) fail("the tensor \"{}\" has no dtype", name);
  if (range.size() != 2 || range[0] > range[1]) fail("the tensor \"{}\" has malformed data_offsets", name);
  if (range[1] > data.size_bytes) {
    fail("is truncated: the tensor \"{}\" ends at byte {} of its data, which has {}", name,
         with_commas(range[1]), with_commas(data.size_bytes));
  }
  const std::uint64_t size_bytes = range[1] - range[0];
  const std::optional<DataType> type = type_named(*dtype);
  const ArrayInfo info =
      type
          ? ArrayInfo{*type, shape}
          : ArrayInfo{opaque_type(1, fmt::format("{}[{}]", dtype->get<std::string>(), fmt::join(shape, ","))),
                      {size_bytes}};
  if (const std::uint64_t needed = byte_count(info.shape, info.type.size); needed != size_bytes) {
    fail("the tensor \"{}\" has {}, and its type and shape need {}", name, counted(size_bytes, "byte"),
         with_commas(needed));
  }
  root.add(name, {std::make_shared<FlatArray>(info, std::vector{data}, range[0]), size_text(size_bytes)});
  return range;
}

void add_metadata(const Json& metadata, TreeNode& root) {
  if (!metadata.is_object() && !metadata.is_null()) fail("its __metadata__ is not a JSON object");
  for (const auto& [key, value] : metadata.items()) {
    if (!value.is_string()) fail("its metadata \"{}\" is not a string", key);
    root.attributes[key] = held_text(value);
  }
}

}  // namespace

bool recognises(const File& file) {
  const std::string start = file.read_text(0, 64);
  if (start.size() < kLengthBytes + 2 || start[kLengthBytes] != '{') return false;
  const std::uint64_t length = header_length(start);
  const std::string json = start.substr(kLengthBytes, length);
  const std::size_t next = json.find_first_not_of(" \t\r\n", 1);
  const auto is_control = [](unsigned char letter) { return letter < ' ' && std::isspace(letter) == 0; };
  return length <= UINT32_MAX && next != std::string::npos && (json[next] == '"' || json[next] == '}') &&
         std::none_of(json.begin(), json.end(), is_control);
}

std::unique_ptr<Source> open(const std::shared_ptr<const File>& file) {
  const std::uint64_t length = header_length(file->read_text(0, kLengthBytes));
  if (length > kMaxHeaderBytes)
    fail("its safetensors header has {} bytes, and the limit is {}", with_commas(length),
         with_commas(kMaxHeaderBytes));
  if (length > file->size() - kLengthBytes) fail("is truncated: it ends inside its safetensors header");
  Json header;
  try {
    header = Json::parse(file->read_text(kLengthBytes, length));
  } catch (const Json::exception& error) {
    fail("its safetensors header is not JSON: {}", error.what());
  }

  const Segment data{file, kLengthBytes + length, file->size() - kLengthBytes - length};
  TreeNode root;
  std::vector<Shape> ranges{{data.size_bytes, data.size_bytes}};
  for (const auto& [name, value] : header.items()) {
    if (name == "__metadata__") {
      add_metadata(value, root);
    } else {
      ranges.push_back(add_tensor(name, value, data, root));
    }
  }
  std::sort(ranges.begin(), ranges.end());
  std::uint64_t covered = 0;
  for (const Shape& range : ranges) {
    if (range[0] > covered) fail("byte {} of its data belongs to no tensor", with_commas(covered));
    if (range[0] < covered) fail("byte {} of its data belongs to two tensors", with_commas(range[0]));
    covered = range[1];
  }
  return source_of(std::move(root), file->path());
}

std::map<std::string, std::vector<std::string>> read_index(const File& file) {
  if (file.size() > kMaxHeaderBytes)
    fail("is larger than the limit of {} for an index", size_text(kMaxHeaderBytes));
  const auto is_shallow = [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    return depth < kMaxDepth;
  };
  const Json index = Json::parse(file.read_text(0, file.size()), is_shallow, /*allow_exceptions=*/false);
  const auto weights = index.find("weight_map");
  if (weights == index.end() || !weights->is_object() || weights->empty())
    fail("is no JSON with a weight_map of tensors and their files");
  std::map<std::string, std::vector<std::string>> shards;
  for (const auto& [tensor, shard] : weights->items()) {
    if (!shard.is_string()) fail("its weight_map gives no file for {}", tensor);
    shards[shard.get<std::string>()].push_back(tensor);
  }
  return shards;
}

}  // namespace assay::safetensors
