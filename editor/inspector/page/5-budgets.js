// The budgets over time, and the vital signs in the header.

const past = { samples: [], next: 0, hasGPU: false, heard: performance.now() };

const charts = [
  { title: "Memory", value: "memory", budget: "memoryBudget", format: bytes, base: 1024 },
  { title: "GPU memory", value: "gpu", budget: "gpuBudget", format: bytes, base: 1024, needsGPU: true },
  { title: "Triangles", value: "triangles", budget: "triangleBudget", format: whole, needsGPU: true },
  { title: "Longest frame", value: "frame", budget: "frameBudget", format: (ms) => `${ms.toFixed(1)} ms` },
  { title: "Reading", value: "read", budget: "readBudget", format: (n) => `${bytes(n)}/s`, base: 1024 },
  { title: "Assets loading", value: "loading", format: whole },
  { title: "Assets ready", value: "ready", format: whole },
  { title: "Evictions", value: "evictions", format: (n) => `${whole(n)}/s` },
];

async function refreshStatus() {
  const longest = 600; // seconds
  const status = await ask("status", { since: past.next }).catch(() => undefined);
  if (status) {
    if (status.samples.length) past.heard = performance.now();
    const kept = status.next - status.samples.length === past.next ? past.samples : []; // or the game has restarted
    const all = kept.concat(status.samples);
    Object.assign(past, { samples: all.filter((s) => s.time >= all.at(-1).time - longest), next: status.next, hasGPU: status.hasGPU });
    $("title").textContent = status.title;
    document.title = `${status.title} · Quarry`;
    if (all.length) showVitals(all.at(-1));
  }
  const link = !status ? "offline" : performance.now() - past.heard > 2000 ? "paused" : "live";
  if ($("link").dataset.state !== link) $("link").textContent = $("link").dataset.state = link;
}

function showVitals(now) {
  const figure = (n, text) => [el("b", {}, n), ` ${text}`];
  const usage = (used, budget, what) => el(budget && used > budget ? "div.over" : "div", {},
    what, figure(bytes(used), budget ? `of ${bytes(budget)}` : ""), budget && el("span.gauge", { "--full": `${100 * used / budget}%` }));
  fill($("vitals"),
    now.failed && el("div.over", {}, figure(whole(now.failed), "failed")),
    now.loading && el("div", {}, figure(whole(now.loading), "loading")),
    el("div", {}, figure(whole(now.ready), "ready")),
    el("div", {}, figure(whole(now.nodes), now.nodes === 1 ? "node" : "nodes")),
    usage(now.memory, now.memoryBudget, ""),
    past.hasGPU && usage(now.gpu, now.gpuBudget, "GPU "));
}

function shape(tag, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(text);
  return element;
}

// roundStep returns a round number, in the units that base gives, of which at most four reach top.
function roundStep(top, base = 10) {
  const least = Math.max(top / 4, 1);
  const unit = base ** Math.floor(Math.log(least) / Math.log(base));
  return base === 10 ? unit * [1, 2, 5, 10].find((n) => n * unit >= least) : 2 ** Math.ceil(Math.log2(least));
}

let pointed; // how far across a chart the pointer is, from 0 to 1

function drawChart({ value, budget, format, base, plot, reading }) {
  const box = { left: 68, right: plot.clientWidth - 4, top: 8, bottom: plot.clientHeight - 20 };
  const span = Number($("span").value);
  const end = past.samples.at(-1).time;
  const samples = past.samples.filter((s) => s.time >= end - span);
  const most = Math.max(1, ...samples.map((s) => Math.max(s[value], s[budget] ?? 0)));
  const step = roundStep(most, base);
  const top = Math.ceil(most / step) * step;
  const x = (time) => box.right - (end - time) / span * (box.right - box.left);
  const y = (amount) => box.bottom - amount / top * (box.bottom - box.top);
  const through = (key) => samples.map((s) => `${x(s.time).toFixed(1)},${y(s[key]).toFixed(1)}`).join(" ");

  const parts = [];
  for (let amount = 0; amount <= top; amount += step) {
    parts.push(shape("path", { class: "grid", d: `M${box.left},${y(amount)}H${box.right}` }),
      shape("text", { x: box.left - 6, y: y(amount) + 3, "text-anchor": "end" }, format(amount).replace(".0", "")));
  }
  for (const [ago, anchor] of [[span, "start"], [span / 2, "middle"], [0, "end"]]) {
    parts.push(shape("text", { x: x(end - ago), y: box.bottom + 15, "text-anchor": anchor }, ago ? `${ago} s ago` : "now"));
  }
  const at = pointed === undefined ? samples.at(-1) : samples.find((s) => x(s.time) >= pointed * plot.clientWidth) ?? samples.at(-1);
  fill(plot, parts,
    shape("polygon", { class: "area", points: `${x(samples[0].time)},${box.bottom} ${through(value)} ${box.right},${box.bottom}` }),
    shape("polyline", { class: "curve", points: through(value) }),
    at[budget] && shape("polyline", { class: "limit", points: `${box.left},${y(samples[0][budget])} ${through(budget)}` }),
    pointed !== undefined && shape("path", { class: "cursor", d: `M${x(at.time)},${box.top}V${box.bottom}` }));
  reading.textContent = format(at[value]) + (at[budget] ? ` of ${format(at[budget])}` : "");
  reading.classList.toggle("over", at[budget] > 0 && at[value] > at[budget]);
}

function drawCharts() {
  const wanted = charts.filter((chart) => past.hasGPU || !chart.needsGPU);
  if ($("charts").children.length !== wanted.length) fill($("charts"), wanted.map((chart) => chart.figure));
  if (past.samples.length) wanted.forEach(drawChart);
}

for (const chart of charts) {
  chart.plot = shape("svg", { role: "img", "aria-label": chart.title });
  chart.reading = el("span", {});
  chart.figure = el("figure", {}, el("figcaption", {}, el("span", {}, chart.title), chart.reading), chart.plot);
  chart.plot.onpointermove = chart.plot.onpointerleave = (event) => {
    const { left, width } = chart.plot.getBoundingClientRect();
    pointed = event.type === "pointermove" ? (event.clientX - left) / width : undefined;
    drawCharts();
  };
}

$("span").onchange = drawCharts;
views.set("budgets", drawCharts);
