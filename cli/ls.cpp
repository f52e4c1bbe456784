#include <fmt/ranges.h>

#include <algorithm>
#include <iostream>
#include <map>

#include "align/goldens.hpp"
#include "commands.hpp"
#include "core/fail.hpp"
#include "core/golden_names.hpp"
#include "core/text.hpp"
#include "crash_guard.hpp"
#include "diff/naming.hpp"
#include "engine/entries.hpp"
#include "formats/open.hpp"
#include "formats/text/text.hpp"
#include "report/wording.hpp"
#include "scope_listing.hpp"

namespace assay::cli {
namespace {

constexpr const char* kLsFooter = R"(Examples:
  assay ls run.h5
  assay ls -v run.h5:/fields     one group, with attributes
  assay ls output/)";

/// A longer cell pushes its own row along, and does not widen the column.
constexpr std::size_t kWidestColumn = 48;

std::vector<std::string> in_natural_order(std::vector<std::string> names) {
  std::sort(names.begin(), names.end(), natural_less);
  return names;
}

std::string type_text(const ArrayInfo& info) {
  const std::string text = type_and_shape(describe(info), SIZE_MAX);
  return info.shapeless ? text + " (no shape)" : text;
}

std::string storage_text(Source& array) {
  const DataType type = array.info().type;
  std::string text = array.storage() + (type.big_endian ? ", big-endian" : "");
  if (type.coding.packing) text += ", packed as " + type.coding.packing->stored.name();
  if (const std::vector<std::string> axes = array.axis_names(); !axes.empty())
    text += fmt::format(", ({})", fmt::join(axes, ", "));
  return text;
}

std::shared_ptr<Source> with_text_parsed(std::shared_ptr<Source> object) {
  if (object && text::recognises(*object)) return text::open(object, {});
  return object;
}

class Listing {
 public:
  /// `is_picked` says that the listing starts below the root of its file, which may be a golden.
  Listing(bool with_attributes, bool is_picked) : with_attributes_(with_attributes), is_picked_(is_picked) {}

  void add(Source& source, const std::string& name, int depth) {
    note_object(name);
    switch (source.kind()) {
      case Source::Kind::DanglingLink: return add_row(name, "dangling link", "to " + source.identity());
      case Source::Kind::Bytes: return add_row(name, "file", source.storage());
      case Source::Kind::Array:
        add_row(name, type_text(source.info()), storage_text(source));
        return add_attributes(source);
      default: return add_parent(source, name, depth);
    }
  }

  /// Returns the exit status.
  [[nodiscard]] int print() const {
    std::array<std::size_t, 2> widths{};
    for (const Row& row : rows_) {
      for (std::size_t i = 0; i < widths.size(); ++i) {
        if (row[i].size() <= kWidestColumn) widths[i] = std::max(widths[i], row[i].size());
      }
    }
    for (const Row& row : rows_) {
      const std::string line =
          fmt::format("{:<{}}  {:<{}}  {}", row[0], widths[0], row[1], widths[1], row[2]);
      std::cout << line.substr(0, line.find_last_not_of(' ') + 1) << '\n';
    }
    scopes_.print(std::cout);
    for (const std::string& error : errors_) std::cerr << "assay: error: " << short_message(error) << '\n';
    return static_cast<int>(errors_.empty() ? Verdict::Same : Verdict::Error);
  }

 private:
  /// Name, type and storage.
  using Row = std::array<std::string, 3>;

  void add_row(const std::string& name, const std::string& type, const std::string& storage = {}) {
    rows_.push_back({printable(name), printable(type), printable(storage)});
  }

  void add_attributes(Source& source) {
    if (!with_attributes_) return;
    for (const std::string& name : in_natural_order(source.attribute_names())) {
      add_row("  @" + name, type_text(source.attribute(name)->info()), "attribute");
    }
  }

  void add_parent(Source& source, const std::string& name, int depth) {
    const bool folder = source.kind() == Source::Kind::Folder;
    const char* type = folder ? "folder" : "group";
    const auto [first, is_new] = first_names_.try_emplace(source.identity(), name.empty() ? "." : name);
    if (!is_new) return add_row(name, type, "same as " + first->second);
    if (depth >= kMaxDepth) fail_in(source.file(), "is nested deeper than the limit of {}", kMaxDepth);
    if (name.ends_with('/')) in_golden_ = is_marked_golden(source);
    const bool is_scope = (in_golden_ || is_picked_) && is_marked_scope(source);
    if (is_scope) scopes_.add(source, name);
    std::vector<std::string> children = source.names_in_creation_order();
    if (children.empty() || !(in_golden_ || is_scope)) children = in_natural_order(source.child_names());
    if (in_golden_ && !with_attributes_ && name.ends_with('/')) std::erase(children, golden::kReservedGroup);
    if (children.empty() || (with_attributes_ && !folder))
      add_row(first->second, type, children.empty() ? "empty" : "");
    add_attributes(source);
    for (const std::string& child_name : children) {
      try {
        const std::shared_ptr<Source> child = with_text_parsed(source.child(child_name));
        if (child) add(*child, child_path(name, child_name, folder && opens_as_arrays(*child)), depth + 1);
      } catch (const std::exception& error) {
        errors_.push_back(child_path(name, child_name, false) + ": " + error.what());
      }
    }
  }

  bool with_attributes_;
  bool is_picked_;
  /// Of the file in hand.
  bool in_golden_ = false;
  ScopeListing scopes_;
  std::vector<Row> rows_;
  std::vector<std::string> errors_;
  std::map<std::string, std::string> first_names_;
};

int run_ls(const std::string& target, bool with_attributes) {
  const InputPath input(target);
  const std::shared_ptr<Source> root = input.pick(open_path(input.path), with_text_parsed);
  std::string name = root->kind() == Source::Kind::Folder ? "" : "/";
  for (const std::string& component : input.inner) name = child_path(name, component, false);
  Listing listing(with_attributes, !input.inner.empty());
  listing.add(*root, name, 0);
  return listing.print();
}

}  // namespace

Command add_ls(CLI::App& program) {
  const auto arguments = std::make_shared<std::pair<std::string, bool>>();
  CLI::App& app = *program.add_subcommand("ls", "List the names, types, shapes and storage of arrays");
  app.add_option("FILE", arguments->first, "A file or folder; FILE:/path picks one array or group")
      ->required()
      ->type_name("");
  app.add_flag("-v,--verbose", arguments->second, "List groups and attributes too");
  app.footer(kLsFooter);
  return {&app, [arguments](Launch& /*launch*/) { return run_ls(arguments->first, arguments->second); }};
}

}  // namespace assay::cli
