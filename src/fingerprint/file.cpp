#include "fingerprint/file.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "fingerprint/words.hpp"

namespace assay::fingerprint {
namespace {

constexpr std::string_view kSignature = "assay-fingerprint ";
constexpr std::string_view kVersion = "1";
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
/// In the order of `Source::Kind`.
constexpr std::array<std::string_view, 5> kKinds{"folder", "group", "array", "bytes", "link"};

std::string_view without_mark(std::string_view text) {
  return text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

template <class Map>
std::vector<const typename Map::value_type*> in_natural_order(const Map& map) {
  std::vector<const typename Map::value_type*> entries;
  entries.reserve(map.size());
  for (const auto& entry : map) entries.push_back(&entry);
  std::sort(entries.begin(), entries.end(),
            [](const auto* first, const auto* second) { return natural_less(first->first, second->first); });
  return entries;
}

class Writer {
 public:
  Writer(const Tree& tree, std::function<std::string(std::size_t)> lines_for,
         std::function<void(std::string_view)> sink)
      : tree_(tree), lines_for_(std::move(lines_for)), sink_(std::move(sink)) {}

  void add_all() {
    add_text(fmt::format("{}{}\n", kSignature, kVersion));
    add_object(0, "/");
    add_line(fmt::format("end {}", lines_ + 1));
  }

  void add_object(std::size_t index, const std::string& path) {
    if (const std::string lines = lines_for_ ? lines_for_(index) : ""; !lines.empty()) return add_text(lines);
    const Object& object = tree_[index];
    if (object.has_children()) {
      const auto [first, is_new] = paths_.try_emplace(index, path);
      if (!is_new) return add_line(fmt::format("alias {} {}", path, first->second));
    }
    add_line(fmt::format("{} {}{}", kKinds.at(static_cast<std::size_t>(object.kind)), path,
                         object.has_children()                       ? ""
                         : object.kind == Source::Kind::DanglingLink ? " " + escaped(object.target)
                                                                     : " " + words_of(object.values)));
    for (const auto* attribute : in_natural_order(object.attributes)) {
      add_line(fmt::format("{} {} {} {}", object.shapeless_attributes ? "list" : "attribute", path,
                           escaped(attribute->first), words_of(attribute->second)));
    }
    for (const auto* child : in_natural_order(object.children))
      add_object(child->second, (index == 0 ? "/" : path + "/") + escaped(child->first));
  }

 private:
  void add_line(const std::string& words) { add_text(sealed(words)); }

  void add_text(std::string_view text) {
    sink_(text);
    lines_ += static_cast<std::size_t>(std::ranges::count(text, '\n'));
  }

  const Tree& tree_;
  std::function<std::string(std::size_t)> lines_for_;
  std::function<void(std::string_view)> sink_;
  std::size_t lines_ = 0;
  std::map<std::size_t, std::string> paths_;
};

class Parser {
 public:
  void add_line(std::string_view words) {
    const std::string_view keyword = take_word(words);
    const std::string_view path = take_word(words);
    if (keyword == "attribute" || keyword == "list") {
      Object& owner = tree_[place_of(path)];
      owner.shapeless_attributes = keyword == "list";
      const std::string name = unescaped(take_word(words));
      if (!owner.attributes.emplace(name, fingerprint_in(words)).second)
        fail("the attribute {} of {} comes twice", name, path);
      return;
    }
    if (keyword == "alias") {
      if (!tree_[place_of(words)].has_children()) fail("{} is no group", words);
      return link(path, place_of(words));
    }
    const auto* kind = std::find(kKinds.begin(), kKinds.end(), keyword);
    if (kind == kKinds.end()) fail("no line starts with \"{}\"", printable(keyword, 40));
    Object object{static_cast<Source::Kind>(kind - kKinds.begin())};
    if (object.kind == Source::Kind::DanglingLink) {
      object.target = unescaped(words);
    } else if (!object.has_children()) {
      object.values = fingerprint_in(words);
    }
    if (!tree_.empty() || path != "/" || !(object.has_children() || object.kind == Source::Kind::Array))
      link(path, tree_.size());
    places_.emplace(path, tree_.size());
    tree_.push_back(std::move(object));
  }

  Tree tree() && {
    static_cast<void>(place_of("/"));
    return std::move(tree_);
  }

 private:
  [[nodiscard]] std::size_t place_of(std::string_view path) const {
    const auto found = places_.find(path);
    if (found == places_.end()) fail("no earlier line has {}", path);
    return found->second;
  }

  void link(std::string_view path, std::size_t index) {
    if (places_.contains(path)) fail("{} comes twice", path);
    if (!path.starts_with('/') || path.starts_with("//")) fail("\"{}\" is no path", printable(path, 40));
    if (std::count(path.begin(), path.end(), '/') > kMaxDepth)
      fail("a name is nested deeper than the limit of {}", kMaxDepth);
    const std::size_t slash = path.rfind('/');
    Object& parent = tree_[place_of(path.substr(0, std::max<std::size_t>(slash, 1)))];
    if (!parent.has_children()) fail("{} lies in what is no group", path);
    if (!parent.children.emplace(unescaped(path.substr(slash + 1)), index).second)
      fail("{} comes twice", path);
  }

  Tree tree_;
  std::map<std::string, std::size_t, std::less<>> places_;
};

/// Git may have changed the ends of lines.
std::string_view take_line(std::string_view& text) {
  const std::string_view line = take_word(text, '\n');
  return line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0));
}

void check_version(std::string_view version) {
  if (version == kVersion) return;
  if (version.empty() || version[0] == '0' ||
      version.find_first_not_of("0123456789") != std::string_view::npos)
    fail("is a damaged fingerprint: line 1 has no version");
  fail("is a fingerprint of version {}, and this Assay reads version {}; use a later release",
       printable(version, 20), kVersion);
}

/// Takes a file's lines in order. It checks each, and gives on the words of all but the first and the last.
class LineChecker {
 public:
  /// `visit` may throw.
  template <class Visit>
  void add(std::string_view line, bool is_last, Visit visit) {
    if (++number_ == 1) {
      if (!without_mark(line).starts_with(kSignature)) fail("is not a fingerprint");
      return check_version(without_mark(line).substr(kSignature.size()));
    }
    const std::string_view words = line.substr(0, line.rfind(' '));
    try {
      if (end_ != 0)
        return line.find_first_not_of('\r') == std::string_view::npos ? void() : fail("more follows the end");
      if (line.starts_with("<<<<<<<")) fail("it has a merge conflict");
      if (sealed(words) != std::string(line) + '\n')
        fail("{}", is_last ? "it is cut short or changed" : "it does not match its checksum");
      if (!words.starts_with("end ")) return visit(words);
      if (words != fmt::format("end {}", number_))
        fail("it should be line {}", printable(words.substr(4), 20));
      end_ = number_;
    } catch (const Error& error) {
      fail("is a damaged fingerprint: line {}: {}", end_ != 0 ? end_ : number_, error.what());
    }
  }

