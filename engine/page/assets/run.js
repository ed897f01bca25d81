// The page of one run. Its data is the run's --report.

const report = dataOf(byId("report"));

function printElement({ label, value }) {
  const text = Array.isArray(value) ? value.map((item) => shortText(item, 10)).join(", ") : shortText(value, 10);
  return html("div", {}, html("dt", {}, label), html("dd", { title: value, class: text.length > 24 && "long" }, text));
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
setChildren(byId("prints"), report.prints.map(printElement));
showWarnings(report.warnings);
byId("values").hidden = report.prints.length + report.warnings.length === 0;
new Viewer(byId("viewer"), "max(300px, 100vh - 320px)").show(dataOf(byId("scene")));
