#include "record/accept.hpp"

#include <iostream>

#include "commands.hpp"
#include "flags/flags.hpp"
#include "supervised_run.hpp"

namespace assay::cli {
namespace {

constexpr const char* kAcceptFooter = R"(Examples:
  assay accept heat.h5                   heat.candidate.h5 becomes heat.h5
  assay accept heat.h5 --only pressure   only this field, in every step)";

struct AcceptArguments {
  std::string golden;
  std::vector<std::string> globs;
};

}  // namespace

Command add_accept(CLI::App& program) {
  const auto arguments = std::make_shared<AcceptArguments>();
  CLI::App& app = *program.add_subcommand("accept", "Promote the arrays that `verify --keep` saved");
  app.add_option("GOLDEN", arguments->golden, "The golden to update")->required()->type_name("");
  add_words(app, "--only", arguments->globs, "Promote only the arrays that match (repeatable)")
      ->type_name("GLOB");
  app.footer(kAcceptFooter);
  return {&app, [arguments](Launch& /*launch*/) {
            announce(capture::accept(arguments->golden, arguments->globs));
            return 0;
          }};
}

}  // namespace assay::cli
