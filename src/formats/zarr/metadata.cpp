#include "formats/zarr/metadata.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "core/base64.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "formats/netcdf/conventions.hpp"
#include "formats/tree.hpp"
#include "formats/zarr/json_values.hpp"

namespace assay::zarr {
namespace {

constexpr const char* kDimensions = "_ARRAY_DIMENSIONS";
constexpr const char* kFillValue = "_FillValue";

Shape lengths_in(const Json& list) {
  if (!list.is_array() || !std::all_of(list.begin(), list.end(), std::mem_fn(&Json::is_number_unsigned)))
    fail("{} is no list of lengths", printable(list.dump(), 80));
  return list.get<Shape>();
}

class ArrayParser {
 public:
  ArrayParser(const Json& document, Metadata& result)
      : json_(document), result_(result), info_(result.info.emplace()) {
    info_.shape = lengths_in(document.at("shape"));
    static_cast<void>(element_count(info_.shape));
    result.order.resize(info_.shape.size());
    std::iota(result.order.begin(), result.order.end(), 0);
  }

  void parse_version_2() {
    set_chunk(json_.at("chunks"));
    if (const Json& order = json_.at("order"); order != "C" && order != "F")
      fail("its order is neither C nor F");
    if (json_.at("order") == "F") std::ranges::reverse(result_.order);
    set_separator(json_.value("dimension_separator", Json()).is_null() ? Json(".")
                                                                       : json_.at("dimension_separator"));
    Json codecs = json_.value("filters", Json());
    if (!json_.value("compressor", Json()).is_null()) codecs.push_back(json_.at("compressor"));
    for (const Json& codec : codecs) add_codec(codec.at("id").get<std::string>(), codec);
    finish([&] { return version_2_type(json_.at("dtype")); });
  }

  void parse_version_3() {
    if (name_of(json_.at("chunk_grid")) != "regular")
      fail("has the chunk grid \"{}\", which Assay does not know",
           printable(name_of(json_.at("chunk_grid")), 80));
    set_chunk(configuration_of(json_.at("chunk_grid")).at("chunk_shape"));
    const Json& keys = json_.at("chunk_key_encoding");
    if (name_of(keys) != "default" && name_of(keys) != "v2")
      fail("has the chunk key encoding \"{}\", which Assay does not know", printable(name_of(keys), 80));
    result_.key_prefix = name_of(keys) == "v2" ? "" : "c";
    set_separator(configuration_of(keys).value("separator", name_of(keys) == "v2" ? "." : "/"));
    for (const Json& transformer : json_.value("storage_transformers", Json()))
      refuse("storage transformer", name_of(transformer));
    add_codecs(json_.at("codecs"));
    finish([&] { return version_3_type(json_.at("data_type"), is_big_endian_); });
  }

 private:
  void refuse(std::string_view what, const std::string& name) {
    if (result_.refusal.empty())
      result_.refusal =
          fmt::format("has the {} \"{}\", which Assay does not know", what, printable(name, 80));
  }

  void set_chunk(const Json& list) {
    info_.chunk = lengths_in(list);
    if (info_.chunk.size() != info_.shape.size()) fail("its chunks do not have the axes of its shape");
    for (std::size_t axis = 0; axis < info_.chunk.size(); ++axis) {
      if (info_.chunk[axis] == 0 && info_.shape[axis] > 0) fail("its chunks are empty");
      info_.chunk[axis] = std::max<std::uint64_t>(info_.chunk[axis], 1);
    }
  }

  void set_separator(const Json& text) {
    if (text != "." && text != "/") fail("its separator is neither a dot nor a slash");
    result_.separator = text == "." ? '.' : '/';
  }

  void add_codec(const std::string& name, const Json& settings) {
    if (name == "vlen-utf8") {
      result_.has_strings_of_any_length = true;
    } else if (settings.value("location", Json()) == "start" ||
               !result_.codecs.add(name, settings.value<std::size_t>("elementsize", 4))) {
      refuse("codec", name);
    }
  }

  void add_codecs(const Json& codecs) {
    for (const Json& codec : codecs) {
      const std::string name = name_of(codec);
      const Json settings = configuration_of(codec);
      if (name == "bytes") {
        is_big_endian_ = settings.value("endian", Json()) == "big";
      } else if (name == "transpose") {
        const Shape order = lengths_in(settings.at("order"));
        const std::vector<std::size_t> before = result_.order;
        if (!std::ranges::is_permutation(order, before)) fail("its transpose does not have each axis once");
        for (std::size_t axis = 0; axis < order.size(); ++axis) result_.order[axis] = before[order[axis]];
      } else if (name != "sharding_indexed") {
        add_codec(name, settings);
      } else if (codecs.size() == 1 && !result_.sharding) {
        add_sharding(settings);
      } else {
        result_.refusal =
            "has the codec \"sharding_indexed\" inside or beside another, which Assay does not read";
      }
    }
  }

