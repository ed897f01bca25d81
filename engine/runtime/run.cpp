#include "runtime/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "core/limits.hpp"
#include "ops/transfer/transfer.hpp"
#include "runtime/plan_text.hpp"
#include "runtime/prepare.hpp"

namespace voxql {
namespace {

double medianOf(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

/// A list's buffer ends with one count more than the list has.
std::vector<double> readList(Device& device, const Buffer& buffer) {
  std::vector<std::uint32_t> counts(buffer.bytes() / sizeof(std::uint32_t) - 1);
  device.read(buffer, std::as_writable_bytes(std::span(counts)));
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
  const std::vector<bool> live = liveNodes(program.graph, goalNodes(program));
  for (NodeId id = 0; id < program.graph.size(); ++id) {
    if (!live[id]) continue;
    const Node& node = program.graph[id];
    ++result_.stats.nodes;
    if (result_.inputs.empty() && (node.type == Type::mask || node.type == Type::image)) {
      const std::string advice =
          inputs.size() == 0 ? "add a `load`" : fmt::format("there is no file \"{}\"", program.loads[0].path.string());
      throw program.errorAt(node.origin, "no image is loaded, so there is no grid to compute on; " + advice);
    }
    for (const NodeId operand : node.operands()) {
      if (program.graph[operand].op == Op::input) used_[static_cast<std::size_t>(program.graph[operand].value)] = true;
    }
  }
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    uploaded_[index] = inputs.handle(index);
    if (uploaded_[index]) engine.requireOwn(*uploaded_[index]);
  }
}

Run::~Run() {
  device_.setRehearsing(false);
  device_.setPulse({});
  device_.takeRecords();
  engine_.residents.forgetUses();
}

void Run::makeThePlan() {
  PlanContext context{grid_, {}, options_.optimize, device_.memoryLimit(), cacheView_.get()};
  for (std::size_t index = 0; index < inputs_.size(); ++index) {
    const ImageHeader header = inputs_.header(index);
    const std::shared_ptr<ResidentImage>& handle = inputs_.handle(index);
    context.inputs.push_back(
        {header.channels, handle ? handle->channels[0]->field.storage : storageFor(header.type), !handle});
  }
  plan_ = makePlan(program_.graph, goalNodes(program_), context);
}

std::vector<LaunchRecord> Run::rehearse() {
  device_.takeRecords();
  device_.setRehearsing(true);
  for (std::size_t index = 0; index < inputs_.size(); ++index) {
    if (!used_[index] || uploaded_[index]) continue;
    const ImageHeader header = inputs_.header(index);
    const std::byte unread{};
    uploadImage(device_, Image::view(&unread, header.grid, header.type, header.channels));
  }
  // The next run will compare its input with this one's, and should not have to wait for that kernel.
  if (usesCache_ && inputs_.size() > 0) sameVoxels(device_, device_.allocate(16), device_.allocate(16));
  device_.takeRecords();

  const auto leaf = [this](const Node& node) {
    if (node.op == Op::cached) return cacheView_->fieldOf(node);
    const auto channel = static_cast<std::size_t>(node.value);
    if (uploaded_[channel / 4]) return uploaded_[channel / 4]->channels[channel % 4];
    const Storage storage = storageFor(inputs_.header(channel / 4).type);
    return engine_.residents.adopt({device_.allocate(Layout(grid_).imageBytes(storage)), storage});
  };
  const auto deliver = [this](std::size_t goal, std::span<const Field> channels) {
    const Type type = plan_.graph[plan_.outputs[goal]].type;
    if (type != Type::list && !channels.empty()) downloadImage(device_, grid_, channels, type == Type::mask, {});
  };
  NumberTable numbers(device_, plan_);
  Evaluation(engine_, plan_, grid_, numbers, {leaf, deliver}).run();
  device_.setRehearsing(false);
  return device_.takeRecords();
}

void Run::uploadInputs() {
  result_.timing.load = inputs_.decodeMilliseconds();
  inputs_.throwIfFailed();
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
  const std::uint64_t parts = std::max((now.partsRehearsed - before_.partsRehearsed) * (options_.repeat + 1),
                                       now.partsBegun - before_.partsBegun);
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
    const auto load = static_cast<std::size_t>(node.value);
    const Image& loaded = inputs_.image(load).image;
    image = (program_.loads[load].path.empty() ? copyOf(loaded) : loaded).withGrid(grid);
  } else {
    image =
        downloadImage(device_, grid, channels, node.type == Type::mask, std::bind_front(&Engine::hostMemory, &engine_));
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
    const auto channel = static_cast<std::size_t>(node.value);
    return node.op == Op::cached ? cacheView_->fieldOf(node) : uploaded_[channel / 4]->channels[channel % 4];
  };
  const auto deliver = [&](std::size_t goal, std::span<const Field> channels) {
    if (plan_.graph[plan_.outputs[goal]].type == Type::list) {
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
  const auto beforeStep = [this](std::size_t) {
    reportProgress();
    ++progress_.done;
  };
  device_.takeRecords();
  numbers.reset();

  const Stopwatch computing;
  Evaluation(engine_, plan_, grid_, numbers, {leaf, deliver, beforeStep}).run();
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
    switch (node.type) {
      case Type::number: value = numbers.onHost(id); break;
      case Type::boolean: value = numbers.onHost(id) != 0; break;
      case Type::string: value = program_.strings[static_cast<std::size_t>(node.value)]; break;
      default: value = lists_.at(index);
    }
  }
}

void Run::keepNumbers(NumberTable& numbers) {
  numbers.fetchAll();
  for (const Step& step : plan_.steps) {
    if (isScalar(plan_.graph[step.node].type)) engine_.cache.store({plan_.keys[step.node], numbers.onHost(step.node)});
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
    cacheView_ = std::make_unique<CacheView>(engine_.cache, grid_, uploaded_);
  }
  const Stopwatch planning;
  makeThePlan();
  rehearse();
  result_.timing.plan += planning.milliseconds();

  progress_.total = plan_.steps.size() * (static_cast<std::size_t>(options_.repeat) + 1);
  const Stopwatch building;
  inputs_.throwIfFailed();
  device_.buildRehearsed([this] {
    inputs_.throwIfFailed();
    reportProgress();
  });
  result_.timing.build += building.milliseconds();
  if (!usesCache_) uploadInputs();

  if (options_.progress) device_.setPulse([this] { reportProgress(); });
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
  const std::vector<LaunchRecord> launches = rehearse();
  return planAsText(program_, plan_, launches);
}

}  // namespace voxql
