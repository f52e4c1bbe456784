#include "align/joined_variable.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "align/coordinates.hpp"
#include "core/derived_array.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "formats/netcdf/dimensions.hpp"

namespace assay {

/// What each file says about the variable.
struct VariableJoiner::Survey {
  struct Part {
    std::uint32_t file;
    Shape shape;
    std::vector<bool> has_coordinates;
    std::optional<TimeUnits> times;
    std::string units;
  };

  ArrayInfo first;
  std::vector<std::string> axis_names;
  std::vector<Part> parts;
  bool is_stored_alike = true;
  bool fits_double = true;
  bool has_one_type = true;
};

namespace {

/// Beyond so many parts across the first axis, a block of whole rows would have to open them all.
constexpr std::size_t kFewParts = 4;
constexpr std::uint64_t kTileBytes = 1 << 20;

/// The parts cannot be one array.
struct Misfit : Error {
  using Error::Error;
};

Shape chunk_for(const Joining& joining, const ArrayInfo& first) {
  if (!first.chunk.empty() || first.shape.size() < 2 || first.count() == 0 ||
      joining.parts.size() <= kFewParts)
    return first.chunk;
  if (std::equal(first.shape.begin() + 1, first.shape.end(), joining.info.shape.begin() + 1)) return {};
  return grow(Shape(first.shape.size(), 1), first.shape, divide_up(kTileBytes, first.type.size));
}

/// Plain numbers, with a byte that marks holes and fill values.
DataType decoded_type(const DataType& stored, const NumberFormat& format, bool has_holes) {
  DataType type = stored.kind == DataType::Kind::Complex ? complex_type(format) : number_type(format);
  type.coding.marks_holes = true;
  type.tag = has_holes ? "no value" : "fill";
  ++type.size;
  return type;
}

}  // namespace

const VariableJoiner::Dimension* VariableJoiner::dimension(const DataSet::Object& variable,
                                                           const std::string& name) {
  for (const DataSet::Object* group = variable.parent; group != nullptr; group = group->parent) {
    const auto found = group->children.find(name);
    if (found == group->children.end() || found->second.is_group || found->second.open) continue;
    const DataSet::Object& coordinates = found->second;
    if (!dimensions_.contains(&coordinates)) {
      Dimension& added = dimensions_[&coordinates] = {join_axis(*data_, coordinates), {name}};
      if (!added.joined) return nullptr;
      const JoinedVariable own = join(coordinates);
      const std::vector<std::string> names = own.attributes.names();
      const auto find = [&](const std::string& key) {
        return std::ranges::count(names, key) > 0 ? own.attributes.value(key) : nullptr;
      };
      if (own.joining)
        added.axis = netcdf::coordinate_axis(
            name, own.axes.size() == 1 ? own.array : netcdf::as_strings(own.array), find);
    }
    const Dimension& known = dimensions_.at(&coordinates);
    return known.joined ? &known : nullptr;
  }
  return nullptr;
}

void VariableJoiner::place_parts(const Survey& survey, Joining& joining, JoinedVariable& variable) {
  const DataSet::Object& object = *joining.object;
  for (const Survey::Part& part : survey.parts) joining.parts.push_back({part.file, {}});
  std::uint32_t leading_file = survey.parts[0].file;
  for (std::size_t axis = 0; axis < survey.first.shape.size(); ++axis) {
    const Dimension* along = survey.axis_names.empty() ? nullptr : dimension(object, survey.axis_names[axis]);
    if (!survey.axis_names.empty())
      variable.axes.push_back(along != nullptr ? along->axis : Axis{survey.axis_names[axis]});
    std::uint64_t& length = joining.info.shape[axis];
    if (along != nullptr) {
      length = along->joined->length;
      if (axis == 0) leading_file = along->joined->first_file;
      if (!along->joined->warning.empty()) variable.remarks.warnings.push_back(along->joined->warning);
    }
    for (std::size_t i = 0; i < survey.parts.size(); ++i) {
      const Survey::Part& part = survey.parts[i];
      const bool is_placed =
          along != nullptr && part.has_coordinates[axis] && along->joined->positions.contains(part.file);
      const IndexMap positions =
          is_placed ? along->joined->positions.at(part.file) : IndexMap::identity(length);
      if (positions.size() != part.shape[axis]) {
        throw Misfit(fmt::format(
            "in {}, {} has the shape [{}], and no coordinates to place it by along axis {}, which is {} long "
            "elsewhere",
            data_->location(), data_->name_of(part.file), fmt::join(part.shape, ","), axis, length));
      }
      joining.parts[i].positions.push_back(positions);
    }
  }

  const auto leading = std::ranges::find(survey.parts, leading_file, &Survey::Part::file);
  const Survey::Part& model = leading == survey.parts.end() ? survey.parts[0] : *leading;
  const auto converts = [&](const Survey::Part& part) {
    return model.times && part.times && part.times->shares_calendar(*model.times);
  };
  if (std::ranges::all_of(survey.parts, converts) && survey.first.type.kind == DataType::Kind::Number) {
    const auto has_other_units = [&](const Survey::Part& part) {
      return part.times->unit != model.times->unit || part.times->epoch != model.times->epoch;
    };
    if (std::ranges::any_of(survey.parts, has_other_units) || !survey.has_one_type)
      joining.times = model.times;
    for (std::size_t i = 0; joining.times && i < survey.parts.size(); ++i)
      joining.parts[i].times = survey.parts[i].times;
    if (variable.attributes.differs("units")) variable.attributes.set_text("units", model.units);
  } else if (variable.attributes.differs("units")) {
    throw Misfit(fmt::format("in {}, its units differ from file to file: {}", data_->location(),
                             netcdf::text_of(variable.attributes.value("units"))));
  } else if (!survey.has_one_type) {
    throw Misfit(fmt::format("in {}, its type differs from file to file", data_->location()));
  }
}

JoinedVariable VariableJoiner::join(const DataSet::Object& object) {
  JoinedVariable variable;
  Survey survey;
  for (const std::uint32_t file : object.files) {
    data_->with_part(object, file, [&](Source& source) {
      const ArrayInfo info = source.info();
      const std::vector<Axis> axes = source.axes();
      if (survey.parts.empty()) {
        survey.first = info;
        survey.axis_names = source.axis_names();
        variable.array = source.array();
      }
      if (info.shape.size() != survey.first.shape.size() || source.axis_names() != survey.axis_names)
        variable.remarks.fault =
            fmt::format("in {}, it has other dimensions in {} than in {}", data_->location(),
                        data_->name_of(file), data_->name_of(object.files[0]));
      variable.attributes.add(source);
      survey.is_stored_alike = survey.is_stored_alike && info.type == survey.first.type;
      survey.has_one_type = survey.has_one_type && info.type.name() == survey.first.type.name();
      survey.fits_double = survey.fits_double && info.type.number.fits_double();
      Survey::Part& part =
          survey.parts.emplace_back(Survey::Part{file,
                                                 info.shape,
                                                 {},
                                                 time_units_of(source, object.name()),
                                                 netcdf::text_of(netcdf::attributes_of(source)("units"))});
      for (const Axis& axis : axes) part.has_coordinates.push_back(axis.values != nullptr);
    });
  }
  if (!variable.remarks.fault.empty()) return variable;

  const auto joining = std::make_shared<Joining>(Joining{data_, &object, {}, survey.first});
  try {
    place_parts(survey, *joining, variable);
    const std::uint64_t holes = count_holes(*joining);
    if (holes > 0) {
      variable.remarks.warnings.push_back(
          fmt::format("{}: no file has {} of the {} cells of /{}", data_->location(), with_commas(holes),
                      with_commas(joining->info.count()), fmt::join(object.path, "/")));
    }
    const DataType& type = survey.first.type;
    joining->decodes = holes > 0 || joining->times || !survey.is_stored_alike;
    if (joining->decodes && type.kind != DataType::Kind::Number && type.kind != DataType::Kind::Complex)
      throw Misfit(fmt::format("in {}, it {}, which only arrays of numbers may", data_->location(),
                               holes > 0 ? "has a gap" : "is stored differently from file to file"));
    if (joining->decodes)
      joining->info.type = decoded_type(type,
                                        !joining->times      ? type.number
                                        : survey.fits_double ? kF64
                                                             : kF128,
                                        holes > 0);
  } catch (const Misfit& misfit) {
    variable.remarks.fault = misfit.what();
    variable.axes.clear();
    return variable;
  }
  joining->info.chunk = chunk_for(*joining, survey.first);
  variable.joining = joining;
  const auto is_in_place = [&, axis = std::size_t{0}](const IndexMap& positions) mutable {
    return positions.is_identity(joining->info.shape[axis++]);
  };
  if (joining->decodes || !std::ranges::all_of(joining->parts[0].positions, is_in_place))
    variable.array = joined_array(joining);
  variable.array = netcdf::with_axes(variable.array, variable.axes);
  return variable;
}

}  // namespace assay
