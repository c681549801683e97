"use strict";
// Memory text reaches the page only through text nodes.
const PAGE = 50, FIRST_HITS = 10, FIRST_CHANGES = 8;
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

function unpacked([id, kind, commit, ...texts]) {
  const [path, text, previous, evidence, related, from] = texts.map((number) => data.texts[number]);
  const [hash, date, maker] = data.commits[commit];
  return { id, kind, hash, date, maker, path, text, previous, evidence, related, from };
}
const oldestFirst = data.events.map(unpacked);
const events = [...oldestFirst].reverse();
// By each false belief's id, the id of the graveyard's line on it.
const retractions = new Map(oldestFirst.filter((event) => event.kind === "retracted").map((event) => [event.id, event.related]));

function element(name, className, ...children) {
  const made = document.createElement(name);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

// What stands between backticks is set as code.
const prose = (text) => text.split(/`+([^`]+)`+/).map((part, at) => (at % 2 ? element("code", "", part) : part));

// The longest run of words that both texts share decides what is shown as dropped and as added.
const WORD = /[\u2e80-\u9fff]\s*|(?:`[^`]+`|[^\s\u2e80-\u9fff])+\s*|\s+/g;
function changes(previous, text, isBrief) {
  const [before, after] = [previous, text].map((each) => each.match(WORD) ?? []);
  if (before.length * after.length > 1e6) return [element("del", "", previous), " ", element("ins", "", text)];
  const same = (i, j) => before[i].trim() === after[j].trim();
  const shared = Array.from({ length: before.length + 1 }, () => new Uint16Array(after.length + 1));
  for (let i = before.length - 1; i >= 0; i--)
    for (let j = after.length - 1; j >= 0; j--)
      shared[i][j] = same(i, j) ? shared[i + 1][j + 1] + 1 : Math.max(shared[i + 1][j], shared[i][j + 1]);
  const runs = [];
  const add = (name, word) => (runs.at(-1)?.[0] === name ? runs.at(-1).push(word) : runs.push([name, word]));
  for (let i = 0, j = 0; i < before.length || j < after.length; ) {
    if (i < before.length && j < after.length && same(i, j)) add("span", after[(i++, j++)]);
    else if (j === after.length || (i < before.length && shared[i + 1][j] >= shared[i][j + 1])) add("del", before[i++]);
    else add("ins", after[j++]);
  }
  const elided = (words) => (words.length > 24 ? [...words.slice(0, 8), "… ", ...words.slice(-8)] : words);
  return runs.flatMap(([name, ...words]) => {
    const said = (isBrief && name === "span" ? elided(words) : words).join("");
    return [element(name, "", ...prose(said.trim())), /[\u2e80-\u9fff]$/.test(said) ? "" : " "];
  });
}

function described(event, detail, isBrief) {
  const isChanged = event.previous && event.previous !== event.text;
  const said = isChanged ? changes(event.previous, event.text, isBrief) : prose(event.text);
  const tag = element("span", `tag ${event.kind}`, event.kind);
  const about = [event.from && `from ${event.from}`, event.move, event.date, detail].filter(Boolean).join(" · ");
  return [tag, element("span", "quiet", ` ${about}`), Object.assign(element("div", "said", ...said), { dir: "auto" })];
}

const restoring = (id) => element("div", "action", element("code", "", `gitmemory restore ${id}`), " brings back just this.");

// As `gitmemory show` tells it: the notes that it came from, then its own events and those of all that was merged into it.
function life(id) {
  const merged = oldestFirst.filter((event) => event.related === id && event.kind === "merged").map((event) => event.id);
  const ids = [...new Set([id, ...merged, retractions.get(id) ?? id])];
  const notes = new Map(ids.flatMap((each) => data.preludes[each] ?? []).map((row) => [String(row), unpacked(row)]));
  const steps = [...notes.values(), ...oldestFirst.filter((event) => ids.includes(event.id))].map((event) => {
    const other = event.id === id ? "" : `belief ${event.id}`;
    const detail = [event.hash, event.maker, other, event.evidence && `inferred: ${event.evidence}`].filter(Boolean);
    return element("div", "step", ...described(event, detail.join(" · ")));
  });
  const [, heir, state, ...facts] = data.lives[id];
  const told = heir ? ["merged into ", linkTo(heir)] : [data.texts[state]];
  const lines = facts.map((fact) => element("p", "quiet", ...prose(data.texts[fact])));
  return element("div", "life", element("p", "state", `${id}: `, ...told), ...lines, ...steps);
}

// It opens that belief's life in place.
function linkTo(id) {
  const link = Object.assign(element("a", "", id), { href: `#${id}` });
  link.addEventListener("click", (click) => {
    click.preventDefault();
    link.closest(".life").replaceWith(life(id));
  });
  return link;
}

function row(event) {
  const summary = element("summary", "", ...described(event, [event.path, event.maker].filter(Boolean).join(" · "), true));
  const details = element("details", "event", summary);
  const isGone = data.lives[event.id][0] === "gone", isOffered = isGone && event.kind === "removed";
  const opened = () => details.append(life(event.id), ...(isGone && !isOffered ? [restoring(event.id)] : []));
  details.addEventListener("toggle", opened, { once: true });
  return element("div", "entry", details, ...(isOffered ? [restoring(event.id)] : []));
}

// A list that grows by a button. The focus goes to the first new row, so that the keyboard goes on from there.
function pager(list, button, grown) {
  let items = [];
  const extend = (count) => {
    const rows = items.slice(list.children.length, list.children.length + count).map(row);
    list.append(...rows);
    button.hidden = list.children.length >= items.length;
    return rows;
  };
  button.addEventListener("click", () => {
    extend(PAGE)[0].querySelector("summary").focus();
    grown?.();
  });
  return (matching, count) => {
    items = matching;
    list.replaceChildren();
    extend(count);
  };
}

// The filter is kept with the browser's history, so that it holds through Back and a reload.
const FIELDS = ["words", "kind", "file"];
const remember = () => history.replaceState({ values: FIELDS.map((id) => byId(id).value), rows: byId("events").children.length }, "");
const label = () => (byId("more").textContent = byId("events").children.length ? "Show more" : "Browse all events");
const showEvents = pager(byId("events"), byId("more"), () => (label(), remember()));

function filter(rows) {
  const [typed, kind, file] = FIELDS.map((id) => byId(id).value);
  const words = typed.toLowerCase().split(/\s+/);
  const matching = events.filter((event) => {
    event.words ??= `${event.id} ${event.date} ${event.maker} ${event.text} ${event.previous}`.toLowerCase();
    return (!kind || event.kind === kind) && (!file || event.path === file) && words.every((word) => event.words.includes(word));
  });
  byId("count").textContent = `${matching.length.toLocaleString("en")} of ${events.length.toLocaleString("en")} events`;
  showEvents(matching, typed || kind || file ? Math.max(rows, FIRST_HITS) : rows);
  label();
}

for (const [id, field] of [["kind", "kind"], ["file", "path"]])
  byId(id).append(...[...new Set(events.map((event) => event[field]))].sort().map((value) => new Option(value, value)));
FIELDS.forEach((id, at) => {
  byId(id).value = history.state?.values[at] ?? "";
  byId(id).addEventListener("input", () => (filter(0), remember()));
});
filter(history.state?.rows ?? 0);

const changed = data.changed.map(([id, kind, ...texts]) => {
  const [path, text, previous, move] = texts.map((number) => data.texts[number]);
  return { id, kind, path, text, previous, move };
});
pager(byId("changes"), byId("more-changes"))(changed, FIRST_CHANGES);
