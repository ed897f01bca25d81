#include "runtime/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "core/limits.hpp"
#include "ops/transfer/transfer.hpp"
#include "runtime/analysis.hpp"
#include "runtime/plan_text.hpp"
#include "runtime/rehearsal.hpp"

namespace voxql {
namespace {

double medianOf(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

/// A list's buffer ends with one count more than the list has.
std::vector<double> readList(Device& device, const Buffer& buffer) {
  std::vector<std::uint32_t> counts(buffer.bytes() / sizeof(std::uint32_t) - 1);
  device.read(buffer, std::as_writable_bytes(std::span(counts)), 0);
  return {counts.begin(), counts.end()};
}

Image copyOf(const Image& image) {
  Image copy(image.grid(), image.type(), image.channels());
  std::memcpy(copy.data(), image.data(), image.byteCount());
  return copy;
}

}  // namespace

Run::Run(Engine& engine, const Program& program, const RunOptions& options, const Inputs& inputs, Result result)
    : engine_(engine),
      device_(engine.device),
      program_(program),
      options_(options),
      inputs_(inputs),
      result_(std::move(result)),
      grid_(inputs.grid().squeezed()),
      usesCache_(engine.cachesResults && options.repeat == 0),
      used_(inputs.size()),
      uploaded_(inputs.size()),
      saver_(program, options) {
  result_.device = device_.info();
  const std::vector<bool> live = liveNodes(program.graph, program.goalNodes());
  for (NodeId id = 0; id < program.graph.size(); ++id) {
    if (!live[id]) continue;
    const Node& node = program.graph[id];
    ++result_.stats.nodes;
    if (result_.inputs.empty() && holdsVoxels(node.type.kind)) {
      const std::string advice =
          inputs.size() == 0 ? "add a `load`" : fmt::format("there is no file \"{}\"", program.loads[0].path.string());
      throw program.errorAt(node.origin, "no image is loaded, so there is no grid to compute on; " + advice);
    }
    for (const NodeId operand : node.operands) {
      if (const auto* input = std::get_if<InputId>(&program.graph[operand].payload))
        used_[static_cast<std::size_t>(*input)] = true;
    }
  }
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    uploaded_[index] = inputs.handle(index);
    if (uploaded_[index]) engine.requireOwn(*uploaded_[index]);
  }
}

Run::~Run() {
  device_.setCheckpoint({});
  device_.takeRecords();
  engine_.residents.forgetUses();
}

void Run::makeThePlan() {
  PlanContext context{program_.graph, {grid_}, {}, options_.optimize, device_.memoryLimit(), cacheView_.get()};
  for (std::size_t index = 0; index < inputs_.size(); ++index) {
    const ImageHeader header = inputs_.header(index);
    const std::shared_ptr<ResidentImage>& handle = inputs_.handle(index);
    context.inputs.push_back({static_cast<std::uint32_t>(header.channels),
                              handle ? handle->channels[0]->field.storage : storageFor(header.type), 0, !handle});
  }
  plan_ = makePlan(program_.goalNodes(), context);
}

std::vector<LaunchRecord> Run::recordLaunches() {
  Recorder recorder(device_);
  for (std::size_t index = 0; index < inputs_.size(); ++index) {
    if (used_[index] && !uploaded_[index]) uploadImage(recorder, inputs_.header(index), nullptr);
  }
  // The next run will compare its input with this one's, and should not have to wait for that kernel.
  if (usesCache_ && inputs_.size() > 0) sameVoxels(recorder, recorder.allocate(16), recorder.allocate(16));
  recorder.launches.clear();
  rehearse(recorder, plan_, cacheView_.get());
  partsForeseen_ = recorder.parts;
  return std::move(recorder.launches);
}

void Run::uploadInputs() {
  result_.timing.load = inputs_.decodeMilliseconds();
  const Stopwatch uploading;
  for (std::size_t index = 0; index < inputs_.size(); ++index) {
    const LoadedImage& loaded = inputs_.image(index);
    const std::string& name = program_.loads[index].name;
    result_.warnings.insert(result_.warnings.end(), loaded.warnings.begin(), loaded.warnings.end());
    requireInputKept(program_, name, loaded.files);
    try {
      if (used_[index] && !uploaded_[index]) uploaded_[index] = engine_.upload(loaded.image, usesCache_);
    } catch (const Error& error) {
      throw Error(fmt::format("loading the image {}: {}", name, error.cause()));
    }
    if (uploaded_[index] && uploaded_[index]->hadNonFinite) {
      result_.warnings.push_back(fmt::format("the image {} has NaN or infinite voxels, which are read as 0", name));
    }
    if (used_[index] && uploaded_[index]->hadRounded) {
      result_.warnings.push_back(
          fmt::format("the image {} has whole numbers past {} that float32 rounds, so as a number image some that "
                      "differ become equal",
                      name, limits::label));
    }
  }
  device_.finish();
  result_.timing.load += uploading.milliseconds();
}

void Run::reportProgress() {
  if (!options_.progress) return;
  // A rehearsal does not know the parts of a step whose size is computed.
  const Traffic& now = device_.traffic();
  const std::uint64_t parts = std::max(partsForeseen_ * (options_.repeat + 1), now.partsBegun - before_.partsBegun);
  if (!options_.progress({progress_.done + now.partsDone - before_.partsDone, progress_.total + parts}))
    throw Cancelled();
}

void Run::deliverImage(std::size_t index, std::span<const Field> channels) {
  const Goal& goal = program_.goals[index];
  const Node& node = plan_.graph[plan_.outputs[index]];
  const bool isWanted = goal.kind == Goal::Kind::want;
  const Grid grid = isWanted ? inputs_.grid() : grid_;
  Image image;
  if (channels.empty()) {
    // A bound image's memory is the caller's, so it must not be handed on.
    const auto load = static_cast<std::size_t>(std::get<InputId>(node.payload));
    const Image& loaded = inputs_.image(load).image;
    image = (program_.loads[load].path.empty() ? copyOf(loaded) : loaded).withGrid(grid);
  } else {
    const bool isMask = node.type.kind == ValueKind::mask;
    image = Image(grid, isMask ? VoxelType::uint8 : VoxelType::float32, static_cast<int>(channels.size()),
                  std::bind_front(&Engine::hostMemory, &engine_));
    downloadImage(device_, grid, channels, isMask, image.data());
    if (isMask) image = image.asMask();
  }
  if (isWanted) {
    result_.images[goal.label] = std::move(image);
  } else {
    saver_.save(index, image);
  }
}

double Run::evaluate(NumberTable& numbers, bool isFirst) {
  double saving = 0;
  const std::uint64_t launchesBefore = device_.traffic().launches;
  std::uint64_t copyLaunches = 0;
  const auto leaf = [this](const Node& node) {
    const auto* const part = std::get_if<InputChannel>(&node.payload);
    if (part == nullptr) return cacheView_->fieldOf(std::get<CachedId>(node.payload));
    return uploaded_[static_cast<std::size_t>(part->input)]->channels[part->channel];
  };
  const auto deliver = [&](std::size_t goal, std::span<const Field> channels) {
    if (plan_.graph[plan_.outputs[goal]].type.kind == ValueKind::list) {
      lists_[goal] = readList(device_, channels[0].buffer);
    } else if (isFirst) {
      device_.finish();
      const Stopwatch delivering;
      const std::uint64_t before = device_.traffic().launches;
      deliverImage(goal, channels);
      copyLaunches += device_.traffic().launches - before;
      saving += delivering.milliseconds();
    }
  };
  const auto beforeStep = [this] {
    reportProgress();
    ++progress_.done;
  };
  device_.takeRecords();
  numbers.reset();

  const Stopwatch computing;
  Evaluation(engine_, plan_, numbers, {leaf, deliver, beforeStep}).run();
  if (usesCache_) keepNumbers(numbers);
  collectPrints(numbers);
  device_.finish();
  const double elapsed = computing.milliseconds();
  result_.timing.save += saving;
  result_.stats.launches = device_.traffic().launches - launchesBefore - copyLaunches;
  return elapsed - saving;
}

void Run::collectPrints(NumberTable& numbers) {
  result_.prints.clear();
  for (std::size_t index = 0; index < program_.goals.size(); ++index) {
    const Goal& goal = program_.goals[index];
    if (goal.kind != Goal::Kind::print) continue;
    const NodeId id = plan_.outputs[index];
    const Node& node = plan_.graph[id];
    Value& value = result_.prints.emplace_back(Print{goal.label, {}, goal.point}).value;
    switch (node.type.kind) {
      case ValueKind::number: value = numbers.onHost(id); break;
      case ValueKind::boolean: value = numbers.onHost(id) != 0; break;
      case ValueKind::string:
        value = program_.strings[static_cast<std::size_t>(std::get<StringId>(node.payload))];
        break;
      default: value = lists_.at(index);
    }
  }
}

void Run::keepNumbers(NumberTable& numbers) {
  numbers.fetchAll();
  for (const Step& step : plan_.steps) {
    const ValueKind kind = plan_.graph[step.node].type.kind;
    if (isScalar(kind)) engine_.cache.store({plan_.keys[step.node], scalarPayload(kind, numbers.onHost(step.node))});
  }
}

void Run::collectProfile() {
  for (const LaunchRecord& launch : device_.takeRecords()) {
    const Step& step = plan_.steps[launch.tag];
    result_.profile.push_back({launch.kernel, stepName(program_, plan_, step),
                               program_.locate(stepOrigin(program_, plan_, step)), launch.startMs, launch.durationMs,
                               launch.bytes});
  }
}

Result Run::execute() {
  const std::uint64_t spilledBefore = engine_.residents.bytesSpilled(), compiledBefore = device_.programsCompiled();
  device_.beginRun();
  // What the cache holds for these inputs shapes the plan. Without it, kernels load while files are still decoding.
  if (usesCache_) {
    engine_.cache.beginRun();
    uploadInputs();
    cacheView_ = std::make_unique<CacheView>(engine_.cache, uploaded_);
  }
  const Stopwatch planning;
  makeThePlan();
  recordLaunches();
  result_.timing.plan += planning.milliseconds();

  progress_.total = plan_.steps.size() * (static_cast<std::size_t>(options_.repeat) + 1);
  const Stopwatch building;
  inputs_.throwIfFailed();
  device_.buildExpected([this] {
    inputs_.throwIfFailed();
    reportProgress();
  });
  result_.timing.build += building.milliseconds();
  if (!usesCache_) uploadInputs();

  if (options_.progress) device_.setCheckpoint([this] { reportProgress(); });
  NumberTable numbers(device_, plan_);
  result_.timing.compute = evaluate(numbers, true);
  const Stopwatch writing;
  saver_.finish(result_);
  result_.timing.save += writing.milliseconds();
  std::vector<double> repeats;
  while (std::ssize(repeats) < options_.repeat) repeats.push_back(evaluate(numbers, false));
  if (!repeats.empty()) result_.timing.compute = medianOf(std::move(repeats));
  collectProfile();
  reportProgress();

  Statistics& stats = result_.stats;
  stats.bytesToDevice = device_.traffic().bytesToDevice - before_.bytesToDevice;
  stats.bytesFromDevice = device_.traffic().bytesFromDevice - before_.bytesFromDevice;
  stats.peakDeviceBytes = device_.peakBytes();
  stats.bytesSpilled = engine_.residents.bytesSpilled() - spilledBefore;
  stats.cacheHits = cacheView_ ? cacheView_->hits() : 0;
  stats.programsCompiled = device_.programsCompiled() - compiledBefore;
  return std::move(result_);
}

std::string Run::describe(PlanFormat format) {
  makeThePlan();
  if (format == PlanFormat::dot) return planAsDot(program_, plan_);
  return planAsText(program_, plan_, recordLaunches());
}

}  // namespace voxql
