// The story graph: causes on the left, effects on the right.
const NODE = { width: 150, height: 42, column: 215, row: 54, letters: 21, columns: 5 };

function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function activate(element, action) {
  element.setAttribute("tabindex", 0);
  element.setAttribute("role", "button");
  element.addEventListener("click", action);
  element.addEventListener("keydown", (event) => event.key === "Enter" && action());
  return element;
}

// Each chain's column is its longest path from a cause. An edge that would close a cycle is not counted.
function columnsOf(edges) {
  const causes = new Map(edges.flatMap((edge) => [[edge.cause, []], [edge.effect, []]]));
  const follows = (chain, cause, seen = new Set()) =>
    chain === cause || (!seen.has(chain) && seen.add(chain) && causes.get(chain).some((c) => follows(c, cause, seen)));
  for (const edge of edges) if (!follows(edge.cause, edge.effect)) causes.get(edge.effect).push(edge.cause);
  const depths = new Map();
  const depth = (chain) => {
    if (!depths.has(chain)) depths.set(chain, Math.max(-1, ...causes.get(chain).map(depth)) + 1);
    return depths.get(chain);
  };
  const columns = [];
  for (const chain of causes.keys()) (columns[Math.min(depth(chain), NODE.columns - 1)] ??= []).push(chain);
  return columns;
}

// Rows are sorted towards the mean row of a chain's neighbours, which removes most crossings.
function placesOf(edges) {
  const columns = columnsOf(edges);
  const rows = Math.max(1, ...columns.map((column) => column.length));
  const places = new Map();
  const settle = (column, at) =>
    column.forEach((chain, row) =>
      places.set(chain, { x: at * NODE.column + 2, y: ((row + 0.5) * rows * NODE.row) / column.length }));
  columns.forEach(settle);
  const pull = (chain) => {
    const near = edges.flatMap((e) => (e.cause === chain ? [e.effect] : e.effect === chain ? [e.cause] : []));
    return near.reduce((sum, other) => sum + places.get(other).y, 0) / near.length;
  };
  for (let round = 0; round < 4; round++) {
    columns.forEach((column, at) => settle(column.sort((a, b) => pull(a) - pull(b)), at));
  }
  return { places, width: Math.max(3, columns.length) * NODE.column, height: rows * NODE.row };
}

function wrapped(label) {
  const lines = [""];
  for (const word of label.split(" ")) {
    if (lines.length < 2 && lines[0] && (lines[0] + word).length > NODE.letters) lines.push("");
    lines[lines.length - 1] += word + " ";
  }
  return lines.map((line) => (line.length > NODE.letters + 1 ? line.slice(0, NODE.letters - 1) + "…" : line.trim()));
}

function edgeShape(edge, from, to) {
  const [x1, x2] = [from.x + NODE.width, to.x + (to.x > from.x ? 0 : NODE.width)];
  const bend = to.x > from.x ? -45 : 45;
  const d = `M${x1},${from.y} C${x1 + 45},${from.y} ${x2 + bend},${to.y} ${x2},${to.y}`;
  const spurious = evidenceOf(edge).every(({ link }) => link.spurious);
  const group = shape("g", { class: `edge${spurious ? " spurious" : ""}${edge === state.edge ? " current" : ""}` },
    shape("title", {}, edgeName(edge)),
    shape("path", { d, class: "reach" }),
    shape("path", { d, class: "line", "stroke-width": 0.8 + 2.4 * edge.score ** 2, "marker-end": "url(#arrow)" }));
  return activate(group, () => update({ edge, details: () => edgeDetails(edge) }));
}

function nodeShape(chain, { x, y }) {
  const { label, central } = data.chains[chain];
  const lines = wrapped((central ? "★ " : "") + label);
  const group = shape("g", { class: `node${central ? " central" : ""}${chain === state.chain ? " current" : ""}` },
    shape("title", {}, label),
    shape("rect", { x, y: y - NODE.height / 2, width: NODE.width, height: NODE.height, rx: 7, fill: colour(chain) }),
    ...lines.map((line, at) => shape("text", { x: x + NODE.width / 2, y: y + (at - (lines.length - 1) / 2) * 16 }, line)));
  return activate(group, () => update({ chain, edge: null, details: () => chainDetails(chain) }));
}

function drawGraph(svg, edges) {
  const { places, width, height } = placesOf(edges);
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  svg.style.maxWidth = `${width * 1.1}px`;
  const arrow = { id: "arrow", viewBox: "0 0 10 10", refX: 10, refY: 5, markerWidth: 10, markerHeight: 10 };
  svg.replaceChildren(
    shape("marker", { ...arrow, markerUnits: "userSpaceOnUse", orient: "auto" },
      shape("path", { d: "M0,0L10,5L0,10z", fill: "#5b6776" })),
    ...edges.map((edge) => edgeShape(edge, places.get(edge.cause), places.get(edge.effect))).reverse(),
    ...[...places].map(([chain, place]) => nodeShape(chain, place)));
}
