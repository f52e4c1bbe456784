#include <nanobind/stl/string.h>

#include <mutex>

#include "capture/guest.hpp"
#include "capture/session.hpp"
#include "core/fail.hpp"
#include "core/float_environment.hpp"
#include "core/text.hpp"
#include "operand.hpp"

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

/// The arguments of a check. The package keeps their memory alive.
struct Check {
  std::string name;
  std::string source_file;
  int source_line;
  const Operand& values;
  /// The address of dense booleans that are false where the values are masked, or 0.
  std::uintptr_t kept;
  Limits limits;

  [[nodiscard]] CheckName site() const { return {name, source_file.c_str(), source_line}; }

  [[nodiscard]] capture::Call call() const {
    const ArrayPtr array = values.open();
    const DataType& type = array->info().type;
    using Kind = DataType::Kind;
    // A struct of two floats can be complex too, but is not laid out as a golden's are.
    if (type.kind != Kind::Number && type.kind != Kind::Bool &&
        type != complex_type(type.number, type.big_endian))
      fail("a check takes numbers or booleans, and these are {}", type.name());
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const auto* mask = reinterpret_cast<const bool*>(kept);
    capture::Call made{.layout = {.global = array->info().shape, .mask = mask},
                       .is_whole = true,
                       .limits = limits,
                       .values = in_native_order(array)};
    made.type = made.values->info().type;
    return made;
  }
};

/// A run with a golden of its own, beside the process's. Its methods are called without the GIL.
class OwnRun : private capture::RunListener {
 public:
  OwnRun(const nb::bytes& golden, bool recording, bool as_fingerprint) {
    const capture::Settings settings({.mode = recording ? "record" : "verify",
                                      .golden = text_of(golden),
                                      .options = recording && as_fingerprint ? "--fingerprint" : ""});
    const nb::gil_scoped_release without_gil;
    session_ =
        std::make_unique<capture::Session>(settings, single_process(), static_cast<RunListener&>(*this));
  }

  Report check(const Check& given) {
    const Turn turn(*this);
    session().check(given.site(), [&] { return given.call(); });
    return session().last_check();
  }

  bool step(std::int64_t number) {
    const Turn turn(*this);
    return session().step(number);
  }

  Report finish() {
    const Turn turn(*this);
    Report report = session().finish("").report;
    report.arrays = std::move(entries_);
    if (report.same()) output_ = session().take_output();
    session_.reset();
    return report;
  }

  void close(bool keep_recording) {
    const Turn turn(*this);
    session_.reset();
    const std::unique_ptr<NewFile> output = std::move(output_);
    if (!keep_recording) return;
    if (!output) fail("nothing was recorded");
    if (output->is_contested()) fail("another process records the same golden");
    output->publish(/*sync=*/true);
  }

 private:
  struct Turn {
    explicit Turn(OwnRun& run) : lock(run.mutex_) {}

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

}  // namespace

void bind_checks(nb::module_& module) {
  const nb::call_guard<nb::gil_scoped_release> without_gil;
  nb::class_<Check>(module, "Check")
      .def(nb::init<std::string, std::string, int, const Operand&, std::uintptr_t, Limits>(),
           nb::keep_alive<1, 5>());
  module.def("checks_are_on", [] {
    static const bool on = !environment_variable("ASSAY_MODE").empty();
    return on;
  });
  module.def(
      "check", [](const Check& given) { capture::check(given.site(), [&] { return given.call(); }); },
      without_gil);
  module.def(
      "fail_run", [](const std::string& cause) { capture::fail_run(cause); }, without_gil);
  module.def("step", capture::step, without_gil);
  module.def("finish", detail::finish, without_gil);
  nb::class_<OwnRun>(module, "Run")
      .def(nb::init<const nb::bytes&, bool, bool>())
      .def("check", &OwnRun::check, without_gil)
      .def("step", &OwnRun::step, without_gil)
      .def("finish", &OwnRun::finish, without_gil)
      .def("close", &OwnRun::close, without_gil);
}

}  // namespace assay::python
