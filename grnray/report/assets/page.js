// The state of the report, and the controls that change it.
"use strict";

const graph = byId("graph");
const NO_SELECTION = !DATA.cuts.selected.edges;
const FIRST_VIEW = {
  gene: firstGene(),
  focused: false, // whether the reader chose the gene
  around: false,
  stop: NO_SELECTION ? firstStop() : null, // in hundredths; null shows the selection
  page: 0,
  zoom: null,
};
const state = { ...FIRST_VIEW };

// Start with a gene that has something to show: selected regulators, and targets too.
function firstGene() {
  const some = (edges) => Math.min(edges.filter((edge) => EDGES.selected[edge]).length, 3);
  const interest = (gene) => 4 * some(edgesInto[gene]) + some(edgesOutOf[gene]);
  const candidates = [EDGES.target[overviewEdges[0]] ?? DATA.overview.genes[0], ...OVERVIEW.keys()];
  return candidates.reduce((best, gene) => (interest(gene) > interest(best) ? gene : best));
}

// With nothing selected, start where the slider lets a few edges through.
function firstStop() {
  return Math.max(DATA.cuts.edges.findLastIndex((edges) => edges >= 10), 1);
}

function describeCut(drawn) {
  const chosen = state.stop === null;
  const at = (cuts) => (chosen ? cuts.selected : { edges: cuts.edges[state.stop], false: cuts.false[state.stop] });
  const roughly = (wrong) => (wrong < 1 ? "less than one" : `about ${whole(wrong)}`);
  const { edges, false: wrong } = at(DATA.cuts);
  const fresh = DATA.newCuts && at(DATA.newCuts);
  const expected = fresh
    ? `${roughly(wrong - fresh.false)} of the ${whole(edges - fresh.edges)} known and ${roughly(fresh.false)} of the ${whole(fresh.edges)} new`
    : roughly(wrong);
  return [
    count(edges, chosen ? "selected edge" : "edge"),
    DATA.calibrated && edges ? `, ${expected} expected to be false` : "",
    drawn < edges ? `; ${whole(drawn)} drawn here.` : ".",
  ].join("");
}

const stopText = (stop) => (stop / 100).toFixed(2);
const stopOf = (edge) => Math.floor((100 * EDGES.confidence[edge]) / CERTAIN);
const passes = (edge) => (state.stop === null ? EDGES.selected[edge] : stopOf(edge) >= state.stop);

// If the chosen gene has no edge in the picture, say why, and offer the way to one.
function showHint(scene) {
  const { gene } = state;
  const own = [...edgesInto[gene], ...edgesOutOf[gene]];
  byId("hint").hidden = !(state.focused || state.around) || own.some((edge) => scene.edges.includes(edge));
  if (byId("hint").hidden) return;
  const best = own.reduce((one, other) => Math.min(one, other), Infinity);
  const offer = (text, changes) => {
    const onclick = () => (change(changes), byId("slider").focus());
    return element("button", { className: "link", onclick }, text);
  };
  const name = fullName(gene);
  if (own.some(passes)) {
    byId("hint").replaceChildren(`The edges of ${name} are not in the overview. `, offer("Draw them", { around: true, zoom: null }));
  } else if (own.length && stopOf(best)) {
    const cut = state.stop === null ? "is selected" : `reaches ${stopText(state.stop)}`;
    byId("hint").replaceChildren(
      `No edge of ${name} ${cut}. Its best has a confidence of ${confidenceText(EDGES.confidence[best])}. `,
      offer(`Lower the slider to ${stopText(stopOf(best))}`, { stop: stopOf(best), around: true, zoom: null }),
    );
  } else byId("hint").replaceChildren(`No edge of ${name} on this page reaches 0.01. Try another gene.`);
}

function showNetwork() {
  const reach = isNarrow(graph.clientWidth) ? 0.22 : 0.4;
  const scene = state.around ? sceneAround(state.gene, passes, reach) : overviewScene(passes);
  const stop = state.stop ?? DATA.cuts.selected.stop;
  byId("slider").value = stop;
  const byRule = state.stop === null && !DATA.calibrated; // the papers select by no threshold
  byId("threshold").textContent = byRule ? "" : `≥ ${stopText(stop)}`;
  byId("shown").textContent = describeCut(scene.edges.length);
  byId("show-selected").ariaPressed = state.stop === null;
  byId("show-overview").ariaPressed = !state.around;
  byId("show-around").ariaPressed = state.around;
  showHint(scene);
  const subject = state.around ? `Network around ${fullName(state.gene)}` : "Network";
  const cut = [state.stop === null && "selected edges", !byRule && `confidence ≥ ${stopText(stop)}`];
  const about = { title: `${subject}: ${cut.filter(Boolean).join(", ")}`, note: byId("shown").textContent };
  const view = { chosen: state.gene, focus: state.focused && byId("hint").hidden ? state.gene : null, zoom: state.zoom };
  return drawGraph(graph, scene, view, about);
}

