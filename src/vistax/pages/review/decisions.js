// What the rows in the store mean for images and categories, and the changes that each decision makes.

const filed = new Set(content.filed);
const finalName = (name) => successiveNames(store.rows, name).at(-1);

// Those that the run used, those that a withdrawn merge brings back, and the new ones.
function currentCategories() {
  const used = content.categories.map(({ name }) => name);
  const merged = [...inForce.values()].filter(isRenaming).map((row) => row.category);
  const relabelled = [...store.rows.values()].filter((row) => row.action === "relabel");
  const names = [...used, ...merged].filter((name) => filed.has(name));
  const all = new Set([...names, ...relabelled.map((row) => row.to)].map(finalName));
  return [...all].sort(new Intl.Collator(undefined, { numeric: true }).compare);
}

function labelKey({ id, path }) {
  const own = pathKey(imageKey(id), path);
  return store.rows.has(own) ? own : imageKey(id);
}

// The key of the row that decides about an image, whether or not there is such a row.
function keyAbout(image) {
  const dropped = copyKey(image.id, image.category);
  return store.rows.has(dropped) ? dropped : labelKey(image);
}

// An image's category before any merge or renaming; null if it is dropped.
function labelOf(image) {
  const row = store.rows.get(keyAbout(image));
  if (row?.action.startsWith("drop")) return null;
  if (row?.action === "relabel") return row.to;
  return (image.hasCopyElsewhere && row?.category) || image.category;
}

function describe({ action, path, digest, category, to }) {
  return {
    keep: `Keep ${path || digest}`,
    relabel: `Relabel ${path || digest} as “${to}”`,
    drop: `Drop ${path || digest}`,
    drop_copy: `Drop the copy ${path || digest}`,
    label: to ? `Label ${path} as “${to}”` : `Set ${path} aside`,
    reject: `${path} is not “${to}”`,
    merge: `Merge “${category}” into “${to}”`,
    rename: `Rename “${category}” as “${to}”`,
    apart: `Keep “${category}” and “${to}” apart`,
  }[action];
}

// Each of the following gives the changes for one step. The last change is the one to describe.

const adding = (row) => [[keyOf(row), row]];

function deciding(image, action, to = "") {
  const { id, path, category, digest } = image;
  const [key, dropped] = [labelKey(image), copyKey(id, category)];
  const earlier = store.rows.get(key);
  const isOwn = earlier && (earlier.category === category || earlier.path === path);
  // The cells of the user's own columns stay.
  const row = { ...(isOwn && earlier), action, path, category, to, digest };
  if (action === "drop" && image.hasCopyElsewhere) {
    return [...(isOwn ? [[key, null]] : []), [dropped, { ...row, action: "drop_copy" }]];
  }
  return [...(store.rows.has(dropped) ? [[dropped, null]] : []), [key, row]];
}

// A label that only a merge makes the image's own is a relabelling, so that it outlasts the merge.
const labelling = (image, name) =>
  name === image.category && finalName(name) === name
    ? deciding(image, "keep")
    : deciding(image, "relabel", finalName(name));

function redirecting(from, to) {
  const pointing = [...store.rows].filter(([, row]) => row.to === from && row.action !== "apart");
  return pointing.map(([key, row]) => [
    key,
    isRenaming(row) && row.category === to ? null : { ...row, to },
  ]);
}

function renaming(from, to) {
  if (finalName(to) !== from) {
    const action = currentCategories().includes(finalName(to)) ? "merge" : "rename";
    return adding({ action, category: from, to: finalName(to) });
  }
  // Back to an earlier name. One more row would close a circle, so the earlier row gives way.
  const own = filed.has(from) ? adding({ action: "rename", category: from, to }) : [];
  return [...redirecting(from, to), [categoryKey(to), null], ...own];
}

// Images that were moved to a category under its new name follow it back to the old one.
function withdrawing(key) {
  const { action, category, to } = store.rows.get(key);
  const isLastName = action === "rename" && !filed.has(to) && finalName(to) === to;
  return [...(isLastName ? redirecting(to, category) : []), [key, null]];
}
