// The tree, and which of its groups are unfolded. Nothing here touches what is on screen.
// Nodes are numbered as in vistax.taxonomy.tree: leaves first, children before their parents.
// No code on this page recurses or nests elements, so a tree of any depth can be shown.
"use strict";

const content = JSON.parse(document.getElementById("content").textContent);
// For each node: its children, name, most typical categories, colour, and support or null.
const { children, labels, typical, colours, support } = content;
// For each category: its JPEGs and, if there is a confusion matrix, its mistakes. These are
// numbers of images if `tested` has each category's total, and otherwise shares.
const { pictures, tested, recall, takenFor, takenFrom } = content;
const userNamed = new Set(content.userNamed); // the categories, and the groups of a given taxonomy
const categories = pictures.length;
const root = children.length - 1;
const isLeaf = (node) => node < categories;

const parents = new Int32Array(children.length).fill(-1);
const sizes = new Int32Array(children.length);
children.forEach((below, node) => {
  for (const child of below) parents[child] = node;
  sizes[node] = below.reduce((sum, child) => sum + sizes[child], 0) || 1;
});

const state = {
  open: new Set(), // the unfolded groups
  selected: null,
  found: new Set(), // the search's matches
  holdingFound: new Set(), // the groups that have a match below them
};

// The groups that hold a node, from its parent up to the root.
function ancestors(node) {
  const path = [];
  for (let above = parents[node]; above >= 0; above = parents[above]) path.push(above);
  return path;
}

// The nodes in reading order, entering only the groups that `enter` accepts.
function walk(enter) {
  const nodes = [];
  for (const stack = [root]; stack.length; ) {
    const node = stack.pop();
    nodes.push(node);
    if (enter(node)) for (const child of [...children[node]].reverse()) stack.push(child);
  }
  return nodes;
}

// Unfolds `top`, and then the largest groups under it, until about `wanted` branches end in view.
function unfold(top, wanted) {
  for (let tips = [top]; tips.length < wanted; ) {
    const largest = tips.reduce((a, b) => (sizes[b] > sizes[a] ? b : a));
    if (isLeaf(largest)) break;
    state.open.add(largest);
    tips = tips.filter((tip) => tip !== largest).concat(children[largest]);
  }
}

// Unfolds the groups that hide a node, and returns them.
function unfoldAbove(node) {
  const folded = ancestors(node).filter((group) => !state.open.has(group));
  for (const group of folded) state.open.add(group);
  return folded;
}
