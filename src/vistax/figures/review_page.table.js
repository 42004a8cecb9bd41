// The table of corrections: the rows in force, with the draft's steps on top.
//
// `content.inForce` has the rows, with a cell for each of `content.columns`, and `content.problems`
// says why a row matches nothing. `content.filed` lists the collection's own categories.

const isRenaming = (row) => row.action === "merge" || row.action === "rename";
const pairKey = (one, other) => JSON.stringify(["pair", ...[one, other].sort()]);
const categoryKey = (name) => JSON.stringify(["category", name]);
// A picture is known by its content, even if its file is renamed. Equal vectors are not one image.
const imageKey = ({ path, digest }) =>
  JSON.stringify(["image", (content.hasPictures && digest) || path]);

function keyOf(row) {
  if (row.action === "apart") return pairKey(row.category, row.to);
  return isRenaming(row) ? categoryKey(row.category) : imageKey(row);
}

const filed = new Set(content.filed);
const problems = new Map(content.inForce.map((row, number) => [row, content.problems[number]]));
const inForce = new Map();
for (const [number, row] of content.inForce.entries()) {
  inForce.set(inForce.has(keyOf(row)) ? `${keyOf(row)} ${number}` : keyOf(row), row);
}

let rows; // by key
function replayDraft() {
  rows = new Map(inForce);
  for (const [key, row] of draft.steps.flatMap((step) => step.changes)) {
    if (row) rows.set(key, row);
    else rows.delete(key);
  }
}

const sameEffect = (one, other) =>
  one?.action === other?.action && (one?.to || "") === (other?.to || "");
const isInForce = (step) => step.changes.every(([key, row]) => sameEffect(row, inForce.get(key)));

// What a category is called once every merge and renaming is made.
function finalName(name) {
  const seen = new Set();
  while (rows.has(categoryKey(name)) && !seen.has(name)) {
    seen.add(name);
    name = rows.get(categoryKey(name)).to;
  }
  return name;
}

function currentCategories() {
  const relabelled = [...rows.values()]
    .filter((row) => row.action === "relabel")
    .map((row) => row.to);
  return [
    ...new Set([...content.categories.map(({ name }) => name), ...relabelled].map(finalName)),
  ];
}

// Each of the following gives the changes for one step.

const adding = (row) => [[keyOf(row), row]];

function redirecting(from, to) {
  const pointing = [...rows].filter(([, row]) => row.to === from);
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
  const { action, category, to } = rows.get(key);
  const isLastName = action === "rename" && !filed.has(to) && finalName(to) === to;
  return [...(isLastName ? redirecting(to, category) : []), [key, null]];
}

// As vistax.tables.format_row writes it: quoted where need be, and never a formula.
const FORMULA = new RegExp(`^${content.formula}`);
function formatRow(cells) {
  const texts = cells.map((cell) => (FORMULA.test(cell) ? `'${cell}` : cell));
  return `${texts.map((text) => (/[\t\n\r"]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text)).join("\t")}\n`;
}

function tableText(table = rows) {
  const cellsOf = (row) =>
    content.columns.map((column) => (Object.hasOwn(row, column) ? row[column] : ""));
  return [content.columns, ...[...table.values()].map(cellsOf)].map(formatRow).join("");
}

function checksum(text) {
  let sum = text.length;
  for (let at = 0; at < text.length; at++) sum = (Math.imul(sum, 31) + text.charCodeAt(at)) | 0;
  return sum;
}

const tableInForce = checksum(tableText(inForce));
const hasUnsaved = () => checksum(tableText()) !== (draft.savedTable ?? tableInForce);

function markSaved() {
  draft.saves += 1;
  for (const step of draft.steps) step.save ??= draft.saves;
  draft.savedTable = checksum(tableText());
  storeDraft();
}
