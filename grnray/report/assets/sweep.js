// A chart per data set, with a row per setup: its seeds, their mean and their spread.
"use strict";

const METHOD_COLORS = { hscvfnt: PALETTE[0], fcm: PALETTE[1], ensemble: PALETTE[2] };
const SECTION = /^\w+\.(?=\w+=)/;

// Long names of setups, without the words that all have, and without a section that all settings have.
function briefly(setups) {
  if (setups.length < 2 || setups.every((setup) => setup.length <= 40)) return setups;
  const split = setups.map((setup) => setup.split(" "));
  const own = split.map((words) => words.filter((word) => !split.every((other) => other.includes(word))));
  const sections = new Set(own.flat().filter((word) => word.includes("=")).map((word) => word.match(SECTION)?.[0]));
  const brief = own.map((words) => words.map((word) => (sections.size > 1 ? word : word.replace(SECTION, ""))).join(" "));
  return brief.every(Boolean) && new Set(brief).size === setups.length ? brief : setups;
}

function drawPanel(chart, { name, rows }, metric) {
  const labels = briefly(rows.map((row) => row.setup)).map((setup) => wrapped(setup, Math.min(chart.clientWidth / 12, 60)));
  const lines = Math.max(...labels.map((label) => label.length));
  const height = 70 + rows.length * Math.max(32, 16 * lines + 10);
  chart.style.height = `${height}px`;
  const scale = DATA.shares[metric] ? { range: [-0.03, 1.03], dtick: 0.25 } : { rangemode: "tozero", nticks: 6 };
  const colorOf = (row) => METHOD_COLORS[row.method] ?? QUIET;
  const seeds = rows.flatMap((row, n) => row.seeds.map((seed, s) => ({ row, n, seed, s })));
  const dots = {
    x: seeds.map(({ row, s }) => row.values[metric][s]),
    y: seeds.map(({ n }) => n + 0.27),
    mode: "markers",
    marker: { color: seeds.map(({ row }) => colorOf(row)), size: 5, opacity: 0.5 },
    hovertext: seeds.map(({ seed }) => `seed ${seed}`),
    hoverinfo: "x+text",
  };
  const means = {
    x: rows.map((row) => row.mean[metric]),
    y: [...rows.keys()],
    error_x: { array: rows.map((row) => row.deviation[metric] ?? 0), color: INK, thickness: 1.2, width: 3 },
    mode: "markers",
    marker: { color: rows.map(colorOf), size: 10 },
    hovertext: rows.map((row) => plain(row.setup)),
    hoverinfo: "x+text",
  };
  const note = "Small dots are seeds, and bars reach one standard deviation from their mean.";
  return draw(chart, [dots, means], {
    height,
    xaxis: axis(plain(DATA.metrics[metric]), { showgrid: true, side: rows.length > 12 ? "top" : "bottom", ...scale }),
    yaxis: axis("", {
      range: [rows.length - 0.4, -0.5],
      tickvals: [...rows.keys()],
      ticktext: labels.map((label) => label.join("<br>")),
      fixedrange: true,
    }),
  }, { title: `${DATA.metrics[metric]} on ${name}`, note });
}

function drawCost(chart, { name, setups, mean, cpu_seconds: seconds }) {
  const logs = seconds.map(Math.log10);
  const middle = (Math.min(...logs) + Math.max(...logs)) / 2;
  const points = {
    x: seconds,
    y: mean,
    mode: setups.length > 12 ? "markers" : "markers+text",
    text: briefly(setups).map((setup) => plain(setup, 30)),
    textposition: logs.map((log) => (log > middle ? "middle left" : "middle right")),
    cliponaxis: false,
    marker: { color: PALETTE[2], size: 10 },
    hovertext: setups.map((setup) => plain(setup)),
    hoverinfo: "x+y+text",
  };
  return draw(chart, [points], {
    xaxis: axis("CPU seconds of a run", { type: "log", dtick: 1, range: [Math.floor(Math.min(...logs) - 0.1), Math.ceil(Math.max(...logs) + 0.1)] }),
    yaxis: axis(plain(DATA.metrics[0]), DATA.shares[0] ? { range: [-0.03, 1.08] } : { rangemode: "tozero" }),
  }, { title: `${DATA.metrics[0]} against CPU time on ${name}` });
}

byId("costs").parentElement.hidden = !DATA.costs.length;
const costCharts = DATA.costs.map((group) => addChart(byId("costs"), group.name, ""));
const panelCharts = DATA.panels.map((panel) => addChart(byId("panels"), panel.name, ""));
const longest = Math.max(0, ...DATA.panels.flatMap(({ rows }) => rows.map((row) => row.setup.length)));
byId("panels").classList.toggle("roomy", longest > 40);

function showMetric() {
  const metric = byId("metric").selectedIndex;
  const costs = DATA.costs.map((group, n) => drawCost(costCharts[n], group));
  return Promise.all([...costs, ...DATA.panels.map((panel, n) => drawPanel(panelCharts[n], panel, metric))]);
}

byId("metric").onchange = showMetric;
onResize(showMetric);
showMetric().then(() => {
  document.body.dataset.ready = "true";
});