  Tree finish(Parser parser) const {
    if (number_ == 0) fail("is not a fingerprint");
    if (end_ == 0) fail("is a damaged fingerprint: it is cut short before its last line");
    try {
      return std::move(parser).tree();
    } catch (const Error& error) {
      fail("is a damaged fingerprint: line {}: {}", end_, error.what());
    }
  }

 private:
  std::size_t number_ = 0;
  std::size_t end_ = 0;
};

/// Calls `visit(line, offset, is_last)`.
template <class Visit>
void for_each_line(const File& file, Visit visit) {
  constexpr std::size_t kReadBytes = 1 << 20;
  std::string text;
  for (std::uint64_t offset = 0; offset < file.size();) {
    const std::string more = file.read_text(offset + text.size(), kReadBytes);
    text += more;
    const bool has_all = more.size() < kReadBytes;
    std::string_view rest = text;
    while (has_all ? !rest.empty() : rest.find('\n') != std::string_view::npos) {
      const std::uint64_t start = offset + text.size() - rest.size();
      const std::string_view line = take_line(rest);
      visit(line, start, has_all && rest.empty());
    }
    if (has_all) return;
    offset += text.size() - rest.size();
    text = std::string(rest);
  }
}

/// The root of a long file. Its groups are empty in `outline`, and are parsed when they are opened.
class LongFile : public Source {
 public:
  struct Stretch {
    std::uint64_t offset;
    std::uint64_t end;
  };
  using Groups = std::map<std::string, Stretch, std::less<>>;

  LongFile(std::shared_ptr<const File> file, Tree outline, Groups groups)
      : file_(std::move(file)),
        outline_(source_of(std::move(outline), file_->path())),
        groups_(std::move(groups)) {}

