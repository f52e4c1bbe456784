#include "process/scope_hooks.hpp"

#include "process/hooks.hpp"

namespace assay::capture {

void scope_begin(const CheckName& /*name*/) noexcept { fail_run("scopes are not implemented"); }

void scope_end() noexcept { fail_run("scopes are not implemented"); }

bool replay_next(std::string_view /*path*/) noexcept {
  fail_run("replay is not implemented");
  return false;
}

std::optional<ArrayInfo> recorded_info(std::string_view /*path*/) noexcept {
  fail_run("replay is not implemented");
  return std::nullopt;
}

bool overwrites() noexcept { return false; }

}  // namespace assay::capture
