"use strict";
// Memory text reaches the page only through text nodes.
const PAGE = 50;
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const alive = new Set(data.alive);
const events = data.events.map(([id, kind, commit, ...texts]) => {
  const [path, text, previous, evidence, related, from] = texts.map((number) => data.texts[number]);
  const [hash, date, author] = data.commits[commit];
  return { id, kind, hash, date, author, path, text, previous, evidence, related, from };
}).reverse();

function element(name, className, ...children) {
  const made = document.createElement(name);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

// The longest run of words that both texts share decides what is shown as dropped and as added.
function changes(previous, text, isBrief) {
  const [before, after] = [previous, text].map((each) => each.match(/[\u2e80-\u9fff]|[^\s\u2e80-\u9fff]+\s*|\s+/g) ?? []);
  if (before.length * after.length > 1e6) return [element("del", "", previous), element("ins", "", text)];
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
  return runs.map(([name, ...words]) => element(name, "", (isBrief && name === "span" ? elided(words) : words).join("")));
}

function described(event, detail, isBrief) {
  const isChanged = event.previous && event.previous !== event.text;
  const said = isChanged ? changes(event.previous, event.text, isBrief) : [event.text];
  const tag = element("span", `tag ${event.kind}`, event.kind);
  const from = event.from ? ` from ${event.from} ·` : "";
  return [tag, element("span", "quiet", `${from} ${event.date} · ${detail}`), element("div", "said", ...said)];
}

function life(id) {
  const own = events.filter((event) => event.id === id || (event.related === id && event.kind === "merged"));
  const steps = own.reverse().map((event) => {
    const detail = `${event.hash} · ${event.author}${event.evidence ? ` · inferred: ${event.evidence}` : ""}`;
    return element("div", "", ...described(event, detail));
  });
  const state = element("p", "quiet", `Belief ${id} is ${alive.has(id) ? "live" : "no longer in the file"}.`);
  return element("div", "life", state, ...steps);
}

function row(event) {
  const details = element("details", "event", element("summary", "", ...described(event, event.path, true)));
  details.addEventListener("toggle", () => details.append(life(event.id)), { once: true });
  return details;
}

let matching = [];

function showMore() {
  const list = byId("events");
  list.append(...matching.slice(list.children.length, list.children.length + PAGE).map(row));
  byId("more").hidden = list.children.length >= matching.length;
}

function filter() {
  const words = byId("words").value.toLowerCase().split(/\s+/);
  const [kind, file] = [byId("kind").value, byId("file").value];
  matching = events.filter((event) => {
    event.words ??= `${event.id} ${event.date} ${event.text} ${event.previous}`.toLowerCase();
    return (!kind || event.kind === kind) && (!file || event.path === file) && words.every((word) => event.words.includes(word));
  });
  byId("count").textContent = `${matching.length.toLocaleString("en")} of ${events.length.toLocaleString("en")} events`;
  byId("events").replaceChildren();
  showMore();
}

for (const [id, field] of [["kind", "kind"], ["file", "path"]])
  byId(id).append(...[...new Set(events.map((event) => event[field]))].sort().map((value) => new Option(value, value)));
for (const id of ["words", "kind", "file"]) byId(id).addEventListener("input", filter);
byId("more").addEventListener("click", showMore);
filter();

const revisions = events.filter((event) => event.kind === "revised" || event.kind === "revived").slice(0, 4);
byId("revisions").append(...(revisions.length ? revisions.map(row) : [element("p", "quiet", "No belief has been revised yet.")]));