  [[nodiscard]] Kind kind() const override { return outline_->kind(); }
  [[nodiscard]] const std::string& file() const override { return file_->path(); }
  std::string identity() override { return outline_->identity(); }
  std::vector<std::string> child_names() override { return outline_->child_names(); }
  std::vector<std::string> attribute_names() override { return outline_->attribute_names(); }
  std::unique_ptr<Array> attribute(const std::string& name) override { return outline_->attribute(name); }
  [[nodiscard]] bool has_shapeless_attributes() const override {
    return outline_->has_shapeless_attributes();
  }

  std::unique_ptr<Source> child(const std::string& name) override {
    const auto found = groups_.find('/' + escaped(name));
    if (found == groups_.end()) return outline_->child(name);
    const std::string text = file_->read_text(found->second.offset, found->second.end - found->second.offset);
    Parser parser;
    parser.add_line("group /");
    try {
      for (std::string_view rest = text; !rest.empty();) {
        const std::string_view line = take_line(rest);
        const std::string_view words = line.substr(0, line.rfind(' '));
        if (sealed(words) != std::string(line) + '\n') fail("it was changed while it was read");
        parser.add_line(words);
      }
    } catch (const Error& error) {
      fail_in(file(), "is a damaged fingerprint: in {}: {}", printable(name), error.what());
    }
    return source_of(std::move(parser).tree(), file(), found->first)->child(name);
  }

 private:
  std::shared_ptr<const File> file_;
  std::unique_ptr<Source> outline_;
  /// By their paths, as the file spells them.
  Groups groups_;
};

/// Null if a group has another name too, or if its lines do not come together.
std::unique_ptr<Source> open_by_groups(const std::shared_ptr<const File>& file) {
  LineChecker checker;
  Parser outline;
  LongFile::Groups groups;
  auto open = groups.end();
  bool can_be_split = true;
  for_each_line(*file, [&](std::string_view line, std::uint64_t offset, bool is_last) {
    if (open != groups.end()) open->second.end = offset;
    const auto previous = std::exchange(open, groups.end());
    checker.add(line, is_last, [&](std::string_view words) {
      std::string_view rest = words;
      const std::string_view keyword = take_word(rest);
      const std::string_view path = take_word(rest);
      const std::string_view top = path.substr(0, path.find('/', 1));
      const bool goes_on = previous != groups.end() && previous->first == top;
      can_be_split = can_be_split && keyword != "alias" && (goes_on || !groups.contains(top));
      if (goes_on) open = previous;
      if (goes_on || !can_be_split) return;
      outline.add_line(words);
      if (keyword == "group" && path != "/")
        open = groups.emplace(path, LongFile::Stretch{offset, offset}).first;
    });
  });
  Tree tree = checker.finish(std::move(outline));
  return can_be_split && !groups.empty()
             ? std::make_unique<LongFile>(file, std::move(tree), std::move(groups))
             : nullptr;
}

}  // namespace

bool recognises(const File& file) {
  return without_mark(file.read_text(0, kByteOrderMark.size() + kSignature.size())).starts_with(kSignature);
}

bool is_fingerprint(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) && fingerprint::recognises(*File::open(path));
}

std::unique_ptr<Source> open(const std::shared_ptr<const File>& file) {
  if (std::unique_ptr<Source> root = file->size() > kHeldBytes ? open_by_groups(file) : nullptr) return root;
  return source_of(tree_in(file->read_text(0, file->size())), file->path());
}

Tree tree_in(std::string_view text) {
  LineChecker checker;
  Parser parser;
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    checker.add(line, text.empty(), [&](std::string_view words) { parser.add_line(words); });
  }
  return checker.finish(std::move(parser));
}

void write(const Tree& tree, const std::function<std::string(std::size_t)>& lines_for,
           const std::function<void(std::string_view)>& sink) {
  Writer(tree, lines_for, sink).add_all();
}

std::string text_of(const Tree& tree) {
  std::string text;
  write(tree, {}, [&](std::string_view part) { text += part; });
  return text;
}

std::string lines_of_group(const Tree& tree, std::size_t index, const std::string& name) {
  std::string text;
  Writer(tree, {}, [&](std::string_view part) { text += part; }).add_object(index, '/' + escaped(name));
  return text;
}

std::string sealed(std::string_view words) {
  return fmt::format("{} {:08x}\n", words, chain_of_text(0, words).second >> 32);
}

}  // namespace assay::fingerprint
