// The drawing of the network: an overview laid out in Python, or one gene and its neighbours.
"use strict";

const EDGES = DATA.edges;
const SIGNS = new Map([
  [1, { verb: "activates", glyph: "→", color: "#1f6fb2", dash: "solid", head: "triangle-up" }],
  [-1, { verb: "represses", glyph: "⊣", color: "#cf4a1c", dash: "5px,2px", head: "line-ew" }],
  [0, { verb: "unknown", glyph: "–", color: "#7b8794", dash: "1px,2px", head: "circle" }],
]);
const MOST_DRAWN = 800;
const MOST_AROUND = 24;
const FEW_GENES = 30; // so few are drawn larger
const LONGEST_LABEL = 24;
const FADED = 0.2;
const FILLS = { regulator: "#3d4b5c", target: "white", alone: "#ccd4dc", chosen: "#ffc83d" };
const CERTAIN = 10_000; // a confidence of 1
const WEIGHTS = [
  { least: 0.9, width: 1.9, name: "confidence ≥ 0.9" },
  { least: 0.5, width: 1.2, name: "confidence 0.5–0.9" },
  { least: 0, width: 0.6, name: "confidence under 0.5" },
];

// The edges of each gene, best first, as positions in EDGES.
const edgesInto = DATA.genes.map(() => []);
const edgesOutOf = DATA.genes.map(() => []);
EDGES.target.forEach((target, edge) => {
  edgesInto[target].push(edge);
  edgesOutOf[EDGES.regulator[edge]].push(edge);
});

const OVERVIEW = new Map(
  DATA.overview.genes.map((gene, n) => {
    const { x, y, right, up } = DATA.overview;
    return [gene, { x: x[n], y: y[n], right: right[n], up: up[n] }];
  }),
);
const overviewEdges = [...EDGES.target.keys()].filter(
  (edge) => OVERVIEW.has(EDGES.regulator[edge]) && OVERVIEW.has(EDGES.target[edge]),
);

const weightOf = (edge) => WEIGHTS.find(({ least }) => EDGES.confidence[edge] >= least * CERTAIN);
const lagText = (edge) => timeText(EDGES.lags[EDGES.lag[edge]]);

// Three significant digits, and never so many nines that an edge would seem certain.
function confidenceText(confidence) {
  if (confidence >= 1000) return (Math.min(Math.round(confidence / 10), 999) / 1000).toFixed(3);
  return confidence >= 100 ? (confidence / CERTAIN).toFixed(4) : "< 0.01";
}

// A scene is the places of some genes, and those of their edges that `passes` lets through.
function overviewScene(passes) {
  return { places: OVERVIEW, edges: overviewEdges.filter(passes).slice(0, MOST_DRAWN) };
}

// `reach` is how far to either side the neighbours stand.
function sceneAround(gene, passes, reach) {
  const into = edgesInto[gene].filter(passes).slice(0, MOST_AROUND);
  const outOf = edgesOutOf[gene].filter(passes).slice(0, MOST_AROUND);
  const places = new Map([[gene, { x: 0.5, y: 0.5, right: 0, up: 1 }]]);
  const fan = (genes, side) =>
    genes
      .filter((other) => !places.has(other))
      .forEach((other, n, all) => {
        const height = ((all.length - 1) / 2 - n) / Math.max(all.length - 1, 7);
        const x = 0.5 + side * reach * Math.sqrt(1 - 2.6 * height ** 2);
        places.set(other, { x, y: 0.5 + height, right: side, up: 0 });
      });
  fan(into.map((edge) => EDGES.regulator[edge]), -1);
  fan(outOf.map((edge) => EDGES.target[edge]), 1);
  return { places, edges: [...into, ...outOf], centre: gene };
}

function nodesOf({ places, edges }, chosen) {
  const nodes = new Map([...places].map(([gene, at]) => [gene, { gene, ...at, in: 0, out: 0 }]));
  for (const edge of edges) {
    nodes.get(EDGES.regulator[edge]).out += 1;
    nodes.get(EDGES.target[edge]).in += 1;
  }
  for (const node of nodes.values()) {
    node.role = node.gene === chosen ? "chosen" : node.out ? "regulator" : node.in ? "target" : "alone";
    const least = nodes.size > FEW_GENES ? 4.5 : 8;
    node.radius = node.role === "alone" ? 2.5 : Math.min(least + 2 * Math.sqrt(node.out), 15);
  }
  return nodes;
}

