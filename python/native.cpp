// The C API as Python objects. All that is particular to Python is in the package beside this file.

#include <cxxabi.h>
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <unistd.h>
#include <voxmill.h>

#include <exception>
#include <memory>

namespace {

namespace nb = nanobind;

using Bytes = nb::ndarray<const std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Frames = nb::ndarray<const float, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

void check(voxmill_status status) {
  if (status == VOXMILL_OK) return;
  const nb::bytes message(voxmill_last_error());
  const nb::object error =
      nb::module_::import_("voxmill._errors")
          .attr("error_of")(voxmill_status_name(status), message.attr("decode")("utf-8", "replace"));
  PyErr_SetObject(error.type().ptr(), error.ptr());
  throw nb::python_error();
}

// As it ends, Python unwinds a daemon thread that asks for the GIL, which through C++ would abort the process.
void regain_gil(PyThreadState* thread) {
  try {
    PyEval_RestoreThread(thread);
  } catch (const abi::__forced_unwind&) {
    for (;;) ::pause();
  }
}

template <typename Call>
voxmill_status without_gil(const Call& call) {
  PyThreadState* const thread = PyEval_SaveThread();
  const voxmill_status status = call();
  regain_gil(thread);
  return status;
}

template <typename Handle, voxmill_status (*close_handle)(Handle*)>
struct Owner {
  Owner() = default;
  Owner(const Owner&) = delete;
  Owner& operator=(const Owner&) = delete;
  ~Owner() { close_handle(handle); }

  Handle* handle = nullptr;
};

using Options = Owner<voxmill_options, voxmill_options_close>;
using Engine = Owner<voxmill_engine, voxmill_engine_close>;
using Task = Owner<voxmill_task, voxmill_task_close>;

// Python runs its signal handlers in the observer, so Ctrl-C stops a download.
struct Progress {
  nb::handle observe;
  std::exception_ptr raised;

  static int report(const char* step, std::uint64_t done, std::uint64_t total, void* context) {
    auto& progress = *static_cast<Progress*>(context);
    const nb::gil_scoped_acquire held;
    try {
      progress.observe(step, done, total);
      return 0;
    } catch (const std::exception&) {
      progress.raised = std::current_exception();
      return 1;
    }
  }
};

Options* open_options() {
  auto options = std::make_unique<Options>();
  check(voxmill_options_open(&options->handle));
  return options.release();
}

Engine* open_engine(nb::handle model, const Options& options, nb::handle observe) {
  const char* name = model.is_none() ? nullptr : nb::cast<nb::bytes>(model).c_str();
  auto engine = std::make_unique<Engine>();
  Progress progress{.observe = observe};
  const voxmill_status status = without_gil(
      [&] { return voxmill_engine_open(name, options.handle, Progress::report, &progress, &engine->handle); });
  if (progress.raised) std::rethrow_exception(progress.raised);
  check(status);
  return engine.release();
}

template <typename Submit, typename... Audio>
Task* submit(Submit function, const Engine& engine, const Options& options, Audio... audio) {
  auto task = std::make_unique<Task>();
  check(
      without_gil([&] { return function(engine.handle, audio..., options.handle, nullptr, nullptr, &task->handle); }));
  return task.release();
}

// A failure is left for render() to raise.
bool has_ended(const Task& task, double seconds) {
  return without_gil([&] { return voxmill_task_wait(task.handle, seconds); }) != VOXMILL_PENDING;
}

nb::tuple progress_of(const Task& task) {
  double done = 0;
  double total = 0;
  check(voxmill_task_progress(task.handle, &done, &total));
  return nb::make_tuple(done, total);
}

nb::bytes render(const Task& task, const char* format) {
  const char* text = nullptr;
  check(without_gil([&] { return voxmill_task_render(task.handle, format, &text); }));
  return nb::bytes(text);
}

}  // namespace

NB_MODULE(_native, module) {     // NOLINT(performance-unnecessary-value-param)
  nb::set_leak_warnings(false);  // a daemon thread may hold an engine when the interpreter ends
  module.def("version", voxmill_version);
  module.def("open_options", open_options);
  module.def("open_engine", open_engine, nb::arg().none(), nb::arg(), nb::arg());
  nb::class_<Options>(module, "Options")
      .def("set", [](const Options& options, const char* name,
                     const nb::bytes& value) { check(voxmill_options_set(options.handle, name, value.c_str())); })
      .def("add_replacement", [](const Options& options, const nb::bytes& phrase, const nb::bytes& replacement) {
        check(voxmill_options_add_replacement(options.handle, phrase.c_str(), replacement.c_str()));
      });
  nb::class_<Task>(module, "Task")
      .def("has_ended", has_ended)
      .def("progress", progress_of)
      .def("render", render)
      .def("close", [](const Task& task) { voxmill_task_close(task.handle); });
  nb::class_<Engine>(module, "Engine")
      .def("submit_file",
           [](const Engine& engine, const nb::bytes& path, const Options& options) {
             return submit(voxmill_submit_file, engine, options, path.c_str());
           })
      .def("submit_bytes",
           [](const Engine& engine, const Bytes& bytes, const Options& options) {
             return submit(voxmill_submit_bytes, engine, options, bytes.data(), bytes.size());
           })
      .def("submit_samples",
           [](const Engine& engine, const Frames& frames, int rate, const Options& options) {
             return submit(voxmill_submit_samples, engine, options, frames.data(), frames.shape(0),
                           static_cast<int>(frames.shape(1)), rate);
           })
      .def("close", [](const Engine& engine) { without_gil([&] { return voxmill_engine_close(engine.handle); }); });
}
