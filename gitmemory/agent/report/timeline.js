// The interactive parts of the report: each belief's history, the list of recent changes, and the search.
//
// A belief is a memory entry, followed through all its rewrites under one id. An event is one change to a belief.
// Text from the memory is untrusted, so it must reach the page only as text nodes, never as HTML.

const ROWS_PER_PAGE = 50;
const INITIAL_SEARCH_ROWS = 10;
const INITIAL_CHANGE_ROWS = 5; // for each kind of change but removals, which are all shown
const MAX_UNCHANGED_CHARACTERS = 160; // in a summary, a longer unchanged passage is abbreviated
const CONTEXT_CHARACTERS = 50; // how much stays at each end of an abbreviated passage

const BELIEF_ID = /\b([a-z0-9]{8})$/; // at the end of "merged into kr6l3mwh"
const MARKUP = /`|\*\*/g; // Markdown's marks, which the page does not show

const byId = (id) => document.getElementById(id);

// ---- The data, as timeline.py packed it ----

const data = JSON.parse(byId("data").textContent);
const lookUpTexts = (indexes) => indexes.map((index) => data.texts[index]);

function unpackEvent([id, kind, commitIndex, ...textIndexes]) {
  const [text, path, previousPath, evidence, reason] = lookUpTexts(textIndexes);
  const [hash, date, author, subject] = data.commits[commitIndex];
  return { id, kind, hash, date, author, subject, text, path, previousPath, evidence, reason };
}

function unpackChange(kind, [id, ...textIndexes]) {
  const [path, text, move] = lookUpTexts(textIndexes);
  const ownSteps = unpackLife(id).steps.filter((step) => step.event.id === id);
  const reason = kind === "removed" ? ownSteps.at(-1)?.event.reason : "";
  return { id, kind, path, text, move: move.replace(MARKUP, ""), reason };
}

function unpackOrigin([id, ...textIndexes]) {
  const [text, details] = lookUpTexts(textIndexes);
  return { id, text, details };
}

function unpackLinked([id, parent, ...textIndexes]) {
  const [text, state, link, path] = lookUpTexts(textIndexes);
  return { id, parent, text, state, link, path };
}

function unpackLinks([causes, consequences, unfollowed]) {
  const unpackTree = ([rows, hasMore]) => ({ entries: rows.map(unpackLinked), hasMore });
  return { causes: unpackTree(causes), consequences: unpackTree(consequences), unfollowed };
}

// `links` is null if it has none, `origins` is undefined if none were searched for, and `restore` is null unless the
// belief was removed.
function unpackLife(id) {
  const [stateIndex, factIndexes, steps, origins, restore, links] = data.lives[id];
  return {
    state: data.texts[stateIndex],
    facts: lookUpTexts(factIndexes),
    steps: steps.map(([eventIndex, textIndex]) => ({ event: allEvents[eventIndex], location: data.texts[textIndex] })),
    origins: origins?.map(unpackOrigin),
    restore: restore && { hasCommand: restore[0], text: data.texts[restore[1]] },
    links: links && unpackLinks(links),
  };
}

const allEvents = data.events.map(unpackEvent);
const eventsNewestFirst = data.log.map((index) => allEvents[index]).reverse();

// ---- Texts. As markup.py made them, each is a list of nodes: a string, or [tag, ...children]. ----

function element(tagName, className, ...children) {
  const node = document.createElement(tagName);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

function renderNodes(nodes) {
  return nodes.map((node) => (typeof node === "string" ? node : element(node[0], "", ...renderNodes(node.slice(1)))));
}

function renderText(nodes) {
  const text = element("div", "entry-text", ...renderNodes(nodes));
  text.dir = "auto";
  return text;
}

// Returns the plain text of some nodes, without the elements that have the skipped tag.
function flatten(nodes, skippedTag) {
  const parts = nodes.map((node) => {
    if (typeof node === "string") return node;
    const [tagName, ...children] = node;
    if (tagName === skippedTag) return "";
    const separator = ["li", "div", "pre"].includes(tagName) ? " " : "";
    return separator + flatten(children, skippedTag);
  });
  return parts.join("");
}

function hasChange(node) {
  return typeof node !== "string" && (["ins", "del"].includes(node[0]) || node.slice(1).some(hasChange));
}

// Shortens a comparison to what changed: it drops the unchanged lines, and the middle of each long unchanged passage.
function abbreviate(nodes) {
  const kept = nodes.filter((node) => hasChange(node) || !["ul", "div"].includes(node[0]));
  return kept.map((node) => {
    if (typeof node === "string") return node;
    const [tagName, ...children] = node;
    if (tagName !== "span") return [tagName, ...abbreviate(children)];

    const characters = [...flatten(children)];
    if (characters.length <= MAX_UNCHANGED_CHARACTERS) return node;
    return [...characters.slice(0, CONTEXT_CHARACTERS), " … ", ...characters.slice(-CONTEXT_CHARACTERS)].join("");
  });
}

function joinDetails(...details) {
  return details.filter(Boolean).join(" · ");
}

// ---- Histories ----

// Returns a link that replaces the history in which it appears with that of this belief, if the page has it.
function renderHistoryLink(id) {
  if (!Object.hasOwn(data.lives, id)) return id;
  const link = element("a", "", id);
  link.href = `#${id}`;
  link.addEventListener("click", (click) => {
    click.preventDefault();
    const history = renderHistory(id);
    link.closest(".history").replaceWith(history);
    history.tabIndex = -1;
    history.focus();
  });
  return link;
}

