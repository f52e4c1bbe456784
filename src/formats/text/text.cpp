#include "formats/text/text.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "fingerprint/tree.hpp"
#include "formats/raw/raw.hpp"
#include "formats/text/row.hpp"
#include "formats/text/table.hpp"
#include "formats/tree.hpp"

namespace assay::text {
namespace {

class TableSource final : public Source {
 public:
  TableSource(TreeNode node, FreeText whole, Remarks remarks)
      : tree_(source_of(std::move(node), whole.file())),
        whole_(std::move(whole)),
        remarks_(std::move(remarks)) {}

  [[nodiscard]] Kind kind() const override { return Kind::Group; }
  [[nodiscard]] const std::string& file() const override { return tree_->file(); }
  std::string identity() override { return tree_->identity(); }
  std::vector<std::string> child_names() override { return tree_->child_names(); }
  std::unique_ptr<Source> child(const std::string& name) override { return tree_->child(name); }
  Remarks remarks() override { return remarks_; }

  [[nodiscard]] const FreeText& whole() const { return whole_; }

 private:
  std::unique_ptr<Source> tree_;
  FreeText whole_;
  Remarks remarks_;
};

std::unique_ptr<Source> source_of_table(Table table, const std::shared_ptr<Source>& bytes, FreeText whole) {
  TreeNode root;
  for (std::size_t i = 0; i < whole.columns.size(); ++i)
    root.add(whole.columns[i], {table.columns->array(i), "a column of text"});
  if (table.outside.size_bytes > 0) {
    FreeText outside(
        bytes, [aside = table.outside, rows = table.columns->rows()] { return LineReader(aside, rows); });
    outside.is_outside_table = true;
    root.add(kOutsideTable, {.open = [outside] { return std::make_unique<FreeText>(outside); }});
  }
  Remarks remarks{.ignored_lines = table.ignored_lines};
  if (!table.warning.empty()) remarks.warnings.push_back(fmt::format("{}: {}", bytes->file(), table.warning));
  return std::make_unique<TableSource>(std::move(root), std::move(whole), std::move(remarks));
}

}  // namespace

bool recognises(Source& bytes) {
  constexpr std::uint64_t kShortBytes = 64;
  if (bytes.kind() != Source::Kind::Bytes || free_text_of(bytes) != nullptr ||
      fingerprint::is_stored(bytes.info()))
    return false;
  const std::shared_ptr<const File> file = File::open(bytes.file());
  return raw::looks_like_text(*file) ||
         (file->size() <= kShortBytes && number_in(file->read_text(0, kShortBytes)).kind == Word::Kind::Real);
}

std::unique_ptr<Source> open(const std::shared_ptr<Source>& bytes, const Options& options) {
  const std::shared_ptr<const File> file = File::open(bytes->file());
  const std::vector<Regex> ignored(options.ignored_lines.begin(), options.ignored_lines.end());
  FreeText whole(bytes, [file, ignored] { return LineReader(file, ignored); });
  try {
    std::string doubt;
    std::optional<Header> header = options.may_be_table ? find_header(whole.lines(), doubt) : std::nullopt;
    while (header) {
      whole.columns = column_names(*header);
      std::optional<Table> table =
          with_file_in_errors(file->path(), [&] { return read_table(whole.lines(), *header, file->size()); });
      if (table) return source_of_table(*std::move(table), bytes, whole);
      header = header->delimiter == kSpaces ? std::nullopt : find_header(whole.lines(), doubt, &*header);
    }
    whole.doubt = std::move(doubt);
    whole.columns.clear();
  } catch (const NotText&) {
    whole.columns.clear();  // Its comparison comes to the same byte, and goes by bytes then.
  } catch (const Error& error) {
    whole.error = error.what();
  }
  return std::make_unique<FreeText>(std::move(whole));
}

FreeText* free_text_of(Source& source) { return dynamic_cast<FreeText*>(&source.underlying()); }

std::unique_ptr<FreeText> table_as_free_text(Source& source) {
  const auto* table = dynamic_cast<const TableSource*>(&source.underlying());
  return table != nullptr ? std::make_unique<FreeText>(table->whole()) : nullptr;
}

}  // namespace assay::text
