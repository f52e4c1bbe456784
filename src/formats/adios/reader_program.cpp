// The only code that calls ADIOS2. See protocol.hpp.

#include <adios2.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <complex>
#include <cstring>
#include <iostream>
#include <thread>

#include "formats/adios/protocol.hpp"

namespace assay::adios {
namespace {

/// Calls `work(T())` with the type that ADIOS2 gives this name.
template <class Work>
void with_type(const std::string& type, const std::string& owner, Work work) {
  const auto try_each = [&](const auto&... zeros) {
    return ((type == adios2::GetType<std::decay_t<decltype(zeros)>>() && (work(zeros), true)) || ...);
  };
  if (!try_each(std::string(), char(), std::int8_t(), std::int16_t(), std::int32_t(), std::int64_t(),
                std::uint8_t(), std::uint16_t(), std::uint32_t(), std::uint64_t(), 0.0F, 0.0, 0.0L,
                std::complex<float>(), std::complex<double>()))
    throw std::runtime_error(owner + " has the type \"" + type + "\", which Assay does not read");
}

template <class T>
std::string item_of(const T& value) {
  if constexpr (std::is_same_v<T, std::string>) {
    return value;
  } else {
    constexpr std::size_t kUsedBytes = std::is_same_v<T, long double> && LDBL_MANT_DIG == 64 ? 10 : sizeof(T);
    std::string bytes(sizeof(T), '\0');
    std::memcpy(bytes.data(), &value, kUsedBytes);
    return bytes;
  }
}

/// ADIOS 1 notes its version, and when it wrote the file.
bool is_bookkeeping(const std::string& attribute) {
  return attribute.starts_with("__adios__/") || attribute.starts_with("/__adios__/");
}

Attributes attributes_in(adios2::IO& io) {
  Attributes attributes;
  for (const auto& entry : io.AvailableAttributes()) {
    const std::string& name = entry.first;
    if (is_bookkeeping(name)) continue;
    Values& values = attributes[name] = {io.AttributeType(name)};
    with_type(values.type, name, [&]<class T>(const T&) {
      const adios2::Attribute<T> attribute = io.InquireAttribute<T>(name);
      values.is_list = !attribute.IsValue();
      for (const T& item : attribute.Data()) values.items.push_back(item_of(item));
    });
  }
  return attributes;
}

/// Data is read by random access. Steps are described by going through them in order, which alone tells
/// which variables each has, and the attributes that a later one changed.
class BpFile {
 public:
  BpFile(std::string engine, std::string path)
      : engine_name_(std::move(engine)),
        path_(std::move(path)),
        data_io_(declare("data")),
        data_(data_io_.Open(path_, adios2::Mode::ReadRandomAccess)) {}

  Contents contents() {
    if (data_.Steps() == 0) check_nothing_is_left();
    return {data_.Steps(), attributes_in(data_io_)};
  }

  Step step(std::uint64_t number) {
    if (!stream_ || number + 1 < steps_begun_) rewind();
    while (steps_begun_ <= number) advance();
    if (steps_begun_ == data_.Steps()) check_nothing_is_left();
    Step step{{}, attributes_in(stream_io_)};
    for (const auto& entry : stream_io_.AvailableVariables(/*namesOnly=*/true)) {
      Variable& variable = step.variables.emplace_back(Variable{entry.first});
      variable.values.type = stream_io_.VariableType(variable.name);
      variable.occurrence = occurrences_.at(variable.name) - 1;
      with_type(variable.values.type, variable.name, [&]<class T>(const T&) { describe<T>(variable); });
    }
    return step;
  }

  void read(const Request& request, std::string& bytes) {
    with_type(data_io_.VariableType(request.variable), request.variable, [&]<class T>(const T&) {
      if constexpr (!std::is_same_v<T, std::string>) {
        adios2::Variable<T> variable = data_io_.InquireVariable<T>(request.variable);
        variable.SetStepSelection({request.step, 1});
        if (request.block) variable.SetBlockSelection(*request.block);
        variable.SetSelection({request.box.start, request.box.extent});
        std::size_t size_bytes = sizeof(T);
        for (const std::size_t length : request.box.extent) size_bytes *= length;
        bytes.reserve(64);  // On the heap, where any type is aligned.
        bytes.assign(size_bytes, '\0');
        data_.Get(variable, reinterpret_cast<T*>(bytes.data()), adios2::Mode::Sync);
      }
    });
  }

 private:
  adios2::IO declare(const std::string& name) {
    adios2::IO io = adios_.DeclareIO(name);
    io.SetEngine(engine_name_);
    io.SetParameters({{"OpenTimeoutSecs", "0"}, {"Threads", "1"}});
    return io;
  }

  void rewind() {
    if (stream_) {
      stream_.Close();
      adios_.RemoveIO("steps");
    }
    stream_io_ = declare("steps");
    stream_ = stream_io_.Open(path_, adios2::Mode::Read);
    steps_begun_ = 0;
    occurrences_.clear();
  }