// Returns the nodes for a phrase such as "merged into kr6l3mwh", with a link to the belief that it names.
function linkLastId(phrase) {
  const [start, id] = phrase.split(BELIEF_ID);
  return id ? [start, renderHistoryLink(id)] : [start];
}

function renderReason(event) {
  return event.reason ? [element("div", "reason", `Forgotten: ${event.reason}`)] : [];
}

function renderStep({ event, location }, id) {
  const otherBelief = event.id === id ? [] : [" (", renderHistoryLink(event.id), ")"];
  const inference = event.evidence ? `inferred: ${event.evidence}` : "";
  const details = joinDetails(event.date, event.hash, event.author, event.subject, inference);
  const tag = element("span", `tag ${event.kind}`, event.kind);
  const separator = otherBelief.length || location ? "· " : "";
  const heading = element("span", "quiet", ...otherBelief, ...linkLastId(location), ` ${separator}${details}`);
  return element("div", "step", tag, heading, renderText(event.text), ...renderReason(event));
}

function renderOrigins(id, origins) {
  if (!origins) {
    return [element("div", "quiet", element("code", "", `gitmemory show ${id}`), " also looks for earlier origins.")];
  }
  if (!origins.length) return [];

  const rows = origins.map((origin) => {
    const details = element("span", "quiet", renderHistoryLink(origin.id), ` ${origin.details}`);
    return element("div", "origin", details, renderText(origin.text));
  });
  return [element("div", "origins-title", "It may have begun earlier, as one of these entries:"), ...rows];
}

// Returns the entries that are linked to `parent`, each with the entries that are linked to it in turn.
function renderBranches(entries, parent) {
  const children = entries.filter((entry) => entry.parent === parent);
  return children.map((entry) => {
    const state = entry.state ? [element("span", `tag ${entry.state}`, entry.state), " "] : [];
    const details = element("span", "quiet", renderHistoryLink(entry.id), ` · ${joinDetails(entry.link, entry.path)}`);
    return element("div", "linked", ...state, details, renderText(entry.text), ...renderBranches(entries, entry.id));
  });
}

function renderTree(title, { entries, hasMore }, id) {
  if (!entries.length) return [];
  const tree = element("div", "links", element("div", "links-title", title), ...renderBranches(entries, id));
  if (hasMore) tree.append(element("div", "quiet", element("code", "", `gitmemory why --all ${id}`), " lists more."));
  return [tree];
}

function renderLinks(id, links) {
  if (!links) return [];
  const warning = `It cites ${links.unfollowed.join(", ")}, which cannot be followed: no entry here has such an id.`;
  const unfollowed = links.unfollowed.length ? [element("div", "reason", warning)] : [];
  return [...renderTree("Rests on", links.causes, id), ...unfollowed, ...renderTree("Led to", links.consequences, id)];
}

function renderRestoreAdvice(id, restore) {
  if (!restore) return [];
  const command = restore.hasCommand ? [element("code", "", `gitmemory restore ${id}`), " "] : [];
  return [element("div", "action", ...command, ...renderNodes(restore.text))];
}

function renderHistory(id, { withAdvice } = { withAdvice: true }) {
  const life = unpackLife(id);
  const state = element("p", "state", `${id}: `, ...linkLastId(life.state));
  const facts = life.facts.map((fact) => element("p", "quiet", ...renderNodes(fact)));
  const steps = life.steps.map((step) => renderStep(step, id));
  const advice = withAdvice ? renderRestoreAdvice(id, life.restore) : [];
  const origins = renderOrigins(id, life.origins);
  return element("div", "history", state, ...facts, ...steps, ...origins, ...renderLinks(id, life.links), ...advice);
}

// ---- Lists of events ----

