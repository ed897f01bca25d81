// Charts as SVG. A value that is not a finite number is left out.

const CHART = { width: 640, height: 250, left: 62, right: 88, top: 10, bottom: 38 };
const HEAT_COLOURS = [[38, 34, 98], [44, 98, 150], [37, 158, 148], [132, 204, 98], [250, 232, 80]];

function rangeOf(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (Number.isFinite(value)) [low, high] = [Math.min(low, value), Math.max(high, value)];
  }
  return low <= high ? [low, high] : [0, 1];
}

const linearScale = ([low, high], from, to) => (value) =>
  from + (to - from) * (high > low ? (value - low) / (high - low) : 0.5);

/** A label's histogram and figures, with a mark at `chosen`. */
function distributionCard(name, scope, numbers, chosen) {
  const sorted = Float64Array.from(numbers).sort();
  const count = sorted.length;
  const mean = sorted.reduce((sum, value) => sum + value, 0) / count;
  const deviation = Math.sqrt(sorted.reduce((sum, value) => sum + (value - mean) ** 2, 0) / (count - 1));
  const median = (sorted[(count - 1) >> 1] + sorted[count >> 1]) / 2;
  const share = linearScale([sorted[0], sorted[count - 1]], 0, 1);

  const bins = new Array(Math.min(31, 2 * Math.ceil(Math.sqrt(count)) + 5)).fill(0);
  for (const value of sorted) bins[Math.min(bins.length - 1, Math.floor(share(value) * bins.length))]++;
  const tallest = Math.max(...bins);
  const shapes = bins.map((inBin, bin) => {
    const height = inBin && Math.max(inBin / tallest, 0.03);
    return svg("rect", { x: bin + 0.06, width: 0.88, y: 1 - height, height }, svg("title", {}, counted(inBin, "case")));
  });
  if (Number.isFinite(chosen)) {
    const x = (0.005 + 0.99 * share(chosen)) * bins.length;
    shapes.push(svg("line", { x1: x, x2: x, y1: 0, y2: 1 }, svg("title", {}, "the chosen case")));
  }
  const spread = count > 1 ? ` \u00b1 ${shortText(deviation, 3)}` : "";
  return html("div", { class: "card" },
    html("h3", { title: name }, name),
    html("p", {}, `mean ${shortText(mean, 4)}${spread} \u00b7 median ${shortText(median, 4)}`),
    svg("svg", { class: "histogram", viewBox: `0 0 ${bins.length} 1`, preserveAspectRatio: "none" }, shapes),
    html("p", { class: "ends" }, [sorted[0], sorted[count - 1]].map((end) => html("span", {}, shortText(end, 4)))),
    html("p", { class: "scope" }, scope));
}

const chartText = (x, y, anchor, text) => svg("text", { x, y, "text-anchor": anchor }, text);
const chartOf = (...shapes) => svg("svg", { viewBox: `0 0 ${CHART.width} ${CHART.height}`, role: "img" }, ...shapes);

/** Labels some of a sweep's values, as many as have room. */
function sweepTicks(sweep, placeOf, room, label) {
  const placed = [];
  return sweep.values.flatMap((value, index) => {
    const place = placeOf(index);
    if (placed.some((other) => Math.abs(other - place) < room)) return [];
    placed.push(place);
    return [label(place, shortText(value))];
  });
}

function bottomAxis(sweep, xOf) {
  const y = CHART.height - CHART.bottom;
  return [...sweepTicks(sweep, xOf, 48, (x, text) => chartText(x, y + 16, "middle", text)),
    chartText((CHART.left + CHART.width - CHART.right) / 2, y + 33, "middle", sweep.name)];
}

