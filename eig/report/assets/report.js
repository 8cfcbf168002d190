// The page's state, the index of stories, and the articles.
const EDGES_AT_ONCE = 20;
const OPEN_ARTICLES = 6;
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const help = () => [quiet("Click an arrow for its evidence, or an event for its causes, effects and mentions.")];
const fresh = { chain: null, edge: null, limit: EDGES_AT_ONCE, details: help };
const state = { story: 0, threshold: data.threshold, query: "", toggled: new Map(), ...fresh };

for (const doc of data.documents) {
  doc.letters = Array.from(doc.text); // offsets count code points
  doc.searchable = `${doc.id} ${doc.title} ${doc.text}`.toLowerCase();
  doc.eventById = new Map(doc.events.map((event) => [event.id, event]));
  doc.linkByEnds = new Map(doc.links.map((link) => [JSON.stringify([link.source, link.target]), link]));
}
data.edges.sort((a, b) => b.score - a.score);

const passes = (link) => (link.score ?? 1) >= state.threshold;
const matching = (story) => story.map((at) => data.documents[at]).filter((doc) => doc.searchable.includes(state.query));

function evidenceOf(edge) {
  return edge.evidence
    .map(([at, ...ends]) => ({ at, doc: data.documents[at], link: data.documents[at].linkByEnds.get(JSON.stringify(ends)) }))
    .filter(({ link }) => passes(link));
}

function drawIndex() {
  const rows = data.stories.flatMap((story, at) => {
    const found = matching(story).length;
    const count = (found < story.length ? `${found} of ` : "") + plural(story.length, "article");
    const properties = { className: at === state.story ? "row current" : "row", onclick: () => update({ story: at, ...fresh }) };
    return found ? [make("button", properties, data.documents[story[0]].title, make("span", { className: "quiet" }, count))] : [];
  });
  byId("stories").replaceChildren(...rows);
  byId("count").textContent = plural(rows.length, "story", "stories");
}

function drawStory(story) {
  const edges = data.edges.filter((edge) =>
    (state.chain === null || edge.cause === state.chain || edge.effect === state.chain) &&
    evidenceOf(edge).some(({ at }) => story.includes(at)));
  const shown = edges.slice(0, state.limit);
  drawGraph(byId("graph"), shown);
  byId("title").textContent = data.documents[story[0]]?.title ?? "No documents";
  byId("summary").textContent = (shown.length < edges.length ? `the surest ${shown.length} of ` : "") + plural(edges.length, "link");
  byId("more").hidden = shown.length === edges.length;
  byId("unfocus").hidden = state.chain === null;
}

function linkButtons(doc) {
  const links = doc.links.filter(passes);
  const button = (kind, text, details) =>
    make("button", { className: `link ${kind}`, onclick: () => update({ edge: null, details: () => [make("h2", {}, text), ...details()] }) },
      kind ? `${kind}: ${text}` : text);
  const found = new Set(links.map((link) => link.gold));
  return [
    ...links.map((link) =>
      button(link.spurious ? "spurious" : "", `${eventWords(doc, link.source)} → ${eventWords(doc, link.target)}`, () => linkDetails(doc, link))),
    ...doc.gold.filter((_, at) => !found.has(at)).map(([first, second]) =>
      button("missed", `${words(doc, first)} – ${words(doc, second)}`, () =>
        [make("blockquote", {}, words(doc, [first[0], Math.max(first[1], second[1])]))])),
  ];
}

// An article's text is built only while it is open, which keeps a long story quick.
function article(doc, at) {
  const open = state.toggled.get(doc) ?? at < OPEN_ARTICLES;
  const onclick = (event) => {
    event.preventDefault();
    state.toggled.set(doc, !open);
    update({});
  };
  const body = open ? [make("p", { className: "text" }, ...marked(doc, [0, doc.letters.length], doc.events)), ...linkButtons(doc)] : [];
  return make("article", {}, make("details", { open }, make("summary", { onclick }, make("b", {}, doc.id), ` · ${doc.title}`), ...body));
}

function update(change) {
  Object.assign(state, change);
  const story = data.stories[state.story] ?? [];
  drawIndex();
  drawStory(story);
  byId("documents").replaceChildren(...matching(story).map(article));
  byId("details").replaceChildren(...state.details());
  byId("threshold-value").textContent = state.threshold.toFixed(2);
}

const lowest = data.documents.flatMap((doc) => doc.links).reduce((low, link) => Math.min(low, link.score ?? 1), 1);
byId("threshold").min = Math.floor(100 * Math.min(lowest, state.threshold || 1, 0.99)) / 100;
state.threshold = Math.max(state.threshold, Number(byId("threshold").min));
byId("threshold").value = state.threshold;
byId("threshold").oninput = (event) => update({ threshold: Number(event.target.value) });
byId("more").onclick = () => update({ limit: state.limit + EDGES_AT_ONCE });
byId("unfocus").onclick = () => update(fresh);
byId("search").oninput = (event) => {
  state.query = event.target.value.trim().toLowerCase();
  const stays = matching(data.stories[state.story] ?? []).length;
  update(stays ? {} : { story: Math.max(0, data.stories.findIndex((story) => matching(story).length)), ...fresh });
};
update({});
