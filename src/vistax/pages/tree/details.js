// The panel that describes the selected category or group.

const PARTS_LISTED = 20;
const NEAREST_GROUPS = 4; // of a long path, which also keeps its top and the user's own groups
const hasRecall = recall?.some(Boolean); // a matrix of forced guesses has no right answers

const percent = (share) => (share > 0 && share < 0.001 ? "<0.1%" : `${(100 * share).toFixed(1)}%`);

// A button that leads to a node.
function link(node, note = "", pictureCount = 1) {
  const button = withAttributes(element("button", "link"), { "data-node": node });
  button.append(gallery(node, pictureCount), nameOf(node));
  button.append(element("span", "note", note));
  return button;
}

function section(id, heading, items) {
  const made = withAttributes(element("section", ""), { id });
  made.append(element("h3", "", heading), ...(items.length ? items : [element("p", "", "None")]));
  return made;
}

function pathTo(node) {
  const path = ancestors(node).reverse();
  const items = [];
  let skipped = 0;
  path.forEach((group, depth) => {
    const between = depth > 1 && depth < path.length - NEAREST_GROUPS;
    if (between && !userNamed.has(group) && path.length > 2 * NEAREST_GROUPS) {
      skipped += 1;
      return;
    }
    if (skipped) items.push(element("p", "", `… ${number(skipped)} more`));
    skipped = 0;
    items.push(link(group, supportOf(group), 0));
  });
  return section("path", "Path from the top", items);
}

function aboutCategory(leaf) {
  if (!recall) return [];
  const amount = (value, category) =>
    tested ? `${number(value)} of ${number(tested[category])}` : percent(value);
  const takenForOthers = takenFor[leaf].map(([other, value]) => link(other, amount(value, leaf)));
  const others = takenFrom[leaf].map(([other, value]) => link(other, amount(value, other)));
  const takenForIt = section("taken-from", "Others taken for it", others);
  if (!recall[leaf] && !takenFor[leaf].length) {
    return [element("p", "", "None of its images was tested."), takenForIt];
  }
  return [
    ...(hasRecall ? [element("p", "", `Recognised: ${amount(recall[leaf], leaf)}`)] : []),
    section("taken-for", "It is taken for", takenForOthers),
    takenForIt,
  ];
}

function aboutGroup(group) {
  const trust = supportOf(group) && `, with a support of ${supportOf(group)}`;
  const members = typical[group].map((leaf) => link(leaf));
  const parts = children[group].slice(0, PARTS_LISTED).map((part) => link(part, supportOf(part)));
  const unlisted = children[group].length - parts.length;
  if (unlisted) parts.push(element("p", "", `and ${number(unlisted)} more`));
  return [
    element("p", "", `${number(sizes[group])} categories${trust}`),
    ...(sizes[group] > 2 ? [section("typical", "Its most typical members", members)] : []),
    section("parts", "It divides into", parts),
  ];
}

function showDetails() {
  const node = state.selected;
  const parts = [];
  if (node !== null) {
    parts.push(element("h2", "", labels[node]));
    parts.push(...(isLeaf(node) ? [gallery(node), ...aboutCategory(node)] : aboutGroup(node)));
    if (node !== root) parts.push(pathTo(node));
  }
  byId("details").replaceChildren(...parts);
  byId("panel").classList.toggle("filled", node !== null);
  byId("panel").scrollTop = 0;
}

// Selects a node, or nothing if it is null, and shows it in the tree and in the panel.
function select(node) {
  state.selected = node;
  showDetails(); // first, since on a phone the panel takes room from the tree
  redraw(node === null ? undefined : () => scrollToRow(node));
}
