// The story graph: causes on the left, effects on the right.
const NODE = { width: 156, height: 42, column: 220, row: 56, lane: 13, letters: 20, columns: 5 };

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

// An edge gets a lane of its own in each column that it crosses, so that it passes behind no event. Rows are
// sorted towards the mean height of their neighbours, which removes most crossings.
function layOut(edges) {
  const columns = columnsOf(edges).map((chains, column) => chains.map((chain) => ({ chain, column, near: [] })));
  const places = new Map(columns.flat().map((place) => [place.chain, place]));
  const routes = edges.map((edge) => {
    const route = [places.get(edge.cause)];
    const end = places.get(edge.effect);
    for (let column = route[0].column + 1; column < end.column; column++) {
      route.push({ column, near: [] });
      columns[column].push(route.at(-1));
    }
    route.push(end);
    route.forEach((place, at) => place.near.push(...[route[at - 1], route[at + 1]].filter(Boolean)));
    return route;
  });
  const size = (place) => (place.chain === undefined ? NODE.lane : NODE.row);
  const total = (values) => values.reduce((sum, value) => sum + value, 0);
  const height = Math.max(NODE.row, ...columns.map((column) => total(column.map(size))));
  const settle = (column) => {
    const stretch = height / total(column.map(size));
    let top = 0;
    for (const place of column) {
      Object.assign(place, { x: place.column * NODE.column + 2, y: top + (size(place) * stretch) / 2 });
      top += size(place) * stretch;
    }
  };
  const pull = (place) => total(place.near.map(({ y }) => y)) / place.near.length;
  columns.forEach(settle);
  for (let round = 0; round < 8; round++) {
    for (const column of columns) settle(column.sort((a, b) => pull(a) - pull(b)));
  }
  return { places, routes, width: Math.max(3, columns.length) * NODE.column, height };
}

function wrapped(label) {
  const lines = [""];
  for (const word of label.split(" ")) {
    if (lines.length < 2 && lines[0] && (lines[0] + word).length > NODE.letters) lines.push("");
    lines[lines.length - 1] += word + " ";
  }
  return lines.map((line) => (line.length > NODE.letters + 1 ? line.slice(0, NODE.letters - 1) + "…" : line.trim()));
}

function edgeShape(edge, route) {
  const steps = route.slice(1).map((to, at) => {
    const from = route[at];
    const [x, bend] = to.x > from.x ? [to.x, -36] : [to.x + NODE.width, 36];
    const lane = to.chain === undefined ? ` H${to.x + NODE.width}` : "";
    return `C${from.x + NODE.width + 36},${from.y} ${x + bend},${to.y} ${x},${to.y}${lane}`;
  });
  const d = `M${route[0].x + NODE.width},${route[0].y} ${steps.join(" ")}`;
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
  const { places, routes, width, height } = layOut(edges);
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  svg.style.maxWidth = `${width * 1.1}px`;
  const arrow = { id: "arrow", viewBox: "0 0 10 10", refX: 10, refY: 5, markerWidth: 10, markerHeight: 10 };
  svg.replaceChildren(
    shape("marker", { ...arrow, markerUnits: "userSpaceOnUse", orient: "auto" },
      shape("path", { d: "M0,0L10,5L0,10z", fill: "#5b6776" })),
    ...edges.map((edge, at) => edgeShape(edge, routes[at])).reverse(),
    ...[...places].map(([chain, place]) => nodeShape(chain, place)));
}