  void add_sharding(const Json& settings) {
    constexpr std::uint64_t kMaxInnerChunks = 1 << 24;
    Sharding& sharding = result_.sharding.emplace(
        Sharding{info_.chunk, {}, settings.value("index_location", Json()) == "start"});
    set_chunk(settings.at("chunk_shape"));
    if (!std::ranges::equal(sharding.shape, info_.chunk,
                            [](std::uint64_t outer, std::uint64_t inner) { return outer % inner == 0; }))
      fail("its chunks do not divide its shards");
    if (element_count(sharding.shape) / element_count(info_.chunk) > kMaxInnerChunks)
      fail("a shard has more chunks than the limit of {}", with_commas(kMaxInnerChunks));
    for (const Json& codec : settings.at("index_codecs")) {
      if (name_of(codec) == "bytes") {
        sharding.is_index_big_endian = configuration_of(codec).value("endian", Json()) == "big";
      } else if (!sharding.index_codecs.add(name_of(codec), sizeof(std::uint64_t))) {
        refuse("codec", name_of(codec));
      }
    }
    add_codecs(settings.at("codecs"));
  }

  template <class Type>
  void finish(Type type) {
    const Json fill = json_.value("fill_value", Json());
    if (!result_.refusal.empty() && json_.value("dtype", Json()) == "|O") throw Error(result_.refusal);
    info_.type =
        result_.has_strings_of_any_length ? DataType{.kind = DataType::Kind::String, .size = 1} : type();
    if (info_.type.size == 0) fail("its elements have no size");
    if (byte_count(info_.chunk, info_.type.size) > kMaxChunkBytes)
      fail("its chunks are larger than the limit of {}", size_text(kMaxChunkBytes));
    result_.fill = !result_.has_strings_of_any_length ? element_of(fill, info_.type)
                   : fill.is_string()                 ? fill.get<std::string>()
                                                      : "";
  }

  const Json& json_;
  Metadata& result_;
  ArrayInfo& info_;
  bool is_big_endian_ = false;
};

/// xarray keeps netCDF's conventions, apart from where it puts `_FillValue`: in version 2 that is the array's
/// own fill value, and in version 3 a float's is in base64.
void apply_conventions(const Json& document, const Json& attributes, Metadata& result) {
  DataType& type = result.info.value().type;
  if (type.kind != DataType::Kind::Number) return;
  const DataType stored = type;
  if (const Json fill = attributes.value(kFillValue, Json());
      fill.is_string() && fill.get<std::string>().ends_with('=') && fill.get<std::string>().size() == 12) {
    std::string bytes;
    Base64Decoder().add(fill.get<std::string>(), bytes);
    result.attributes[kFillValue] =
        attribute_of(load<double>(reinterpret_cast<const std::byte*>(bytes.append(8, '\0').data())));
  }
  type = netcdf::with_conventions(stored, [&](const std::string& name) {
    return result.attributes.contains(name) ? result.attributes.at(name) : nullptr;
  });
  if (!attributes.contains(kDimensions) || attributes.contains(kFillValue) ||
      document.value("fill_value", Json()).is_null() || stored.size > 8)
    return;
  result.attributes[kFillValue] = held_array(stored, {}, result.fill);
  // Zarr itself takes it for a value, so it also equals that number.
  std::uint64_t bits = 0;
  copy_numbers(1, stored.size, stored.big_endian, reinterpret_cast<const std::byte*>(result.fill.data()), 0,
               reinterpret_cast<std::byte*>(&bits), 0);
  if (document.at("fill_value") != "NaN") type.coding.default_fill = bits;
}

}  // namespace

Metadata parse_metadata(std::string_view text, std::string_view attributes_text) try {
  const Json document = parse_json(text);
  const Json& version = document.at("zarr_format");
  if (version != 2 && version != 3)
    fail("has the zarr_format {}, which Assay does not know", printable(version.dump(), 40));
  const Json attributes = version == 3              ? document.value("attributes", Json::object())
                          : attributes_text.empty() ? Json::object()
                                                    : parse_json(attributes_text);
  if (!attributes.is_object() && !attributes.is_null()) fail("its attributes are no JSON object");
  Metadata result;
  for (const auto& item : attributes.items()) result.attributes[item.key()] = attribute_of(item.value());
  if (version == 3 ? document.at("node_type") != "array" : !document.contains("shape")) return result;

  ArrayParser parser(document, result);
  version == 3 ? parser.parse_version_3() : parser.parse_version_2();
  const Json names = attributes.contains(kDimensions) ? attributes.at(kDimensions)
                                                      : document.value("dimension_names", Json());
  if (!names.is_array() || names.size() != result.order.size() ||
      !std::all_of(names.begin(), names.end(), std::mem_fn(&Json::is_string)))
    return result;
  result.dimensions = names.get<std::vector<std::string>>();
  result.attributes.erase(kDimensions);
  if (attributes.is_object()) apply_conventions(document, attributes, result);
  return result;
} catch (const Json::exception& error) {
  fail("its metadata is damaged: {}", printable(error.what(), 200));
}

}  // namespace assay::zarr
