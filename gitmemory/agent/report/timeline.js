"use strict";
// The interactive parts of the report: the searchable history, and the list of recent changes.
//
// A belief is a memory entry, followed through all its rewrites under one id. An event is one change to a belief.
// Text from the memory is untrusted, so it must reach the page only as text nodes, never as HTML.

const ROWS_PER_PAGE = 50;
const INITIAL_SEARCH_ROWS = 10;
const INITIAL_CHANGE_ROWS = 8;
const MAX_DIFF_TABLE_CELLS = 1e6;
const MAX_UNCHANGED_WORDS = 24; // in a summary, a longer unchanged passage is abbreviated
const CONTEXT_WORDS = 8; // how many words stay at each end of an abbreviated passage

// A word with the spaces after it. A Chinese character, or a `code span`, counts as one word.
const WORD = /[\u2e80-\u9fff]\s*|(?:`[^`]+`|[^\s\u2e80-\u9fff])+\s*|\s+/g;
const ENDS_WITH_CHINESE = /[\u2e80-\u9fff]$/;
const CODE_SPAN = /`+([^`]+)`+/;

const byId = (id) => document.getElementById(id);

// ---- The data, as timeline.py packed it ----

const data = JSON.parse(byId("data").textContent);
const lookUpTexts = (indexes) => indexes.map((index) => data.texts[index]);

function unpackEvent([id, kind, commitIndex, ...textIndexes]) {
  const [path, text, previous, evidence, related, previousPath] = lookUpTexts(textIndexes);
  const [hash, date, author] = data.commits[commitIndex];
  return { id, kind, hash, date, author, path, text, previous, evidence, related, previousPath };
}

function unpackChange([id, kind, ...textIndexes]) {
  const [path, text, previous, move] = lookUpTexts(textIndexes);
  return { id, kind, path, text, previous, move };
}

function unpackSummary([status, mergedInto, ...textIndexes]) {
  const [description, ...facts] = lookUpTexts(textIndexes);
  return { status, mergedInto, description, facts };
}

const eventsOldestFirst = data.events.map(unpackEvent);
const eventsNewestFirst = [...eventsOldestFirst].reverse();

// Maps the id of each retracted belief to the id of the entry that records its retraction.
const retractionIds = new Map();
for (const event of eventsOldestFirst) {
  if (event.kind === "retracted") retractionIds.set(event.id, event.related);
}

// ---- Building elements ----

function element(tagName, className, ...children) {
  const node = document.createElement(tagName);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

// Returns the text as a list of nodes, with <code> around anything in backticks.
function renderProse(text) {
  const parts = text.split(CODE_SPAN); // plain text and code alternate
  return parts.map((part, index) => (index % 2 ? element("code", "", part) : part));
}

function joinDetails(...details) {
  return details.filter(Boolean).join(" · ");
}

// ---- Word-by-word differences ----

function isSameWord(left, right) {
  return left.trim() === right.trim();
}

// Returns a table in which [i][j] is the length of the longest common subsequence of oldWords[i:] and newWords[j:].
function commonSubsequenceLengths(oldWords, newWords) {
  const lengths = Array.from({ length: oldWords.length + 1 }, () => new Uint16Array(newWords.length + 1));
  for (let i = oldWords.length - 1; i >= 0; i--) {
    for (let j = newWords.length - 1; j >= 0; j--) {
      if (isSameWord(oldWords[i], newWords[j])) {
        lengths[i][j] = lengths[i + 1][j + 1] + 1;
      } else {
        lengths[i][j] = Math.max(lengths[i + 1][j], lengths[i][j + 1]);
      }
    }
  }
  return lengths;
}

// Returns a list of { tagName, words }. The tag is "del" for removed words, "ins" for added ones, and otherwise "span".
function diffWords(oldWords, newWords) {
  const passages = [];
  function addWord(tagName, word) {
    if (passages.at(-1)?.tagName !== tagName) passages.push({ tagName, words: [] });
    passages.at(-1).words.push(word);
  }

  const lengths = commonSubsequenceLengths(oldWords, newWords);
  let i = 0;
  let j = 0;
  while (i < oldWords.length || j < newWords.length) {
    const hasOld = i < oldWords.length;
    const hasNew = j < newWords.length;
    if (hasOld && hasNew && isSameWord(oldWords[i], newWords[j])) {
      addWord("span", newWords[j]);
      i++;
      j++;
    } else if (!hasNew || (hasOld && lengths[i + 1][j] >= lengths[i][j + 1])) {
      addWord("del", oldWords[i]);
      i++;
    } else {
      addWord("ins", newWords[j]);
      j++;
    }
  }
  return passages;
}

function abbreviate(words) {
  if (words.length <= MAX_UNCHANGED_WORDS) return words;
  return [...words.slice(0, CONTEXT_WORDS), "… ", ...words.slice(-CONTEXT_WORDS)];
}

function renderDiff(oldText, newText, isSummary) {
  const oldWords = oldText.match(WORD) ?? [];
  const newWords = newText.match(WORD) ?? [];
  if (oldWords.length * newWords.length > MAX_DIFF_TABLE_CELLS) {
    return [element("del", "", oldText), " ", element("ins", "", newText)];
  }

  const nodes = [];
  for (const { tagName, words } of diffWords(oldWords, newWords)) {
    const shownWords = isSummary && tagName === "span" ? abbreviate(words) : words;
    const text = shownWords.join("");
    const separator = ENDS_WITH_CHINESE.test(text) ? "" : " ";
    nodes.push(element(tagName, "", ...renderProse(text.trim())), separator);
  }
  return nodes;
}

// ---- Events and histories ----

// Returns the nodes for one event: its kind, a line of details, and its text with any changes highlighted.
function renderEvent(event, extraDetails, isSummary) {
  const tag = element("span", `tag ${event.kind}`, event.kind);
  const origin = event.previousPath ? `from ${event.previousPath}` : "";
  const details = element("span", "quiet", ` ${joinDetails(origin, event.move, event.date, extraDetails)}`);

  const hasNewText = event.previous && event.previous !== event.text;
  const textNodes = hasNewText ? renderDiff(event.previous, event.text, isSummary) : renderProse(event.text);
  const text = element("div", "entry-text", ...textNodes);
  text.dir = "auto";
  return [tag, details, text];
}

function renderRestoreHint(id) {
  return element("div", "action", element("code", "", `gitmemory restore ${id}`), " brings back only this entry.");
}

// Returns the same events as `gitmemory show`: first those of the notes that the belief came from, and then its own,
// together with those of the beliefs that were merged into it and of its retraction.
function findEventsOfBelief(id) {
  const ids = new Set([id]);
  for (const event of eventsOldestFirst) {
    if (event.kind === "merged" && event.related === id) ids.add(event.id);
  }
  if (retractionIds.has(id)) ids.add(retractionIds.get(id));

  const noteEvents = new Map(); // a Map removes the duplicates that arise if two beliefs came from the same note
  for (const beliefId of ids) {
    for (const packed of data.events_in_notes[beliefId] ?? []) noteEvents.set(String(packed), unpackEvent(packed));
  }
  return [...noteEvents.values(), ...eventsOldestFirst.filter((event) => ids.has(event.id))];
}

function renderHistory(id) {
  const { mergedInto, description, facts } = unpackSummary(data.beliefs[id]);
  const stateNodes = mergedInto ? ["merged into ", renderHistoryLink(mergedInto)] : [description];
  const state = element("p", "state", `${id}: `, ...stateNodes);
  const factLines = facts.map((fact) => element("p", "quiet", ...renderProse(fact)));

  const steps = findEventsOfBelief(id).map((event) => {
    const otherBelief = event.id === id ? "" : `belief ${event.id}`;
    const inference = event.evidence ? `inferred: ${event.evidence}` : "";
    const details = joinDetails(event.hash, event.author, otherBelief, inference);
    return element("div", "step", ...renderEvent(event, details, false));
  });
  return element("div", "history", state, ...factLines, ...steps);
}

// Returns a link that replaces the history in which it appears with the history of this belief.
function renderHistoryLink(id) {
  const link = element("a", "", id);
  link.href = `#${id}`;
  link.addEventListener("click", (click) => {
    click.preventDefault();
    link.closest(".history").replaceWith(renderHistory(id));
  });
  return link;
}

// Returns a row for an event, which expands to show the belief's whole history.
function renderRow(event) {
  const summary = element("summary", "", ...renderEvent(event, joinDetails(event.path, event.author), true));
  const expandable = element("details", "event", summary);
  const row = element("div", "entry", expandable);

  // The row for a removal always shows how to restore the entry. Other rows show that only when they are expanded.
  const canBeRestored = unpackSummary(data.beliefs[event.id]).status === "gone";
  const isRemoval = event.kind === "removed";
  if (canBeRestored && isRemoval) row.append(renderRestoreHint(event.id));

  function addHistory() {
    expandable.append(renderHistory(event.id));
    if (canBeRestored && !isRemoval) expandable.append(renderRestoreHint(event.id));
  }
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
  event.searchText ??= `${event.id} ${event.date} ${event.author} ${event.text} ${event.previous}`.toLowerCase();
  return words.every((word) => event.searchText.includes(word));
}

function applyFilters(minRowCount) {
  const [query, kind, path] = readFilters();
  const words = query.toLowerCase().split(/\s+/);
  const matches = eventsNewestFirst.filter((event) => {
    if (kind && event.kind !== kind) return false;
    if (path && event.path !== path) return false;
    return containsAllWords(event, words);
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
  const showChanges = createPagedList(byId("changes"), byId("more-changes"));
  showChanges(data.changes.map(unpackChange), INITIAL_CHANGE_ROWS);
}

setUpSearch();
setUpChanges();
