// The private module voxql._core. It moves plain data; voxql/_core.pyi describes it, and the package does the rest.
#include <png.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <chrono>

#include "cli/cli.hpp"
#include "cohort/run_case.hpp"
#include "cohort/table.hpp"
#include "voxql/voxql.hpp"

namespace py = pybind11;

namespace voxql::python {
namespace {

using WithoutGil = py::call_guard<py::gil_scoped_release>;

/// Names and labels need not be UTF-8, so stray bytes are kept as they are in Python's file names.
py::object toPython(const std::string& text) {
  PyObject* const decoded = PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "surrogateescape");
  if (decoded == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(decoded);
}

py::object toPython(const std::filesystem::path& path) { return toPython(path.native()); }

py::object toPython(const Value& value) {
  const auto* const text = std::get_if<std::string>(&value);
  return text != nullptr ? toPython(*text) : py::cast(value);
}

py::object toPython(const cohort::Cell& cell) { return cell ? toPython(*cell) : py::none(); }
py::object toPython(const Outline::Output& output) { return toPython(output.name); }

template <typename First, typename Second>
py::object toPython(const std::pair<First, Second>& pair) {
  return py::make_tuple(toPython(pair.first), toPython(pair.second));
}

py::object toPython(const Print& print) { return toPython(std::pair(print.label, print.value)); }
py::object toPython(const Input& input) { return toPython(std::pair(input.name, input.path)); }
py::object toPython(const Outline::Load& load) { return toPython(std::pair(load.name, load.path)); }

py::object toPython(const DeviceInfo& device) {
  return py::make_tuple(device.index, toPython(device.name), device.type, toPython(device.platform),
                        toPython(device.driver), device.memoryBytes, device.unusable);
}

template <typename Items>
py::list listOf(const Items& items) {
  py::list list;
  for (const auto& item : items) list.append(toPython(item));
  return list;
}

template <typename Work>
auto withoutGil(const Work& work) {
  const py::gil_scoped_release released;
  return work();
}

void translateError(std::exception_ptr thrown) try {
  std::rethrow_exception(std::move(thrown));
} catch (const Error& error) {
  const bool cancelled = dynamic_cast<const Cancelled*>(&error) != nullptr;
  const py::object type = py::module_::import("voxql._errors").attr(cancelled ? "Cancelled" : "Error");
  const auto& [file, line, column] = error.location();
  py::set_error(type, type(toPython(std::string(error.what())), toPython(error.cause()), toPython(file), line, column));
}

/// Calls `work` without the GIL, and gives it a progress function that lets Python's signal handlers and `callback`
/// run.
template <typename Work>
auto interruptibly(const py::object& callback, const Work& work) {
  using Clock = std::chrono::steady_clock;
  // Another thread may keep the GIL for milliseconds, which is as long as a whole run takes.
  constexpr std::chrono::milliseconds interval(25);
  const bool listening = !callback.is_none();
  auto due = listening ? Clock::time_point() : Clock::now() + interval;
  bool toldOfEnd = false;
  std::exception_ptr raised;
  const auto progress = [&](const Progress& now) {
    const bool ending = listening && now.done == now.total && !std::exchange(toldOfEnd, true);
    if (!ending && Clock::now() < due) return true;
    const py::gil_scoped_acquire acquired;
    try {
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
      const bool goOn = !listening || callback(now.done, now.total).cast<bool>();
      due = Clock::now() + interval;
      return goOn;
    } catch (...) {
      raised = std::current_exception();
      return false;
    }
  };
  try {
    return withoutGil([&] { return work(progress); });
  } catch (const Cancelled&) {
    if (raised) std::rethrow_exception(raised);
    throw;
  }
}

py::bytes encodePng(const py::buffer& rgb) {
  const py::buffer_info pixels = rgb.request();
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(pixels.shape.at(1)),
                  .height = static_cast<png_uint_32>(pixels.shape.at(0)),
                  .format = PNG_FORMAT_RGB};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string file(size, '\0');
  if (png_image_write_to_memory(&image, file.data(), &size, 0, pixels.ptr, 0, nullptr) == 0) throw Error(image.message);
  return {file.data(), size};
}

void bindImages(py::module_& module) {
  using Triple = std::array<double, 3>;
  py::class_<Image>(module, "Image", py::buffer_protocol())
      .def(py::init([](const py::buffer& voxels, int type, int channels, int dimension, std::array<std::size_t, 3> size,
                       Triple spacing, Triple origin, std::array<double, 9> direction) {
             const Grid grid{dimension, size, spacing, origin, direction};
             return Image::view(voxels.request().ptr, grid, static_cast<VoxelType>(type), channels);
           }),
           py::keep_alive<1, 2>())
      .def_buffer([](Image& image) {
        return py::buffer_info(reinterpret_cast<std::uint8_t*>(image.data()),
                               static_cast<py::ssize_t>(image.byteCount()));
      })
      .def("describe", [](const Image& image) {
        const Grid& grid = image.grid();
        return py::make_tuple(static_cast<int>(image.type()), image.channels(), image.isMask(), grid.dimension,
                              grid.size, grid.spacing);
      });
  module.def("encode_png", &encodePng);
  const py::class_<ImageHandle> handle(module, "ImageHandle", py::release_gil_before_calling_cpp_dtor());
  module.def(
      "read_image", [](const std::string& path) { return readImage(path).image; }, WithoutGil());
}

RunOptions makeOptions(const py::dict& images, std::vector<std::string> want, TextMap settings, TextMap lets,
                       std::vector<double> spacing, const std::string& saveFolder, bool optimize) {
  RunOptions options{{std::move(settings), std::move(lets), saveFolder}, {}, std::move(want), std::move(spacing)};
  options.optimize = optimize;
  for (const auto& [name, image] : images) {
    auto& bound = options.images[name.cast<std::string>()];
    if (py::isinstance<ImageHandle>(image)) {
      bound = image.cast<ImageHandle>();
    } else {
      bound = image.cast<Image>();
    }
  }
  return options;
}

py::tuple run(Session& session, const Specification& specification, RunOptions& options, const py::object& callback) {
  const Result result = interruptibly(callback, [&](const auto& progress) {
    options.progress = progress;
    return session.run(specification, options);
  });
  py::dict images;
  for (const auto& [name, image] : result.images) images[toPython(name)] = image;
  return py::make_tuple(listOf(result.prints), images, listOf(result.inputs), listOf(result.warnings), result.toJson());
}

void bindSession(py::module_& module) {
  py::class_<Specification>(module, "Specification")
      .def(py::init<std::string, std::string>())
      .def_static(
          "from_file", [](const std::string& path) { return Specification::fromFile(path); }, WithoutGil())
      .def("text", [](const Specification& specification) { return py::bytes(specification.text); });
  py::class_<RunOptions>(module, "RunOptions", py::release_gil_before_calling_cpp_dtor()).def(py::init(&makeOptions));
  py::class_<Session>(module, "Session", py::release_gil_before_calling_cpp_dtor())
      .def(py::init([](std::string device, std::uint64_t memoryLimit, bool cacheResults, bool profile) {
        return Session({std::move(device), memoryLimit, cacheResults, profile});
      }))
      .def("run", &run)
      .def("upload", &Session::upload, WithoutGil())
      .def("device", [](Session& session) { return toPython(withoutGil([&] { return session.device(); })); })
      .def("device_bytes", &Session::deviceBytes, WithoutGil())
      .def("clear_cache", &Session::clearCache, WithoutGil());
  module.def("check", [](const Specification& specification, const RunOptions& options) {
    const Outline outline = withoutGil([&] { return check(specification, options); });
    return py::make_tuple(listOf(outline.loads), listOf(outline.prints), listOf(outline.saves), listOf(outline.imports),
                          listOf(outline.warnings));
  });
  module.def("devices", [] { return listOf(withoutGil(listDevices)); });
}

/// A case crosses to Python, and so to other processes, as its fields in order.
using CaseFields = std::tuple<std::string, std::string, TextMap, std::string, std::string>;

/// Returns the cases, once the job is known to be sound for them.
py::list checkedCases(const cohort::Job& job, const std::vector<cohort::Case>& cases) {
  withoutGil([&] { return cohort::checkJob(job, cases); });
  py::list list;
  for (const auto& [name, folder, settings, base, fault] : cases) {
    list.append(
        py::make_tuple(toPython(name), toPython(folder), py::dict(listOf(settings)), toPython(base), toPython(fault)));
  }
  return list;
}

py::list givenCases(const cohort::Job& job, const std::vector<std::pair<std::string, TextMap>>& given) {
  std::vector<cohort::Case> cases;
  cases.reserve(given.size());
  const std::filesystem::path here = std::filesystem::current_path();
  for (const auto& [name, settings] : given) cases.push_back({.name = name, .settings = settings, .base = here});
  cohort::nameCases(cases);
  return checkedCases(job, cases);
}

/// Each case comes as the results for consecutive parts of the grid.
py::tuple layOutTable(const cohort::Job& job, const std::vector<std::vector<std::string>>& cases) {
  cohort::TableLayout layout(job.sweeps);
  std::vector<cohort::CaseResult> results;
  py::list warnings;
  for (const auto& parts : cases) {
    cohort::CaseResult& whole = results.emplace_back();
    for (const std::string& line : parts) {
      const cohort::CaseResult part = cohort::parseCaseResult(line);
      whole.name = part.name;
      whole.rows.insert(whole.rows.end(), part.rows.begin(), part.rows.end());
      for (const std::string& warning : part.warnings) warnings.append(toPython(std::pair(part.name, warning)));
    }
    layout.addLabels(whole);
  }
  py::list rows;
  for (const cohort::CaseResult& result : results) {
    for (std::size_t point = 0; point < result.rows.size(); ++point) rows.append(listOf(layout.cells(result, point)));
  }
  return py::make_tuple(listOf(layout.columns()), rows, warnings);
}

void bindCohorts(py::module_& module) {
  using cohort::Job;
  py::class_<Job>(module, "Job")
      .def(py::init([](const Specification& specification, TextMap settings, TextMap lets, std::vector<double> spacing,
                       const std::vector<std::pair<std::string, std::vector<std::string>>>& sweeps,
                       const std::string& out) {
        Job job{specification, std::move(settings), std::move(lets), std::move(spacing), {}, out};
        for (const auto& [name, values] : sweeps) job.sweeps.push_back({name, values});
        return job;
      }))
      .def("find_cases",
           [](const Job& job, const std::string& source) {
             return checkedCases(job, withoutGil([&] { return cohort::findCases(source, job); }));
           })
      .def("given_cases", &givenCases)
      .def("point_folders",
           [](const Job& job) {
             py::list folders;
             for (const cohort::Point& point : cohort::pointsOf(job.sweeps)) folders.append(toPython(point.folder));
             return folders;
           })
      .def("run_case",
           [](const Job& job, Session& session, const CaseFields& fields) {
             const auto item = std::apply([](const auto&... field) { return cohort::Case{field...}; }, fields);
             return py::bytes(withoutGil([&] { return cohort::serialize(cohort::runCase(session, job, item)); }));
           })
      .def("table", &layOutTable);
  module.def("parse_sweep", [](const std::string& text) {
    const cohort::Sweep sweep = cohort::parseSweep(text);
    return py::make_tuple(toPython(sweep.name), listOf(sweep.values));
  });
}

[[noreturn]] void runProgram(std::vector<std::string> words) {
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t index = 0; index < words.size(); ++index) arguments[index] = words[index].data();
  cli::runAndExit(static_cast<int>(words.size()), arguments.data());
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  py::register_local_exception_translator(&translateError);
  bindImages(module);
  bindSession(module);
  bindCohorts(module);
  module.def("version", &version);
  module.def("run_program", &runProgram);
}

}  // namespace voxql::python
