#include "core/shared_library.hpp"

#include <dlfcn.h>
#include <link.h>

#include <assay/error.hpp>
#include <bit>
#include <map>
#include <mutex>

namespace assay {
namespace {

/// Visits the program and each of its libraries, until `visit` returns true. It must not load one.
template <class Visit>
bool any_module(Visit visit) {
  const auto call = [](dl_phdr_info* module, std::size_t /*size*/, void* given) {
    return (*static_cast<Visit*>(given))(*module) ? 1 : 0;
  };
  return dl_iterate_phdr(call, &visit) != 0;
}

std::vector<std::string> paths_in_use() {
  std::vector<std::string> paths;
  any_module([&](const dl_phdr_info& module) {
    if (module.dlpi_name[0] != '\0') paths.emplace_back(module.dlpi_name);
    return false;
  });
  return paths;
}

void* handle_if_loaded(const std::string& path) { return dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD); }

void* loaded_library(const std::string& prefix) {
  for (const std::string& path : paths_in_use()) {
    if (path.substr(path.rfind('/') + 1).starts_with(prefix)) return handle_if_loaded(path);
  }
  return nullptr;
}

/// The names of all that a module defines or needs, each ended by a zero.
std::string_view symbol_names(const dl_phdr_info& module) {
  ElfW(Addr) start = 0;
  std::size_t size_bytes = 0;
  for (int i = 0; i < module.dlpi_phnum; ++i) {
    if (module.dlpi_phdr[i].p_type != PT_DYNAMIC) continue;
    for (const auto* entry = std::bit_cast<const ElfW(Dyn)*>(module.dlpi_addr + module.dlpi_phdr[i].p_vaddr);
         entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag == DT_STRTAB) start = entry->d_un.d_ptr;
      if (entry->d_tag == DT_STRSZ) size_bytes = entry->d_un.d_val;
    }
  }
  // The loader makes the address absolute, except in modules that it cannot write, such as the kernel's.
  return {std::bit_cast<const char*>(start < module.dlpi_addr ? module.dlpi_addr + start : start),
          size_bytes};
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
    unsigned long long when = 0;
    void* handle = nullptr;
  };
  // Never destroyed, since a check may come from a destructor at exit.
  static auto& searches = *new std::map<std::string, Search>();
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  Search& search = searches[prefix];
  if (const auto now = libraries_ever_loaded(); search.handle == nullptr && search.when != now)
    search = {now, loaded_library(prefix)};
  return search.handle != nullptr ? std::optional(Library(search.handle)) : std::nullopt;
}

std::optional<Library> Library::holding(const void* address) {
  const std::string path = path_of_library_holding(address);
  void* handle = path.empty() ? nullptr : handle_if_loaded(path);
  return handle != nullptr ? std::optional(Library(handle)) : std::nullopt;
}

Library Library::program() { return Library(dlopen(nullptr, RTLD_LAZY)); }

std::vector<Library> Library::all_in_use() {
  std::vector<Library> libraries;
  for (const std::string& path : paths_in_use()) {
    if (void* handle = handle_if_loaded(path)) libraries.push_back(Library(handle));
  }
  return libraries;
}

void* Library::find(const char* function) const { return dlsym(handle_, function); }

void Library::throw_missing(const char* function) const {
  const link_map* module = nullptr;
  const bool has_name =
      dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&module)) == 0 && *module->l_name != 0;
  throw Error(std::string(has_name ? module->l_name : "the program's runtime") + " is too old: it has no " +
              function);
}

std::string path_of_library_holding(const void* address) {
  Dl_info found{};
  return dladdr(address, &found) != 0 && found.dli_fname != nullptr ? found.dli_fname : "";
}

unsigned long long libraries_ever_loaded() {
  unsigned long long count = 0;
  any_module([&](const dl_phdr_info& module) {
    count = module.dlpi_adds;
    return true;
  });
  return count;
}

bool is_called_from_outside(std::string_view prefix, const std::string& provider) {
  const std::string sought = '\0' + std::string(prefix);
  return any_module([&](const dl_phdr_info& module) {
    return module.dlpi_name != provider && symbol_names(module).find(sought) != std::string_view::npos;
  });
}

}  // namespace assay
