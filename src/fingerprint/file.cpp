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
  explicit Writer(const Tree& tree) : tree_(tree) {}

  std::string text() && {
    add_object(0, "/");
    add_line(fmt::format("end {}", lines_ + 1));
    return std::move(text_);
  }

 private:
  void add_line(const std::string& words) {
    text_ += sealed(words);
    ++lines_;
  }

  void add_object(std::size_t index, const std::string& path) {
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

  const Tree& tree_;
  std::string text_ = fmt::format("{}{}\n", kSignature, kVersion);
  std::size_t lines_ = 1;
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

}  // namespace

bool recognises(const File& file) {
  return without_mark(file.read_text(0, kByteOrderMark.size() + kSignature.size())).starts_with(kSignature);
}

bool is_fingerprint(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) && fingerprint::recognises(*File::open(path));
}

std::unique_ptr<Source> open(const std::shared_ptr<const File>& file) {
  return source_of(tree_in(file->read_text(0, file->size())), file->path());
}

Tree tree_in(std::string_view text) {
  text = without_mark(text);
  const std::string_view header = take_line(text);
  if (!header.starts_with(kSignature)) fail("is not a fingerprint");
  check_version(header.substr(kSignature.size()));
  Parser parser;
  for (std::size_t number = 2; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    const std::string_view words = line.substr(0, line.rfind(' '));
    try {
      if (line.starts_with("<<<<<<<")) fail("it has a merge conflict");
      if (sealed(words) != std::string(line) + '\n')
        fail("{}", text.empty() ? "it is cut short or changed" : "it does not match its checksum");
      if (!words.starts_with("end ")) {
        parser.add_line(words);
        continue;
      }
      if (words != fmt::format("end {}", number))
        fail("it should be line {}", printable(words.substr(4), 20));
      if (text.find_first_not_of("\r\n") != std::string_view::npos) fail("more follows the end");
      return std::move(parser).tree();
    } catch (const Error& error) {
      fail("is a damaged fingerprint: line {}: {}", number, error.what());
    }
  }
  fail("is a damaged fingerprint: it is cut short before its last line");
}

std::string text_of(const Tree& tree) { return Writer(tree).text(); }

std::string sealed(std::string_view words) {
  return fmt::format("{} {:08x}\n", words, chain_of_text(0, words).second >> 32);
}

}  // namespace assay::fingerprint
