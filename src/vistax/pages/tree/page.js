// The page's controls, and its address. The address names the selection and the search, so that it
// can be sent to someone. The history entry also keeps the folding and scrolling, for a reload.

const BRANCHES_AT_FIRST = 12;
const UNFOLDED_UP_TO = 48; // a tree of this many categories starts with all of them in view
const SAVE_AFTER = 200; // milliseconds; browsers limit how often the address may change
const hasAddress = location.protocol !== "about:"; // a frame in the report has none

// A given taxonomy may use a name twice, so a node's address also counts the earlier uses.
const nodesNamed = (label) => labels.flatMap((other, node) => (other === label ? [node] : []));

function address() {
  const parts = new URLSearchParams();
  if (state.selected !== null) {
    parts.set("name", labels[state.selected]);
    const earlier = nodesNamed(labels[state.selected]).indexOf(state.selected);
    if (earlier) parts.set("nth", earlier + 1);
  }
  if (byId("search").value) parts.set("find", byId("search").value);
  return `#${parts}`;
}

let saveTimer;
function save(method = "replaceState") {
  clearTimeout(saveTimer);
  const entry = { checksum: content.checksum, open: state.open, place: scrollPlace(), search };
  if (hasAddress) history[method](entry, "", address());
}

function saveSoon() {
  clearTimeout(saveTimer);
  saveTimer = setTimeout(save, SAVE_AFTER);
}

function restore() {
  clearTimeout(saveTimer);
  const parts = new URLSearchParams(location.hash.slice(1));
  // The file may have been written again since, with another tree.
  const entry = history.state?.checksum === content.checksum ? history.state : null;
  state.open = new Set(entry?.open);
  if (!entry) unfold(root, categories <= UNFOLDED_UP_TO ? Infinity : BRANCHES_AT_FIRST);
  Object.assign(keepMatch(), entry?.search);
  byId("search").value = parts.get("find") ?? "";
  findMatches();
  const linked = nodesNamed(parts.get("name"))[(parts.get("nth") ?? 1) - 1];
  const node = linked ?? (entry ? null : (search.matches[0] ?? null));
  if (node !== null) unfoldAbove(node);
  select(node);
  if (entry) redraw(() => scrollToPlace(entry.place));
  showStatus();
  if (parts.has("name") && linked === undefined) {
    byId("status").textContent = `This tree has no “${parts.get("name")}”`;
  }
}

// Follows a click on a node, as a step that the browser's Back undoes.
function goTo(node) {
  save();
  unfoldAbove(node);
  select(node);
  save("pushState");
}

// Redraws after folding. If that hid the selection, the group that hides it is selected.
function refold() {
  const above = state.selected === null ? [] : ancestors(state.selected);
  const hider = above.findLast((group) => !state.open.has(group));
  if (hider === undefined) redraw();
  else select(hider);
}

function toggle(group, branchesWanted) {
  if (isLeaf(group)) return;
  if (!state.open.delete(group)) unfold(group, branchesWanted);
  refold();
}

function moveTo(row) {
  select(layout.nodes[Math.max(0, Math.min(layout.nodes.length - 1, row))]);
}

// What each key does to the selected node and its row, as in any other tree view.
const KEYS = {
  ArrowDown: (node, row) => moveTo(row + 1),
  ArrowUp: (node, row) => moveTo(row - 1),
  ArrowRight: (node, row) => (state.open.has(node) ? moveTo(row + 1) : toggle(node, 2)),
  ArrowLeft: (node) => (state.open.has(node) ? toggle(node) : node !== root && select(parents[node])),
  PageDown: (node, row) => moveTo(rowAt(layout.tops[row] + view.clientHeight)),
  PageUp: (node, row) => moveTo(rowAt(layout.tops[row] - view.clientHeight)),
  Home: () => moveTo(0),
  End: () => moveTo(Infinity),
  Enter: (node) => toggle(node, 6),
  " ": (node) => toggle(node, 6),
  Escape: () => select(null),
};

// Wraps a listener, so that the status line and the address follow whatever it changes.
const tracked = (listener) => (event) => {
  listener(event);
  showStatus();
  saveSoon();
};

// The same for a reader's action in the tree, which also takes over from the search.
const inTree = (listener) =>
  tracked((event) => {
    keepMatch();
    listener(event);
    treeBox.focus({ preventScroll: true });
  });

const nodeOf = (target) => Number(target.closest("[data-node]")?.dataset.node ?? -1);

treeBox.onclick = inTree(({ target }) => {
  const node = nodeOf(target);
  if (target.matches(".fork") || node === state.selected) toggle(node, 6);
  else if (node >= 0) goTo(node);
});
byId("details").onclick = (event) => {
  if (nodeOf(event.target) >= 0) inTree(() => goTo(nodeOf(event.target)))(event);
};
byId("close").onclick = inTree(() => select(null));
byId("unfold").onclick = inTree(() => {
  const anchor = state.selected ?? layout.nodes[rowAt(view.scrollTop)];
  for (let group = categories; group <= root; group++) state.open.add(group);
  redraw(() => scrollToRow(anchor));
});
byId("fold").onclick = inTree(() => {
  state.open.clear();
  unfold(root, Math.max(2, Math.min(6, categories / 4)));
  refold();
});

const pressInTree = inTree((event) => {
  event.preventDefault();
  if (state.selected !== null) KEYS[event.key](state.selected, layout.rowOf[state.selected]);
  else if (event.key === "End") KEYS.End();
  else if (event.key !== "Escape") moveTo(rowAt(view.scrollTop));
});
document.onkeydown = (event) => {
  if (event.target === byId("search") || event.altKey || event.ctrlKey || event.metaKey) return;
  const pressesButton = event.target.matches("button") && ["Enter", " "].includes(event.key);
  if (event.key === "/") {
    event.preventDefault();
    byId("search").select();
  } else if (event.key in KEYS && !pressesButton) pressInTree(event);
};

byId("search").oninput = tracked(searchAgain);
byId("search").onkeydown = (event) => {
  if (event.isComposing) return; // Enter and the arrows then choose among an input method's characters
  if (event.key === "Enter") tracked(() => nextMatch(event.shiftKey ? -1 : 1))(event);
  if (event.key === "ArrowDown") {
    event.preventDefault();
    inTree(() => state.selected === null && moveTo(0))(event);
  }
};

view.onscroll = () => {
  drawNearScreen();
  saveSoon();
};
window.onresize = () => drawNearScreen();
window.onbeforeprint = () => drawBetween(0, Infinity);
window.onafterprint = () => drawNearScreen();
window.onpopstate = restore;

byId("key").hidden = support.every((value) => value === null);
restore();