// Lines of one style share a trace, and so do their heads.
function edgeTraces(edges, nodes, focus, frame) {
  const pairs = new Set(edges.map((edge) => `${EDGES.regulator[edge]} ${EDGES.target[edge]}`));
  const [groups, all] = [new Map(), [...nodes.values()]];
  for (const edge of edges) {
    const [from, to, sign] = [EDGES.regulator[edge], EDGES.target[edge], EDGES.sign[edge]];
    const { width } = weightOf(edge);
    const opacity = focus === null || focus === from || focus === to ? 0.9 : FADED;
    const key = `${sign} ${width} ${opacity}`;
    if (!groups.has(key)) groups.set(key, { ...SIGNS.get(sign), width, opacity, routes: [] });
    const path = route(nodes.get(from), nodes.get(to), pairs.has(`${to} ${from}`), all, frame);
    groups.get(key).routes.push({ ...path, edge });
  }
  return [...groups.values()].flatMap(({ routes, color, dash, head, width, opacity }) => {
    const at = (part) => frame.coordinates(routes.map((one) => one[part]));
    const lines = frame.coordinates(routes.flatMap((one) => [...one.points, null]));
    const marker = { ...headMarker(head, color), angle: routes.map((one) => one.angle) };
    return [
      { ...lines, name: "edges", mode: "lines", line: { color, dash, width }, opacity, hoverinfo: "skip" },
      { ...at("tip"), mode: "markers", marker, opacity, hoverinfo: "skip" },
      {
        ...at("centre"),
        mode: "markers",
        marker: { color: "rgba(0,0,0,0)", size: 4 },
        hoverinfo: "text",
        hovertext: routes.map((one) => describeEdge(one.edge)),
        customdata: routes.map((one) => EDGES.target[one.edge]),
      },
    ];
  });
}

function headMarker(symbol, color) {
  return { symbol, color, size: 8, line: { color, width: symbol === "line-ew" ? 2.2 : 0 } };
}

function describeEdge(edge) {
  const [from, to] = [EDGES.regulator, EDGES.target].map((end) => plain(fullName(end[edge]), 60));
  const verb = EDGES.sign[edge] ? SIGNS.get(EDGES.sign[edge]).verb : "regulates";
  const confidence = plain(confidenceText(EDGES.confidence[edge]));
  return `${from} ${verb} ${to}<br>confidence ${confidence}, lag ${plain(lagText(edge))}`;
}

function nodeTrace(nodes, frame) {
  return {
    name: "genes",
    ...frame.coordinates(nodes),
    customdata: nodes.map((node) => node.gene),
    mode: "markers",
    hoverinfo: "text",
    hovertext: nodes.map((node) => plain(fullName(node.gene), 80)),
    marker: {
      size: nodes.map((node) => 2 * node.radius),
      color: nodes.map((node) => FILLS[node.role]),
      opacity: 1,
      line: { color: FILLS.regulator, width: nodes.map((node) => (node.role === "alone" ? 0 : 1.2)) },
    },
  };
}

// Labels have a trace of their own, without an empty text: Plotly removes the element of one, and
// does not always bring it back.
function labelTrace(nodes, frame) {
  const [few, narrow] = [nodes.length <= FEW_GENES, isNarrow(frame.width)];
  const inView = ({ x, y }) => x >= 0 && x <= frame.width && y >= 0 && y <= frame.height;
  const rank = (node) => (node.role === "chosen" ? Infinity : node.out);
  const named = nodes
    .filter((node) => (few || node.role !== "alone") && inView(node))
    .map((node) => ({ ...node, text: shortened(symbolOf(node.gene), LONGEST_LABEL) }))
    .sort((a, b) => rank(b) - rank(a));
  const size = few && !narrow ? 13 : 10.5;
  const labels = placeLabels(named, size, frame, narrow && !few);
  return {
    name: "labels",
    ...frame.coordinates(labels.map(({ node }) => node)),
    mode: "markers+text",
    marker: { size: labels.map(({ node }) => 2 * node.radius), opacity: 0 },
    text: labels.map(({ node }) => plain(node.text)),
    textposition: labels.map(({ position }) => position),
    textfont: {
      size,
      weight: labels.map(({ node }) => (rank(node) > 2 ? 700 : 400)),
      shadow: "1px 1px 0 white, -1px -1px 0 white, 1px -1px 0 white, -1px 1px 0 white",
    },
    hoverinfo: "skip",
  };
}

