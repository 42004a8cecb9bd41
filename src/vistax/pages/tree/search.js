// Finds categories and groups by name.
// Each keystroke folds up what the last one unfolded, unless the reader has since acted in the tree.

const search = {
  matches: [], // the best first
  unfolded: [], // the groups that were unfolded to show the current match
  ownsSelection: false, // whether it was the search that made the selection, and not the reader
};

const searchable = (text) =>
  text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").replace(/[\s_-]+/g, " ").toLowerCase();
const asWords = (text) => ` ${text.replace(/[^\p{L}\p{N}]+/gu, " ").trim()} `;
const candidates = walk(() => true).map((node) => ({ node, name: searchable(labels[node]) }));

// A name such as "crayfish or lobster" repeats its members' names, so it counts only if none of
// the user's own names fits. Then the words may come in any order.
function fitting(query) {
  const own = candidates.filter(({ node, name }) => userNamed.has(node) && name.includes(query));
  const words = query.split(/[ ,]+/).filter(Boolean);
  if (own.length || !words.length) return own;
  return candidates.filter(({ name }) => words.every((word) => name.includes(word)));
}

// For "cat": cat, wild cat, caterpillar, blue catfish, oystercatcher.
function rank(name, query) {
  const [words, asked] = [asWords(name), asWords(query)];
  const tests = [name === query, words.includes(asked), name.startsWith(query)];
  return [...tests, words.includes(asked.trimEnd()), true].indexOf(true);
}

function findMatches() {
  const query = searchable(byId("search").value.trim());
  search.matches = (query ? fitting(query) : [])
    .map(({ node, name }) => ({ node, order: rank(name, query), length: name.length }))
    .sort((a, b) => a.order - b.order || a.length - b.length || sizes[a.node] - sizes[b.node])
    .map(({ node }) => node);
  state.found = new Set(search.matches);
  state.holdingFound = new Set(search.matches.map((node) => parents[node]));
  for (const group of state.holdingFound) if (group >= 0) state.holdingFound.add(parents[group]);
}

function showStatus() {
  const [count, place] = [search.matches.length, search.matches.indexOf(state.selected)];
  let text = byId("search").value.trim() ? "No match" : `${number(categories)} categories`;
  if (count) text = place < 0 ? `${number(count)} found` : `${number(place + 1)} of ${number(count)}`;
  byId("status").textContent = count > 1 ? `${text}, Enter for the next` : text;
}

// Shows a match, or none if it is null, in place of the last one.
function showMatch(node) {
  for (const group of search.unfolded) state.open.delete(group);
  search.unfolded = node === null ? [] : unfoldAbove(node);
  search.ownsSelection = true;
  select(node);
}

function searchAgain() {
  findMatches();
  if (byId("search").value.trim() || search.ownsSelection) showMatch(search.matches[0] ?? null);
  else redraw();
}

function nextMatch(step) {
  const place = search.matches.indexOf(state.selected);
  const next = place < 0 ? 0 : (place + step) % search.matches.length;
  if (search.matches.length) showMatch(search.matches.at(next));
}

// What the search has unfolded and selected becomes the reader's own.
const keepMatch = () => Object.assign(search, { unfolded: [], ownsSelection: false });