/** Round numbers within a range. */
function roundTicks([low, high]) {
  if (!(high - low > 1e-9 * Math.abs(high))) return [low];
  const power = 10 ** Math.floor(Math.log10((high - low) / 5));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((size) => (high - low) / size <= 6);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

/** The mean at each value of one sweep, over some cases' own curves. `pick` takes a point. */
function curveChart({ sweep, means, others, chosen, best, describe, pick }) {
  const places = sweep.values.every(Number.isFinite) ? sweep.values : sweep.values.map((_, index) => index);
  const order = places.map((_, index) => index).sort((a, b) => places[a] - places[b]);
  const xScale = linearScale(rangeOf(places), CHART.left + 8, CHART.width - CHART.right);
  const xOf = (point) => xScale(places[point]);
  const range = rangeOf([means, chosen, ...others].flat());
  const yOf = linearScale(range, CHART.height - CHART.bottom - 6, CHART.top);
  const drawable = (values) => order.filter((point) => Number.isFinite(values[point]));
  const curve = (values, kind) => svg("polyline", {
    class: `curve ${kind}`, points: drawable(values).map((point) => `${xOf(point)},${yOf(values[point])}`).join(" "),
  });
  const circle = (point, attributes, ...title) => svg("circle", { cx: xOf(point), cy: yOf(means[point]), ...attributes }, title);
  const keyX = CHART.width - CHART.right + 14;
  const key = (kind, text, y) => [svg("polyline", { class: `curve ${kind}`, points: `${keyX},${y} ${keyX + 12},${y}` }),
    chartText(keyX + 16, y + 4, "start", text)];
  return chartOf(
    roundTicks(range).flatMap((tick) => [
      svg("line", { class: "gridline", x1: CHART.left, x2: CHART.width - CHART.right, y1: yOf(tick), y2: yOf(tick) }),
      chartText(CHART.left - 6, yOf(tick) + 4, "end", shortText(tick))]),
    bottomAxis(sweep, xOf),
    others.map((values) => curve(values, "faint")), curve(chosen, "chosen"), curve(means, "mean"),
    key("mean", "mean", 16), key("chosen", "this case", 34),
    drawable(means).map((point) => circle(point, { class: "dot", r: means.length > 60 ? 2 : 4, onclick: () => pick(point) },
      svg("title", {}, describe(point)))),
    best === null ? [] : circle(best, { class: "best", r: 8 }));
}

function heatColour(share) {
  const place = Math.min(Math.max(share, 0), 0.9999) * (HEAT_COLOURS.length - 1);
  const [from, to] = HEAT_COLOURS.slice(Math.floor(place));
  return `rgb(${from.map((level, channel) => Math.round(level + (to[channel] - level) * (place % 1)))})`;
}

/** The mean over two sweeps. `cells` has {column, row, point} for each pair of their values. */
function heatMap({ across, up, cells, means, best, describe, pick }) {
  const plotHeight = CHART.height - CHART.top - CHART.bottom;
  const width = (CHART.width - CHART.left - CHART.right) / across.values.length;
  const height = plotHeight / up.values.length;
  const xOf = (column) => CHART.left + (column + 0.5) * width;
  const yOf = (row) => CHART.top + plotHeight - (row + 0.5) * height;
  const box = ({ column, row }) => ({ x: xOf(column) - width / 2, y: yOf(row) - height / 2, width, height });
  const range = rangeOf(cells.map(({ point }) => means[point]));
  const share = linearScale(range, 0, 1);
  const fillOf = (point) => (means[point] === null ? "#8884" : heatColour(share(means[point])));
  const keyX = CHART.width - CHART.right + 10;
  const keySteps = 40;
  return chartOf(
    cells.map((cell) => svg("rect", { class: "cell", ...box(cell), fill: fillOf(cell.point), onclick: () => pick(cell.point) },
      svg("title", {}, describe(cell.point)))),
    cells.filter(({ point }) => point === best).map((cell) => svg("rect", { class: "best", ...box(cell) })),
    bottomAxis(across, xOf),
    sweepTicks(up, yOf, 18, (y, text) => chartText(CHART.left - 6, y + 4, "end", text)),
    svg("text", { transform: `translate(11 ${CHART.top + plotHeight / 2}) rotate(-90)`, "text-anchor": "middle" }, up.name),
    Array.from({ length: keySteps }, (_, i) => svg("rect", {
      x: keyX, y: CHART.top + (i * plotHeight) / keySteps, width: 10, height: plotHeight / keySteps + 0.5,
      fill: heatColour(1 - i / (keySteps - 1)),
    })),
    chartText(keyX + 14, CHART.top + 9, "start", shortText(range[1], 4)),
    chartText(keyX + 14, CHART.top + plotHeight, "start", shortText(range[0], 4)));
}