  void advance() {
    if (steps_begun_ > 0) stream_.EndStep();
    if (stream_.BeginStep(adios2::StepMode::Read, /*timeoutSeconds=*/0) != adios2::StepStatus::OK)
      throw std::runtime_error("step " + std::to_string(steps_begun_) + " is listed, but it is not there");
    ++steps_begun_;
    for (const auto& entry : stream_io_.AvailableVariables(/*namesOnly=*/true)) ++occurrences_[entry.first];
  }

  /// In BP3, ADIOS2 counts only the steps that hold something, and then stops after so many.
  void check_nothing_is_left() {
    for (const auto& entry : data_io_.AvailableVariables(/*namesOnly=*/true)) {
      const std::string& name = entry.first;
      with_type(data_io_.VariableType(name), name, [&]<class T>(const T&) {
        if (data_io_.InquireVariable<T>(name).Steps() != occurrences_[name])
          throw std::runtime_error("it does not reach every step of " + name +
                                   ", as when a step before is empty");
      });
    }
  }

  template <class T>
  void describe(Variable& description) {
    adios2::Variable<T> variable = stream_io_.InquireVariable<T>(description.name);
    const auto blocks = stream_.BlocksInfo(variable, stream_.CurrentStep());
    const adios2::ShapeID form = variable.ShapeID();
    if (form == adios2::ShapeID::GlobalValue) {
      for (const auto& block : blocks) description.values.items.push_back(item_of(block.Value));
    } else if (std::is_same_v<T, std::string> || (!blocks.empty() && blocks[0].IsValue)) {
      description.values.is_list = true;
      std::vector<T> values;
      stream_.Get(variable, values, adios2::Mode::Sync);
      for (const T& value : values) description.values.items.push_back(item_of(value));
    } else {
      const bool is_local = form == adios2::ShapeID::LocalArray;
      description.form = is_local ? Variable::Form::Local : Variable::Form::Global;
      if (!is_local) description.shape = variable.Shape();
      if (engine_name_ == "BP5") description.compressed = !variable.Operations().empty();
      for (const auto& block : blocks) description.blocks.push_back({block.Start, block.Count});
    }
  }

  adios2::ADIOS adios_;
  std::string engine_name_;
  std::string path_;
  adios2::IO data_io_;
  adios2::Engine data_;
  adios2::IO stream_io_;
  adios2::Engine stream_;
  std::uint64_t steps_begun_ = 0;
  std::map<std::string, std::uint64_t> occurrences_;
};

/// Sends what `work()` returns, or why it failed. After a failure ADIOS2's state is unknown, so it is the
/// end.
template <class Work>
bool answer(Work work) {
  try {
    const auto& result = work();
    return send_message(STDIN_FILENO, "") && send_message(STDIN_FILENO, result);
  } catch (const std::exception& error) {
    static_cast<void>(send_message(STDIN_FILENO, std::string(" ") + error.what()));
    return false;
  }
}

void serve(const std::string& engine, const std::string& path) {
  // ADIOS2 may be in an endless loop when Assay goes away.
  std::thread([] {
    pollfd hang_up{STDIN_FILENO, POLLRDHUP, 0};
    while (poll(&hang_up, 1, -1) < 0) continue;
    _exit(0);
  }).detach();
  std::optional<BpFile> file;
  bool going = answer([&] { return serialized(file.emplace(engine, path).contents()); });
  for (std::string message; going && receive_message(STDIN_FILENO, message);) {
    going = answer([&]() -> const std::string& {
      const auto request = deserialized<Request>(message);
      if (request.variable.empty()) return message = serialized(file->step(request.step));
      file->read(request, message);
      return message;
    });
  }
  _exit(0);  // Nothing was written, so there is nothing to close.
}

}  // namespace
}  // namespace assay::adios

// ADIOS2 sleeps only to wait for a writer, and at the end of a file that was cut short it waits for ever.
// This takes the place of the C library's function, to give up after a while.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" __attribute__((visibility("default"))) int nanosleep(const timespec* wanted, timespec* left) {
  constexpr double kPatienceSeconds = 0.5;
  static std::atomic<double> waited = 0;
  if ((waited += static_cast<double>(wanted->tv_sec) + 1e-9 * static_cast<double>(wanted->tv_nsec)) >
      kPatienceSeconds) {
    static_cast<void>(assay::adios::send_message(STDIN_FILENO, "it is truncated, or is still being written"));
    _exit(0);
  }
  return clock_nanosleep(CLOCK_MONOTONIC, 0, wanted, left) == 0 ? 0 : -1;
}

int main(int argc, char** argv) {
  if (argc == 3) assay::adios::serve(argv[1], argv[2]);
  std::cerr << "This program reads ADIOS files for assay, which starts it.\n";
  return 2;
}
