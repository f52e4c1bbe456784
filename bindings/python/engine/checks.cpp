// Checks, scopes and replay for Python, in the process's run or in a run of one test's own.

#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/set.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <mutex>

#include "../../cpp/recorded.hpp"
#include "core/fail.hpp"
#include "core/float_environment.hpp"
#include "core/text.hpp"
#include "engine/entries.hpp"
#include "keywords.hpp"
#include "process/hooks.hpp"
#include "process/session.hpp"
#include "python_array.hpp"
#include "python_limits.hpp"
#include "report/scope_table.hpp"

namespace assay::python {
namespace {

/// Goldens hold numbers in the machine's byte order.
ArrayPtr in_native_order(const ArrayPtr& array) {
  ArrayInfo info = array->info();
  if (!std::exchange(info.type.big_endian, false)) return array;
  const std::size_t size = info.type.size;
  const std::size_t part = info.type.number.size;
  return derived(std::move(info), {array}, [=](const Box& box, const auto& inputs, Buffer& buffer) {
    const std::uint64_t size_bytes = byte_count(box.extent, size);
    std::byte* swapped = buffer.reserve(size_bytes);
    copy_numbers(size_bytes / part, part, /*swap=*/true, inputs[0]->read(box), part, swapped, part);
    return swapped;
  });
}

/// A layout, and the arrays that it points into.
class PythonLayout {
 public:
  using List = std::vector<std::int64_t>;
  template <class T>
  using Dense = std::optional<nb::ndarray<const T, nb::c_contig, nb::device::cpu>>;

  PythonLayout(const List& global, const List& offset, const List& extent, const List& ghosts_low,
               const List& ghosts_high, const List& shared_high, std::int64_t halo, bool halo_corners,
               const List& periodic, bool partial, Dense<bool> mask, Dense<std::int64_t> ids,
               Dense<bool> owned)
      : mask_(std::move(mask)),
        ids_(std::move(ids)),
        owned_(std::move(owned)),
        layout_{.global = global,
                .offset = offset,
                .extent = extent,
                .ghosts_low = ghosts_low,
                .ghosts_high = ghosts_high,
                .shared_high = shared_high,
                .mask = mask_ ? mask_->data() : nullptr,
                .ids = ids_ ? ids_->data() : nullptr,
                .owned = owned_ ? owned_->data() : nullptr,
                .halo = halo,
                .halo_corners = halo_corners,
                .periodic = periodic,
                .partial = partial} {}

  [[nodiscard]] const Layout& layout() const { return layout_; }

 private:
  Dense<bool> mask_;
  Dense<std::int64_t> ids_;
  Dense<bool> owned_;
  Layout layout_;
};

/// The arguments of a check. The package keeps their memory alive.
struct Check {
  std::string name;
  std::string source_file;
  int source_line;
  const PythonArray& values;
  const PythonLayout& layout;
  /// Whether the program gave no layout, so that `layout` has only the array's shape and its own mask.
  bool is_whole;
  PythonLimits limits;
  CheckRole role;

  [[nodiscard]] CheckName site() const { return {name, source_file.c_str(), source_line}; }

  [[nodiscard]] capture::Call call(bool overwrites) const {
    const ArrayPtr array = values.open();
    const DataType& type = array->info().type;
    using Kind = DataType::Kind;
    // A struct of two floats can be complex too, but is not laid out as a golden's are.
    if (type.kind != Kind::Number && type.kind != Kind::Bool &&
        type != complex_type(type.number, type.big_endian))
      fail("a check takes numbers or booleans, and these are {}", type.name());
    const Memory& memory = values.memory.value();
    capture::Call made{.data = memory.data,
                       .type = type,
                       .layout = layout.layout(),
                       .is_whole = is_whole,
                       .limits = limits.for_types(type, type),
                       .role = role};
    // Unless the run overwrites, the package passes on constant arrays as they are.
    if (role != CheckRole::Check && overwrites && (!memory.is_writable || type.big_endian))
      fail("its memory cannot be overwritten");
    if (type.big_endian) {
      if (!is_whole) fail("a block must be in the machine's byte order");
      made.values = in_native_order(array);
      made.type = made.values->info().type;
    } else if (!memory.strides_bytes.empty()) {
      made.layout.strides = memory.strides_bytes;
      made.layout.element_stride_bytes = 1;
    }
    return made;
  }
};

/// A run with a golden of its own, beside the process's. Its methods are called without the GIL.
class TestRun : private capture::RunListener {
 public:
  TestRun(const nb::bytes& golden, const std::string& mode, const std::string& options) {
    const capture::Settings settings({.mode = mode, .golden = text_of(golden), .options = options});
    const nb::gil_scoped_release without_gil;
    session_ =
        std::make_unique<capture::Session>(settings, single_process(), static_cast<RunListener&>(*this));
  }

  Report check(const Check& given) {
    const Exclusive exclusive(*this);
    session().check(given.site(), [&] { return given.call(session().overwrites()); });
    return with_keywords(session().last_check());
  }

  std::string scope_begin(const std::string& name, const std::string& file, int line,
                          const std::string& caller, const std::string& resumes) {
    const Exclusive exclusive(*this);
    session().scope_begin({name, file.c_str(), line}, {caller, resumes});
    return session().current_scope();
  }

