// The draft's first format, which vistax 0.1.0 left in browsers.
//
// It was stored under the collection's name and the page's address, as a list of `steps`. A step had
// `changes`, and the number of the first `save` that held it. `version` told one table from another.

const firstFormatId = ({ path, digest }) => (content.hasPictures && digest) || path;

// That format knew nothing of a collection but its name. So it is taken for this collection's if
// it names one of its images, or else if it names no image or category that tells against that.
function fitsThisCollection(rows) {
  const digests = new Map(content.images.map(({ path, digest }) => [path, digest]));
  const [shown, sampled] = [new Set(digests.values()), new Set(content.collection.sample)];
  const isKnown = (digest) => shown.has(digest) || sampled.has(crc32(digest.split(":").at(-1)));
  if (rows.some(({ digest }) => digest && isKnown(digest))) return true;
  const names = new Set([...content.filed, ...[...rows, ...inForce.values()].map(({ to }) => to)]);
  return rows.every(
    ({ path, digest, category }) =>
      (!category || names.has(category)) && !(digest && digests.get(path)),
  );
}

// Tables had no record then. If the table has changed, and holds a decision that was first in some
// save, then that save was applied, and the table has the last word on all that was in it.
function stepsNotApplied({ steps, version }) {
  if (version === content.table.version) return steps;
  const firstSaves = new Map();
  for (const { changes, save } of steps) {
    for (const [key, row] of changes) {
      const isInForce = row && effectOf(row) === effectOf(inForce.get(key));
      if (isInForce && !firstSaves.has(key)) firstSaves.set(key, save ?? 0);
    }
  }
  const applied = Math.max(0, ...firstSaves.values());
  return steps.filter((step) => (step.save ?? Infinity) > applied);
}

// Add this collection's drafts of that format to `draft`. Gives the keys that they were stored under.
function migrateInto(draft) {
  const ids = new Map(content.table.inForce.map(({ row, id }) => [firstFormatId(row), id]));
  for (const image of content.images) ids.set(firstFormatId(image), image.id);
  const keysInOrder = [...inForce.keys()];
  const rekeyed = ([key, row], isSameTable) => {
    // A second row about the same thing had its number in the table after its key.
    const number = key.match(/\] (\d+)$/)?.[1];
    if (number) return [isSameTable ? keysInOrder[number] : key, row];
    const [kind, id] = JSON.parse(key);
    return [kind === "image" ? imageKey(ids.get(id) ?? id) : key, row];
  };
  const found = storedKeys()
    .filter((key) => key.startsWith("vistax review: ") && key.endsWith(`: ${location.pathname}`))
    .map((key) => ({ ...stored(key), key }));
  if (history.state?.draft) found.push(history.state.draft);
  const rowsOf = ({ steps }) => steps.flatMap((step) => step.changes.map(([, row]) => row));
  const own = found.filter((old) => old.steps && fitsThisCollection(rowsOf(old).filter(Boolean)));
  for (const old of own.sort((one, other) => one.written - other.written)) {
    const isSameTable = old.version === content.table.version;
    const steps = old.steps.map(({ changes, save }) => ({
      changes: changes.map((change) => rekeyed(change, isSameTable)),
      save,
    }));
    for (const step of stepsNotApplied({ ...old, steps })) addToDraft(draft, step.changes);
  }
  if (history.state?.draft) carry({ draft: null });
  return own.map(({ key }) => key).filter(Boolean);
}
