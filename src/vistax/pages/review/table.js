// The table of corrections as a map from a key to a row, and as the text of a file.
//
// A key says what a row is about, so a later decision takes the place of an earlier one. A change
// is a pair of a key and its new row, or null to remove the row.

const isRenaming = (row) => row.action === "merge" || row.action === "rename";
const isAboutNewImage = (row) => row.action === "label" || row.action === "reject";
const pairKey = (one, other) => JSON.stringify(["pair", ...[one, other].sort()]);
const categoryKey = (name) => JSON.stringify(["category", name]);
const imageKey = (id) => JSON.stringify(["image", id]);
const copyKey = (id, category) => JSON.stringify(["copy", id, category]);
// For a second row with the same key, such as one about an identical file.
const pathKey = (key, path) => `${key} ${path}`;

// `id` is that of the image, if the row is about one.
function keyOf(row, id) {
  if (row.action === "apart") return pairKey(row.category, row.to);
  if (isAboutNewImage(row)) {
    const rejected = row.action === "reject" ? row.to : "";
    return JSON.stringify([row.action, row.source ?? "", row.path, rejected]);
  }
  if (isRenaming(row)) return categoryKey(row.category);
  return row.action === "drop_copy" ? copyKey(id, row.category) : imageKey(id);
}

function byKey(entries) {
  const found = new Map();
  for (const entry of entries) {
    let key = keyOf(entry.row, entry.id);
    while (found.has(key)) key = pathKey(key, entry.row.path);
    found.set(key, entry);
  }
  return found;
}

const entriesInForce = byKey(content.table.inForce);
const inForce = new Map([...entriesInForce].map(([key, { row }]) => [key, row]));

// Rows under one key that have the same effect are the same decision. No row has the effect "".
// What is kept is the label of one file, which identical files in other categories then take.
const effectOf = (row) =>
  row ? `${row.action} ${(row.action === "keep" ? row.category : row.to) ?? ""}` : "";

function withChanges(rows, changes) {
  const changed = new Map(rows);
  for (const [key, row] of changes) {
    if (row) changed.set(key, row);
    else changed.delete(key);
  }
  return changed;
}

// A category's name, and each that merging and renaming then give it.
function successiveNames(rows, name) {
  const names = [name];
  let next;
  while ((next = rows.get(categoryKey(names.at(-1)))?.to) && !names.includes(next)) names.push(next);
  return names;
}

// A run refuses renamings that go round in a circle.
function closesCircle(rows, row) {
  if (!row || !isRenaming(row)) return false;
  return row.to !== row.category && successiveNames(rows, row.to).includes(row.category);
}

// As vistax.tables.format_row writes it: quoted where need be, and never a formula.
const FORMULA = new RegExp(`^${content.table.formula}`);
function formatRow(cells) {
  const quoted = (text) => (/[\t\n\r"]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  return `${cells.map((cell) => quoted(FORMULA.test(cell) ? `'${cell}` : cell)).join("\t")}\n`;
}

function crc32(text) {
  let crc = -1;
  for (const byte of new TextEncoder().encode(text)) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc >>> 0;
}

// With the record of vistax.collection.correcting.table_record. `included` maps a draft's name to its last change.
function tableText(rows, included) {
  const { columns, checksum: parent } = content.table;
  const body = [...rows.values()].map((row) =>
    columns.map((column) => (Object.hasOwn(row, column) ? row[column] : "")),
  );
  const sum = body.reduce((total, cells) => (total + crc32(cells.slice(0, 4).join("\t"))) >>> 0, 0);
  const changes = Object.entries(included).map(([draft, number]) => ` ${draft}:${number}`);
  const record = `saved ${sum.toString(16).padStart(8, "0")} from ${parent} after${changes.join("")}`;
  return [[...columns, record], ...body.map((cells) => [...cells, ""])].map(formatRow).join("");
}