  void scope_end() {
    const Exclusive exclusive(*this);
    // An error inside the scope may have ended the run, and must not be hidden by another.
    if (session_) session_->scope_end();
  }

  bool overwrites() {
    const Exclusive exclusive(*this);
    return session().overwrites();
  }

  bool step(std::int64_t number) {
    const Exclusive exclusive(*this);
    return session().step(number);
  }

  Report finish(const std::set<std::string>& excused_scopes, const std::string& reference_name) {
    const Exclusive exclusive(*this);
    Report report = session().finish("").report;
    report.arrays = std::move(entries_);
    const auto is_excused = [&](const ArrayReport& entry) {
      return entry.reasons == std::vector{Reason::Missing} && is_in_scope(entry) &&
             excused_scopes.contains(without_repeats(entry.origin.value().scope));
    };
    if (std::erase_if(report.arrays, is_excused) > 0) derive_verdict(report);
    if (!reference_name.empty()) {
      report.reference = reference_name;
      report.provenance.clear();
    }
    if (report.same()) output_ = session().take_output();
    session_.reset();
    return with_keywords(std::move(report));
  }

  void close(bool keep_recording) {
    const Exclusive exclusive(*this);
    session_.reset();
    const std::unique_ptr<NewFile> output = std::move(output_);
    if (!keep_recording) return;
    if (!output) fail("nothing was recorded");
    if (output->is_contested()) fail("another process records the same golden");
    output->publish(/*sync=*/true);
  }

 private:
  /// One caller at a time, with plain arithmetic.
  struct Exclusive {
    explicit Exclusive(TestRun& run) : lock(run.mutex_) {}

    std::scoped_lock<std::mutex> lock;
    DefaultFloatEnvironment environment;
  };

  void on_entry(ArrayReport entry) override { entries_.push_back(std::move(entry)); }

  capture::Session& session() {
    if (!session_) fail("the run is over");
    return *session_;
  }

  std::mutex mutex_;
  std::vector<ArrayReport> entries_;
  std::unique_ptr<capture::Session> session_;
  std::unique_ptr<NewFile> output_;
};

void bind_scopes(nb::module_& module) {
  const nb::call_guard<nb::gil_scoped_release> without_gil;
  const auto begin = [](const std::string& name, const std::string& file, int line, const std::string& caller,
                        const std::string& resumes) {
    return capture::linked_scope_begin({name, file.c_str(), line}, {caller, resumes});
  };
  const auto shape = [](const std::string& path) {
    const std::optional<ArrayInfo> info = capture::recorded_info(path);
    return info ? std::optional(info->shape) : std::nullopt;
  };
  const auto type = [](const std::string& path) {
    const std::optional<ElementType> found = bindings::recorded_element_type(path);
    return found ? std::optional(static_cast<int>(*found)) : std::nullopt;
  };
  module.def("scope_begin", begin, without_gil);
  module.def("scope_end", capture::scope_end, without_gil);
  module.def("overwrites", capture::overwrites, without_gil);
  module.def(
      "replay_next", [](const std::string& path) { return capture::replay_next(path); }, without_gil);
  module.def("recorded_shape", shape, without_gil);
  module.def("recorded_type", type, without_gil);
}

}  // namespace

void bind_checks(nb::module_& module) {
  const nb::call_guard<nb::gil_scoped_release> without_gil;
  nb::enum_<CheckRole>(module, "Role")
      .value("CHECK", CheckRole::Check)
      .value("INPUT", CheckRole::Input)
      .value("OUTPUT", CheckRole::Output);
  using List = const PythonLayout::List&;
  nb::class_<PythonLayout>(module, "Layout")
      .def(
          nb::init<List, List, List, List, List, List, std::int64_t, bool, List, bool,
                   PythonLayout::Dense<bool>, PythonLayout::Dense<std::int64_t>, PythonLayout::Dense<bool>>(),
          nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
          nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg().none());
  nb::class_<Check>(module, "Check")
      .def(nb::init<std::string, std::string, int, const PythonArray&, const PythonLayout&, bool,
                    PythonLimits, CheckRole>(),
           nb::keep_alive<1, 5>(), nb::keep_alive<1, 6>());
  module.def("checks_are_on", [] {
    static const bool on = !environment_variable("ASSAY_MODE").empty();
    return on;
  });
  module.def(
      "check",
      [](const Check& given) {
        const bool overwrites = given.role != CheckRole::Check && capture::overwrites();
        capture::check(given.site(), [&] { return given.call(overwrites); });
      },
      without_gil);
  module.def(
      "fail_run", [](const std::string& cause) { capture::fail_run(cause); }, without_gil);
  module.def("step", capture::step, without_gil);
  module.def("finish", detail::finish, without_gil);
  bind_scopes(module);
  nb::class_<TestRun>(module, "Run")
      .def(nb::init<const nb::bytes&, const std::string&, const std::string&>())
      .def("scope_begin", &TestRun::scope_begin, without_gil)
      .def("scope_end", &TestRun::scope_end, without_gil)
      .def("overwrites", &TestRun::overwrites, without_gil)
      .def("check", &TestRun::check, without_gil)
      .def("step", &TestRun::step, without_gil)
      .def("finish", &TestRun::finish, without_gil)
      .def("close", &TestRun::close, without_gil);
}

}  // namespace assay::python
