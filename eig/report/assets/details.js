// The side panel: the evidence for a link, or an event's links and mentions.

// Strings become text nodes here, so no document's text is ever read as markup.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of children) element.append(child);
  return element;
}

const quiet = (text) => make("div", { className: "quiet" }, text);
const words = (doc, [start, end]) => doc.letters.slice(start, end).join("");
const eventWords = (doc, id) => words(doc, doc.eventById.get(id).span);
const edgeName = (edge) => `${data.chains[edge.cause].label} → ${data.chains[edge.effect].label}`;
const plural = (count, noun, many = `${noun}s`) => `${count} ${count === 1 ? noun : many}`;

function colour(chain) {
  return data.chains[chain].mentions > 1 ? `hsl(${(chain * 137.5) % 360} 75% 85%)` : "#e8ebef";
}

// A stretch of text with its events marked. Where two overlap, the later keeps what is left of it.
function marked(doc, [start, end], events) {
  const parts = [];
  for (const event of events.toSorted((a, b) => a.span[0] - b.span[0])) {
    const from = Math.max(start, event.span[0]);
    if (from >= end || event.span[1] <= from) continue;
    const mark = make("mark", { className: event.chain === state.chain ? "current" : "" }, words(doc, [from, event.span[1]]));
    mark.style.background = colour(event.chain);
    mark.onclick = () => update({ chain: event.chain, edge: null, details: () => chainDetails(event.chain) });
    parts.push(words(doc, [start, from]), mark);
    start = event.span[1];
  }
  return [...parts, words(doc, [start, end])];
}

function quotes(doc, events) {
  const sentences = [...new Map(events.map((event) => [event.sentence[0], event.sentence])).values()];
  return sentences.sort((a, b) => a[0] - b[0]).map((span) => make("blockquote", {}, ...marked(doc, span, events)));
}

function weighed(text, weight) {
  const row = make("div", { className: "weight" }, `${weight.toFixed(2)} ${text}`);
  row.style.background = `linear-gradient(90deg, #c9dbf7 ${100 * weight}%, #fff 0)`;
  return row;
}

function linkDetails(doc, link) {
  const score = link.score === undefined ? "given" : link.score.toFixed(2);
  const parts = [
    make("h4", {}, `${doc.id} · ${score}${link.spurious ? " · spurious" : ""}`),
    ...quotes(doc, [link.source, link.target].map((id) => doc.eventById.get(id))),
  ];
  if (!link.attended) return parts;
  const attention = make("details", { className: "attention", open: true }, make("summary", {}, "What this pair attended to"));
  for (const [heading, near] of Map.groupBy(link.attended, (each) => `Layer ${each.layer}, ${each.edge_type} edges`)) {
    attention.append(quiet(heading), ...near.map((each) => weighed(each.events.map((id) => eventWords(doc, id)).join(" + "), each.weight)));
  }
  return [...parts, attention];
}

function edgeDetails(edge) {
  return [
    make("h2", {}, edgeName(edge)),
    quiet(`Score ${edge.score.toFixed(2)}, from ${plural(edge.support, "distinct article")}`),
    ...evidenceOf(edge).flatMap(({ doc, link }) => linkDetails(doc, link)),
  ];
}

function matchDetails(match) {
  const summary = `Inferences, beside “${match.other.words}” in ${match.document}`;
  const block = make("details", { className: "inferences" }, make("summary", {}, summary),
    quiet(`The scorer that reads inferences gives this pair ${match.score.toFixed(2)}.`));
  for (const mention of [match.own, match.other]) {
    for (const side of ["before", "after"]) {
      block.append(quiet(`${side} “${mention.words}”`), ...mention[side].map(([text, weight]) => weighed(text, weight)));
    }
  }
  return block;
}

function chainDetails(chain) {
  const parts = [make("h2", {}, data.chains[chain].label)];
  for (const [heading, own, other] of [["What led to it", "effect", "cause"], ["What followed", "cause", "effect"]]) {
    const edges = data.edges.filter((edge) => edge[own] === chain && evidenceOf(edge).length);
    if (edges.length) parts.push(make("h3", {}, heading));
    for (const edge of edges) {
      const onclick = () => update({ edge, details: () => edgeDetails(edge) });
      parts.push(make("button", { className: "row", onclick }, `${edge.score.toFixed(2)} ${data.chains[edge[other]].label}`));
    }
  }
  parts.push(make("h3", {}, plural(data.chains[chain].mentions, "mention")));
  for (const doc of data.documents) {
    for (const event of doc.events.filter((each) => each.chain === chain)) {
      parts.push(quiet(doc.id), ...quotes(doc, [event]), ...(event.match ? [matchDetails(event.match)] : []));
    }
  }
  return parts;
}
