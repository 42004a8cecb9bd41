// Draws the tree. Each category or group in view has a row, which holds its own slice of the
// branches. Only the rows near the screen exist, so the work does not grow with the tree.

const byId = (id) => document.getElementById(id);
const [view, treeBox] = [byId("view"), byId("tree")];
const hasPictures = pictures.some((some) => some.length);
const [SHORT_ROW, TALL_ROW] = [28, 44]; // pixels; a row grows if its name needs more
const BEYOND_SCREEN = 600; // pixels of rows that are kept ready above and below
const PICTURES_IN_A_ROW = 3;
const WEAK_SUPPORT = 0.7;

let layout;
let drawn = new Map(); // from nodes to the rows that exist
const measuredHeights = new Map(); // of the rows that have been drawn, by node

// Text reaches the page through textContent alone, so a name is never taken for markup.
function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function withAttributes(made, attributes) {
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

const shape = (tag, attributes) =>
  withAttributes(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
const number = (count) => count.toLocaleString("en");
const supportOf = (node) => (support[node] === null ? "" : `${Math.round(100 * support[node])}%`);

// A node's name, which may break into lines after an underscore, as it may at a space.
function nameOf(node) {
  const name = element("span", "name");
  for (const [place, word] of labels[node].split("_").entries()) {
    name.append(...(place ? ["_", document.createElement("wbr")] : []), word);
  }
  return name;
}

// A category's own pictures, or one of each of a group's most typical members.
function gallery(node, count) {
  const jpegs = isLeaf(node) ? pictures[node] : typical[node].flatMap((m) => pictures[m].slice(0, 1));
  const strip = element("span", "pictures");
  for (const jpeg of jpegs.slice(0, count)) {
    strip.append(Object.assign(new Image(), { alt: "", src: `data:image/jpeg;base64,${jpeg}` }));
  }
  return strip;
}

const leastHeight = (node) =>
  state.open.has(node) || (isLeaf(node) && !hasPictures) ? SHORT_ROW : TALL_ROW;
const rowHeight = (node) => measuredHeights.get(node) ?? leastHeight(node);

// Where each of the nodes' rows starts, and where the last one ends.
function topsOf(nodes) {
  const tops = [0];
  nodes.forEach((node, row) => tops.push(tops[row] + rowHeight(node)));
  return tops;
}

// The nodes in view, each one's row and place across (0 to 1), and where each row starts.
function layOut() {
  const nodes = walk((node) => state.open.has(node));
  const [rowOf, levels, tips] = [0, 0, 0].map(() => new Int32Array(children.length));
  nodes.forEach((node, row) => (rowOf[node] = row));
  for (const node of nodes.slice(1).reverse()) {
    tips[parents[node]] += tips[node] || 1;
    levels[parents[node]] = Math.max(levels[parents[node]], levels[node] + 1);
  }
  // Levels alone would squeeze the small groups of a deep tree together, so sizes count too.
  const bulk = (node) => Math.log(tips[node] || 1) / (Math.log(tips[root] || 1) || 1);
  const across = (node) =>
    node === root ? 0 : 1 - (0.5 * levels[node]) / levels[root] - 0.5 * bulk(node);
  return { nodes, rowOf, tops: topsOf(nodes), across, levels: levels[root] };
}

// The number of the row that lies `y` pixels below the top of the tree.
function rowAt(y) {
  let [low, high] = [0, layout.nodes.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (layout.tops[middle] <= y) low = middle;
    else high = middle - 1;
  }
  return low;
}

// A row's slice of the branches: its own twig, and the stems of the groups that run through it.
function branches(node, path) {
  const lines = new Map(); // by place, as the stems of a very deep tree would be drawn many times over
  const add = (owner, from, to, y1, y2) => {
    const [x1, x2] = [from, to].map((end) => `${Math.round(400 * layout.across(end)) / 4}%`);
    lines.set([x1, x2, y1].join(), { owner, x1, x2, y1, y2 });
  };
  let child = node;
  for (const group of path) {
    if (children[group].at(-1) !== child) add(group, group, group, "0", "100%");
    else if (child === node) add(group, group, group, "0", "50%");
    child = group;
  }
  if (path.length) add(node, path[0], node, "50%", "50%");
  if (state.open.has(node)) add(node, node, node, "50%", "100%");
  const slice = shape("svg", { class: "lines", "aria-hidden": true });
  for (const { owner, ...ends } of lines.values()) {
    const weak = support[owner] !== null && support[owner] < WEAK_SUPPORT;
    slice.append(shape("line", { ...ends, stroke: colours[owner], class: weak ? "weak" : "" }));
  }
  return slice;
}

function makeRow(node) {
  const [path, open, height] = [ancestors(node), state.open.has(node), leastHeight(node)];
  const row = withAttributes(element("div", isLeaf(node) ? "row leaf" : "row group"), {
    id: `node-${node}`,
    "data-node": node,
    title: labels[node],
    role: "treeitem",
    "aria-level": path.length + 1,
    "aria-selected": node === state.selected,
  });
  row.style.cssText = `min-height: ${height}px; --at: ${layout.across(node)}; --colour: ${colours[node]}`;
  row.classList.toggle("found", state.found.has(node) || (!open && state.holdingFound.has(node)));
  row.append(branches(node, path));
  if (!open) row.append(gallery(node, PICTURES_IN_A_ROW));
  row.append(nameOf(node));
  if (!isLeaf(node)) {
    // A name that is made from its members already tells the group's size.
    const size = userNamed.has(node) ? `(${number(sizes[node])})` : "";
    row.append(element("span", "note", `${size} ${supportOf(node)}`.trim()), element("span", "fork"));
    row.setAttribute("aria-expanded", open);
  }
  return row;
}

// Makes the rows from `top` to `bottom` pixels exist, and no others.
function drawBetween(top, bottom) {
  const first = rowAt(top);
  const nodes = layout.nodes.slice(first, rowAt(bottom) + 1);
  const rows = new Map(nodes.map((node) => [node, drawn.get(node) ?? makeRow(node)]));
  // Rows that stay are left in place: a touch that began on a removed row would be lost.
  for (const [node, row] of drawn) if (!rows.has(node)) row.remove();
  let next = treeBox.firstChild;
  for (const row of rows.values()) {
    if (row === next) next = row.nextSibling;
    else treeBox.insertBefore(row, next);
  }
  drawn = rows;
  treeBox.style.paddingTop = `${layout.tops[first]}px`;
}

// The row at the top of the view, and how many of its pixels are scrolled out of sight.
function scrollPlace() {
  const row = rowAt(view.scrollTop);
  return [row, view.scrollTop - layout.tops[row]];
}

const scrollToPlace = ([row, hidden] = [0, 0]) => (view.scrollTop = layout.tops[row] + hidden);

// How many lines a name takes is known only once its row is drawn. So the layout is corrected,
// and `scroll` puts the view back, until all rows near the screen are as high as it expects.
function drawNearScreen(scroll) {
  const place = scrollPlace();
  for (;;) {
    drawBetween(view.scrollTop - BEYOND_SCREEN, view.scrollTop + view.clientHeight + BEYOND_SCREEN);
    const misjudged = [...drawn].filter(
      ([node, row]) => row.offsetHeight && row.offsetHeight !== rowHeight(node), // 0 if hidden
    );
    if (!misjudged.length) return;
    for (const [node, row] of misjudged) measuredHeights.set(node, row.offsetHeight);
    layout.tops = topsOf(layout.nodes);
    treeBox.style.minHeight = `${layout.tops.at(-1)}px`;
    if (scroll) scroll();
    else scrollToPlace(place);
  }
}

// Shows a change of state. `scroll` may move the view, once the new layout is known.
function redraw(scroll) {
  layout = layOut();
  treeBox.style.minHeight = `${layout.tops.at(-1)}px`;
  treeBox.style.setProperty("--levels", layout.levels);
  treeBox.style.paddingTop = 0;
  treeBox.replaceChildren();
  drawn.clear();
  scroll?.();
  drawNearScreen(scroll);
  if (state.selected === null) treeBox.removeAttribute("aria-activedescendant");
  else treeBox.setAttribute("aria-activedescendant", `node-${state.selected}`);
}

// Brings a row on screen: a near one by the least movement, and a far one to the middle.
// The browser's own scrollIntoView would also move a report that has this page in a frame.
function scrollToRow(node) {
  const [top, height] = [layout.tops[layout.rowOf[node]], view.clientHeight];
  const nearest = Math.min(top, Math.max(view.scrollTop, top + rowHeight(node) - height));
  const far = Math.abs(nearest - view.scrollTop) > 2 * TALL_ROW;
  view.scrollTop = far ? top - (height - rowHeight(node)) / 2 : nearest;
}
