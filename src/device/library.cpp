#include "device/library.hpp"

#include <dlfcn.h>
#include <link.h>

#include <assay/error.hpp>
#include <cstdint>
#include <map>
#include <mutex>
#include <vector>

namespace assay::device {
namespace {

std::uint64_t libraries_ever_loaded() {
  std::uint64_t count = 0;
  const auto take = [](dl_phdr_info* module, std::size_t /*size*/, void* result) {
    *static_cast<std::uint64_t*>(result) = module->dlpi_adds;
    return 1;
  };
  dl_iterate_phdr(take, &count);
  return count;
}

void* loaded_library(const std::string& prefix) {
  std::vector<std::string> paths;
  const auto note = [](dl_phdr_info* module, std::size_t /*size*/, void* found) {
    static_cast<decltype(paths)*>(found)->emplace_back(module->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(note, &paths);
  for (const std::string& path : paths) {
    if (path.substr(path.rfind('/') + 1).starts_with(prefix))
      return dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  }
  return nullptr;
}

}  // namespace

std::optional<Library> Library::load(std::initializer_list<const char*> names, std::string& cause) {
  for (const char* name : names) {
    if (void* handle = dlopen(name, RTLD_LAZY)) return Library(handle);
    if (cause.empty()) cause = dlerror();
  }
  return std::nullopt;
}

std::optional<Library> Library::in_use(const std::string& prefix) {
  struct Search {
    std::uint64_t when = 0;
    void* handle = nullptr;
  };
  // Never destroyed, since a check may come from a destructor at exit.
  static auto& searches = *new std::map<std::string, Search>();
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  Search& search = searches[prefix];
  if (const std::uint64_t now = libraries_ever_loaded(); search.handle == nullptr && search.when != now)
    search = {now, loaded_library(prefix)};
  return search.handle != nullptr ? std::optional(Library(search.handle)) : std::nullopt;
}

void* Library::find(const char* function) const { return dlsym(handle_, function); }

void Library::throw_missing(const char* function) {
  throw Error(std::string("the device's runtime is too old: it has no ") + function);
}

}  // namespace assay::device
