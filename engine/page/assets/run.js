// The page of one run. Its data is the run's --report, with long tables cut short, and the size of each print.

const MOST_ITEMS = 1000;

const report = dataOf(byId("report"));
const sizes = dataOf(byId("sizes"));

function valueText(value, isInner = false) {
  if (typeof value !== "object") return shortText(value, 10);
  const isList = Array.isArray(value);
  const parts = isList ? value.slice(0, MOST_ITEMS).map((item) => valueText(item, true))
    : Object.entries(value).map(([label, cell]) => `${label}: ${valueText(cell)}`);
  if (isList && value.length > MOST_ITEMS) parts.push(`and ${value.length - MOST_ITEMS} more`);
  const text = parts.join(", ");
  return !isInner ? text : isList ? `[${text}]` : `{${text}}`;
}

function printElement({ label, value }) {
  const text = valueText(value);
  const title = typeof value === "object" ? false : String(value);
  return html("div", {}, html("dt", {}, label), html("dd", { title, class: text.length > 24 && "long" }, text));
}

function tableElements({ type, label, columns, value }, index) {
  if (type !== "table") return [];
  const rows = value.map((row) => columns.map((column) => row[column]));
  return printedTable({ label, columns, rows, size: sizes[index] }, "--report has them all");
}

function runFacts() {
  const facts = report.inputs.slice(0, 1).map(({ size, spacing }) =>
    `${size.join(" \u00d7 ")} voxels of ${spacing.map((step) => shortText(step, 4)).join(" \u00d7 ")} mm`);
  if (report.device) facts.push(`${shortText(report.timing_ms.compute, 3)} ms of compute on ${report.device.name}`);
  return facts.join(" \u00b7 ");
}

byId("title").textContent = document.title;
byId("facts").textContent = runFacts();
byId("error").hidden = !report.error;
if (report.error) {
  const { file, line, message } = report.error;
  byId("error").textContent = line ? `${file}:${line}: ${message}` : message;
}
const plainPrints = report.prints.filter(({ type }) => type !== "table");
setChildren(byId("prints"), plainPrints.map(printElement));
setChildren(byId("tables"), report.prints.flatMap(tableElements));
showWarnings(report.warnings);
byId("values").hidden = plainPrints.length + report.warnings.length === 0;
new Viewer(byId("viewer"), "max(300px, 100vh - 320px)").show(dataOf(byId("scene")));
