#include "formats/vtk/xml_tree.hpp"

#include <expat.h>

#include <algorithm>

#include "core/fail.hpp"
#include "core/on_demand.hpp"
#include "core/text.hpp"

namespace assay::vtk {
namespace {

constexpr std::size_t kXmlReadBytes = 256 << 10;
constexpr std::size_t kMaxXmlDepth = 32;
constexpr std::size_t kMaxElements = 1'000'000;

class ElementParser {
 public:
  ElementParser() {
    if (!parser_) throw std::bad_alloc();
    ASSAY_ON_DEMAND(EXPAT, XML_SetUserData)(parser_.get(), this);
    ASSAY_ON_DEMAND(EXPAT, XML_SetElementHandler)
    (
        parser_.get(),
        [](void* self, const char* name, const char** attributes) { of(self).start(name, attributes); },
        [](void* self, const char* /*name*/) { of(self).end(); });
    ASSAY_ON_DEMAND(EXPAT, XML_SetCharacterDataHandler)
    (parser_.get(), [](void* self, const char* text, int length) {
      of(self).note_text({text, static_cast<std::size_t>(length)});
    });
    ASSAY_ON_DEMAND(EXPAT, XML_SetEntityDeclHandler)
    (parser_.get(), [](void* self, auto... /*declaration*/) {
      of(self).stop("declares an entity, which no VTK file does");
    });
  }

  Element parse(const File& file) {
    for (std::uint64_t offset = 0; !is_stopped_ && offset < file.size(); offset += kXmlReadBytes) {
      const std::string text = file.read_text(offset, kXmlReadBytes);
      const int is_last = offset + text.size() >= file.size() ? 1 : 0;
      if (ASSAY_ON_DEMAND(EXPAT, XML_Parse)(parser_.get(), text.data(), static_cast<int>(text.size()),
                                            is_last) != XML_STATUS_ERROR ||
          is_stopped_)
        continue;
      fail("is truncated or is not XML: {}, in line {}",
           ASSAY_ON_DEMAND(EXPAT, XML_ErrorString)(ASSAY_ON_DEMAND(EXPAT, XML_GetErrorCode)(parser_.get())),
           ASSAY_ON_DEMAND(EXPAT, XML_GetCurrentLineNumber)(parser_.get()));
    }
    if (!error_.empty()) throw Error(error_);
    if (document_.children.empty()) fail("has no XML element");
    if (is_stopped_) {
      constexpr std::size_t kSearchedBytes = 4096;
      Element& appended = *open_.back();
      const std::size_t underscore = file.read_text(appended.text_start, kSearchedBytes).find('_');
      appended.text_start =
          underscore == std::string::npos ? file.size() : appended.text_start + underscore + 1;
      appended.text_end = file.size();
    }
    return std::move(document_.children[0]);
  }

 private:
  static ElementParser& of(void* self) { return *static_cast<ElementParser*>(self); }

  [[nodiscard]] std::uint64_t event_start() const {
    return static_cast<std::uint64_t>(ASSAY_ON_DEMAND(EXPAT, XML_GetCurrentByteIndex)(parser_.get()));
  }
  [[nodiscard]] std::uint64_t event_end() const {
    return event_start() +
           static_cast<std::uint64_t>(ASSAY_ON_DEMAND(EXPAT, XML_GetCurrentByteCount)(parser_.get()));
  }

  /// Nothing may be thrown through the library.
  void stop(std::string error) {
    error_ = std::move(error);
    is_stopped_ = true;
    ASSAY_ON_DEMAND(EXPAT, XML_StopParser)(parser_.get(), XML_FALSE);
  }

  void start(const char* name, const char** attributes) {
    if (is_stopped_) return;
    if (open_.size() > kMaxXmlDepth)
      return stop(fmt::format("is nested deeper than the limit of {}", kMaxXmlDepth));
    if (++count_ > kMaxElements)
      return stop(fmt::format("has more elements than the limit of {}", with_commas(kMaxElements)));
    Element& element = open_.back()->children.emplace_back(Element{name});
    for (; *attributes != nullptr; attributes += 2) element.attributes[attributes[0]] = attributes[1];
    open_.push_back(&element);
    if (element.name != "AppendedData") return;
    element.text_start = event_end();
    stop("");
  }

  void end() {
    if (!is_stopped_) open_.pop_back();
  }

  void note_text(std::string_view text) {
    if (is_stopped_ || text.find_first_not_of(" \t\r\n") == std::string_view::npos) return;
    Element& element = *open_.back();
    if (element.text_end == 0) element.text_start = event_start();
    element.text_end = event_end();
  }

  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_{
      ASSAY_ON_DEMAND(EXPAT, XML_ParserCreate)(nullptr), ASSAY_ON_DEMAND(EXPAT, XML_ParserFree)};
  Element document_;
  std::vector<Element*> open_{&document_};
  std::size_t count_ = 0;
  bool is_stopped_ = false;
  std::string error_;
};

}  // namespace

const Element* Element::child(std::string_view wanted) const {
  const auto found = std::ranges::find(children, wanted, &Element::name);
  return found == children.end() ? nullptr : &*found;
}

std::string Element::attribute(const std::string& key, const std::string& otherwise) const {
  const auto found = attributes.find(key);
  return found == attributes.end() ? otherwise : found->second;
}

Element parse_elements(const File& file) { return ElementParser().parse(file); }

}  // namespace assay::vtk