// Returns a row for an event, which expands to show the belief's whole history.
function renderRow(event) {
  const tag = element("span", `tag ${event.kind}`, event.kind);
  const isOriginInferred = event.kind === "added" && event.evidence; // it resembles an entry in an earlier note
  const origin = event.previousPath ? `${isOriginInferred ? "maybe from" : "from"} ${event.previousPath}` : "";
  const details = element("span", "quiet", ` ${joinDetails(origin, event.move, event.date, event.path, event.author)}`);
  const text = renderText(event.text.some(hasChange) ? abbreviate(event.text) : event.text);
  const expandable = element("details", "event", element("summary", "", tag, details, text, ...renderReason(event)));
  const row = element("div", "entry", expandable);

  // The row for a removal always shows how to restore the entry. Other rows show that only when they are expanded.
  const isRemoval = event.kind === "removed";
  if (isRemoval) row.append(...renderRestoreAdvice(event.id, unpackLife(event.id).restore));

  const addHistory = () => expandable.append(renderHistory(event.id, { withAdvice: !isRemoval }));
  expandable.addEventListener("toggle", addHistory, { once: true });
  return row;
}

// Sets up a list that gets another page of rows when the button is clicked.
// Returns a function that fills the list with new events, of which it shows `rowCount` at first.
function createPagedList(list, moreButton, onPageAdded) {
  let events = [];

  function appendRows(count) {
    const shownCount = list.children.length;
    const rows = events.slice(shownCount, shownCount + count).map(renderRow);
    list.append(...rows);
    moreButton.hidden = list.children.length >= events.length;
    return rows;
  }

  moreButton.addEventListener("click", () => {
    const [firstNewRow] = appendRows(ROWS_PER_PAGE);
    firstNewRow.querySelector("summary").focus(); // so that a keyboard user continues from there
    onPageAdded?.();
  });

  return function showEvents(newEvents, rowCount) {
    events = newEvents;
    list.replaceChildren();
    appendRows(rowCount);
  };
}

// ---- The search section ----

const FILTER_IDS = ["words", "kind", "file"];
const readFilters = () => FILTER_IDS.map((id) => byId(id).value);

// Stores the filters in the browser's history, so that they survive the Back button and a reload.
function saveFilters() {
  history.replaceState({ values: readFilters(), rows: byId("events").children.length }, "");
}

function updateMoreButton() {
  byId("more").textContent = byId("events").children.length ? "Show more" : "Browse all events";
}

const showSearchResults = createPagedList(byId("events"), byId("more"), () => {
  updateMoreButton();
  saveFilters();
});

function containsAllWords(event, words) {
  if (!event.searchText) {
    const wordings = [flatten(event.text, "del"), flatten(event.text, "ins")];
    event.searchText = [event.id, event.date, event.author, event.reason, ...wordings].join(" ").toLowerCase();
  }
  return words.every((word) => event.searchText.includes(word));
}

function applyFilters(minRowCount) {
  const [query, kind, path] = readFilters();
  const words = query.toLowerCase().replace(MARKUP, " ").split(/\s+/).filter(Boolean);
  const matches = eventsNewestFirst.filter((event) => {
    if (kind && event.kind !== kind) return false;
    if (path && event.path !== path) return false;
    return !words.length || containsAllWords(event, words);
  });

  const matchCount = matches.length.toLocaleString("en");
  const totalCount = eventsNewestFirst.length.toLocaleString("en");
  byId("count").textContent = `${matchCount} of ${totalCount} events`;

  const hasFilter = query || kind || path;
  showSearchResults(matches, hasFilter ? Math.max(minRowCount, INITIAL_SEARCH_ROWS) : minRowCount);
  updateMoreButton();
}

function addOptions(select, values) {
  const distinctValues = [...new Set(values)].sort();
  select.append(...distinctValues.map((value) => new Option(value, value)));
}

function setUpSearch() {
  addOptions(byId("kind"), eventsNewestFirst.map((event) => event.kind));
  addOptions(byId("file"), eventsNewestFirst.map((event) => event.path));

  const saved = history.state;
  FILTER_IDS.forEach((id, index) => {
    byId(id).value = saved?.values[index] ?? "";
    byId(id).addEventListener("input", () => {
      applyFilters(0);
      saveFilters();
    });
  });
  applyFilters(saved?.rows ?? 0);
}

// ---- The "What changed" section ----

function setUpChanges() {
  for (const [kind, changes] of Object.entries(data.changes)) {
    const showChanges = createPagedList(byId(`${kind}-list`), byId(`more-${kind}`));
    const rowCount = kind === "removed" ? changes.length : INITIAL_CHANGE_ROWS;
    showChanges(changes.map((change) => unpackChange(kind, change)), rowCount);
  }
}

// ---- The view of the memory ----

function addHistoryToBelief({ target }) {
  if (target.dataset.id && !target.querySelector(".history")) target.append(renderHistory(target.dataset.id));
}

// The "toggle" event does not bubble, so one listener for all the beliefs has to capture it.
byId("memory").addEventListener("toggle", addHistoryToBelief, { capture: true });
setUpSearch();
setUpChanges();
