#include "formats/text/lines.hpp"

#include <algorithm>
#include <charconv>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace assay::text {
namespace {

constexpr std::size_t kReadBytes = 128 << 10;

std::uint64_t take_count(std::string_view& text) {
  std::uint64_t count = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), count).ptr;
  text.remove_prefix(static_cast<std::size_t>(end - text.data()) + 1);
  return count;
}

}  // namespace

LineReader::LineReader(const std::shared_ptr<const File>& file, std::vector<Regex> ignored)
    : unread_{file, 0, file->size()}, ignored_(std::move(ignored)) {
  if (file->read_text(0, 3) == "\xEF\xBB\xBF") unread_ = {file, 3, file->size() - 3};
}

LineReader::LineReader(Segment aside, std::uint64_t rows) : unread_(std::move(aside)), rows_(rows) {}

bool LineReader::next(Line& line) {
  for (std::string_view text; next_stored(text);) {
    line = {text, ++number_};
    if (rows_) {
      line.number = take_count(line.text);
      line.place = take_count(line.text);
      if (line.place > *rows_) line.place = Line::kBelowTable;
      return true;
    }
    if (text.size() > kMaxLineBytes)
      fail_in(unread_.file->path(), "line {} is longer than the limit of {}; --bits compares it as bytes",
              with_commas(number_), size_text(kMaxLineBytes));
    if (std::ranges::all_of(text,
                            [](char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }))
      continue;
    if (std::ranges::none_of(ignored_, [&](const Regex& regex) { return regex.finds(text); })) return true;
    ++ignored_count_;
  }
  return false;
}

/// A line that is too long is cut short, somewhere past the limit.
bool LineReader::next_stored(std::string_view& text) {
  for (;;) {
    searched_ = std::min(buffer_.find('\n', std::max(searched_, start_)), buffer_.size());
    const std::string_view rest = std::string_view(buffer_).substr(start_);
    const std::size_t end = std::min(rest.substr(0, searched_ - start_).find('\r'), searched_ - start_);
    // One more byte must be there, to tell a CR from a CR LF.
    if (end + 1 >= rest.size() && unread_.size_bytes > 0 && (end <= kMaxLineBytes || rows_)) {
      fill();
      continue;
    }
    text = rest.substr(0, end);
    start_ += std::min(end + (rest.substr(end).starts_with("\r\n") ? 2 : 1), rest.size());
    return !rest.empty();
  }
}

void LineReader::fill() {
  buffer_.erase(0, start_);
  searched_ -= std::exchange(start_, 0);
  const std::size_t kept = buffer_.size();
  const std::size_t size = std::min<std::uint64_t>(std::max(kReadBytes, kept / 2), unread_.size_bytes);
  buffer_.resize(kept + size);
  unread_.file->read(unread_.offset, std::as_writable_bytes(std::span(buffer_).subspan(kept)));
  unread_.offset += size;
  unread_.size_bytes -= size;
  if (buffer_.find('\0', kept) != std::string::npos) throw NotText(unread_.file->path() + ": is not text");
}

std::string set_aside(const Line& line) {
  std::string bytes = fmt::format("{} {} {}", line.number, line.place, line.text);
  std::ranges::replace(bytes, '\n', ' ');
  return bytes + '\n';
}

}  // namespace assay::text