// An entry for each kind of mark that is drawn. It is part of the chart, so a saved picture has it.
function legendTraces(edges, nodes, focus) {
  const signs = [...SIGNS].filter(([sign]) => edges.some((edge) => EDGES.sign[edge] === sign));
  const weights = WEIGHTS.filter((weight) => edges.some((edge) => weightOf(edge) === weight));
  const faded = focus !== null && edges.some((edge) => EDGES.regulator[edge] !== focus && EDGES.target[edge] !== focus);
  const roles = { regulator: "regulator", target: "target only", alone: "no edge drawn", chosen: "chosen gene" };
  const dot = (role) => ({
    size: role === "alone" ? 5 : 10,
    color: FILLS[role],
    line: { color: FILLS.regulator, width: role === "alone" ? 0 : 1.2 },
  });
  return [
    ...signs.map(([sign, { verb, color, dash, head }]) => ({
      name: sign ? verb : "sign unknown",
      mode: "lines+markers",
      line: { color, dash, width: 1.7 },
      marker: { ...headMarker(head, color), angle: 90 },
    })),
    ...weights.map(({ name, width }) => ({ name, mode: "lines", line: { color: INK, width } })),
    ...(faded ? [{ name: "other genes' edges", mode: "lines", line: { color: INK }, opacity: FADED }] : []),
    ...Object.keys(roles)
      .filter((role) => nodes.some((node) => node.role === role))
      .map((role) => ({ name: roles[role], mode: "markers", marker: dot(role) })),
  ].map((trace) => ({ ...trace, x: [null], y: [null], showlegend: true }));
}

// `zoom` holds the ranges of x and y, or is null. Edges that don't touch `focus` fade.
function graphFigure(scene, { chosen, focus, zoom }, width, fullHeight) {
  const [across, up] = scene.places.size > FEW_GENES ? [0.07, 0.06] : [0.14, 0.11]; // for labels
  const { x, y } = zoom ?? { x: [-across, 1 + across], y: [-up, 1 + up] };
  const nodes = nodesOf(scene, chosen);
  const all = [...nodes.values()];
  const keys = legendTraces(scene.edges, all, focus);
  const [legend, below] = legendBelow(keys.map((key) => key.name), width);
  const height = fullHeight - below;
  const [perX, perY] = [width / (x[1] - x[0]), height / (y[1] - y[0])];
  for (const node of all) [node.x, node.y] = [(node.x - x[0]) * perX, (node.y - y[0]) * perY];
  const coordinates = (points) => ({
    x: points.map((point) => point && x[0] + point.x / perX),
    y: points.map((point) => point && y[0] + point.y / perY),
  });
  const frame = { width, height, coordinates };
  const marks = [...edgeTraces(scene.edges, nodes, focus, frame), nodeTrace(all, frame), labelTrace(all, frame)];
  return {
    traces: [...marks.map((trace) => ({ ...trace, showlegend: false })), ...keys],
    layout: {
      margin: { l: 0, r: 0, t: 0, b: below, autoexpand: false },
      xaxis: { visible: false, range: [...x] },
      yaxis: { visible: false, range: [...y] },
      showlegend: true,
      legend,
    },
  };
}

// A saved picture fades nothing, and marks a gene only if it is about that gene.
function drawGraph(chart, scene, view, about) {
  const { traces, layout } = graphFigure(scene, view, chart.clientWidth, chart.clientHeight);
  const kept = { ...view, focus: null, chosen: scene.centre ?? null };
  return draw(chart, traces, layout, { ...about, forFile: (...size) => graphFigure(scene, kept, ...size) });
}