function change(changes) {
  Object.assign(state, changes);
  showNetwork();
}

function showChosen() {
  showGene(state.gene, openGene);
  showCourses(state.gene, state.page);
  markFront(state.gene);
}

function choose(gene) {
  const around = state.around || !OVERVIEW.has(gene);
  const within = (way) => state.zoom[way][0] < OVERVIEW.get(gene)[way] && OVERVIEW.get(gene)[way] < state.zoom[way][1];
  const inView = !around && state.zoom && within("x") && within("y");
  byId("search-message").textContent = "";
  change({ gene, focused: true, around, zoom: inView ? state.zoom : null });
  showChosen();
}

// Choose a gene from a list. The focus moves to its panel, since the list may be gone or far away.
function openGene(gene) {
  choose(gene);
  byId("gene-name").focus();
}

function search(text, submitted) {
  const found = text ? matches(text) : [];
  const [best] = found;
  const option = ({ name, symbol, cause }) =>
    element("option", { value: name, label: [symbol, cause && "set aside"].filter(Boolean).join(", ") });
  byId("matches").replaceChildren(...found.slice(0, 12).map(option));
  const taken = best && (best.exact || (submitted && (!best.cause || found.length === 1)));
  if (taken && best.cause) {
    showSetAside(best);
    change({ focused: false, around: false });
  } else if (taken) choose(best.gene);
  byId("search-message").textContent = text ? describeMatches(text, found, taken) : "";
}

function describeMatches(text, found, taken) {
  if (!found.length) return `No gene matches ${text}.`;
  const [best, aside] = [found[0], found.filter((one) => one.cause)];
  const name = bothNames(best.name, best.symbol);
  if (best.cause && (taken || found.length === 1)) return `${name} was set aside before inference (${best.cause}).`;
  if (best.cause) {
    const causes = [...new Set(aside.map((one) => one.cause))].join("; ");
    return `All ${whole(found.length)} genes that match ${text} were set aside before inference (${causes}).`;
  }
  const equal = found.filter((one) => one.exact);
  if (equal.length > 1) return `${whole(equal.length)} genes are called ${text}. This is ${name}.`;
  if (!taken || best.exact) return "";
  const others = aside.length ? `, ${whole(aside.length)} of them set aside` : "";
  return `No gene is called ${text}. This is ${name}, the first of ${whole(found.length)} that match${others}.`;
}

function turnPage(by) {
  state.page += by;
  showCourses(state.gene, state.page);
  const [pressed, other] = (by > 0 ? ["later", "earlier"] : ["earlier", "later"]).map(byId);
  if (pressed.disabled) other.focus();
}

function startAgain() {
  byId("search").value = byId("search-message").textContent = "";
  change(FIRST_VIEW);
  showChosen();
}

function onZoom(event) {
  const { xaxis, yaxis } = graph.layout;
  if (event.autosize) showNetwork();
  else if (Object.keys(event).some((key) => key.endsWith("range[0]"))) {
    change({ zoom: { x: xaxis.range, y: yaxis.range } });
  } else change({ zoom: null });
}

const markFront = showSearches(byId("searches"));
byId("slider").oninput = ({ target }) => change({ stop: target.valueAsNumber });
byId("show-selected").hidden = NO_SELECTION;
byId("show-selected").onclick = () => change({ stop: null });
byId("show-overview").onclick = () => change({ around: false, focused: false, zoom: null });
byId("show-around").onclick = () => change({ around: true, zoom: null });
byId("reset").onclick = startAgain;
byId("search").oninput = ({ target }) => search(target.value.trim(), false);
byId("search").onkeydown = ({ key, target }) => {
  if (key === "Enter") search(target.value.trim(), true);
};
byId("earlier").onclick = () => turnPage(-1);
byId("later").onclick = () => turnPage(1);
for (const button of document.querySelectorAll("[data-gene]")) {
  button.onclick = () => openGene(Number(button.dataset.gene));
}
document.querySelectorAll("#hubs, #candidates").forEach(oneTabStop);
for (const button of document.querySelectorAll("[data-save]")) {
  button.onclick = () => save(byId(button.dataset.save), button.dataset.format);
}
onResize(() => byId("gene-details").hidden || showCourses(state.gene, state.page));
showChosen();
if (DATA.curves) showScores(byId("curves"), DATA.curves);
Promise.all([showNetwork(), DATA.drivers && showDrivers(DATA.drivers, openGene)]).then(() => {
  graph.on("plotly_click", ({ points }) => choose(points[0].customdata));
  graph.on("plotly_relayout", onZoom);
  document.body.dataset.ready = "true";
});
