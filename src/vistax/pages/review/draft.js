// The draft: the changes that this browser has made, and that no applied table includes yet.
//
// Every change is numbered, an undo too, and a saved table records the last number that it includes.
// So when a run has applied a table, the draft forgets exactly the changes that were in it, and from
// then on the table alone speaks for them.
//
// `changes` has the latest change under each key:
//   row      the new row, or null
//   number   its number
//   about    the last row that there was, to describe a withdrawal by
//   base     the effect of the table's row, when the draft last saw the table
//   saves    pairs of the draft's count at a save, and the effect that was saved, if it was a new one

function newDraft() {
  const name = crypto.getRandomValues(new Uint32Array(1))[0].toString(36);
  return { name, count: 0, changes: {}, written: 0 };
}

const draftChanges = (draft) => Object.entries(draft.changes).map(([key, { row }]) => [key, row]);
const isUnsaved = ({ row, base, saves }) => effectOf(row) !== (saves.at(-1)?.[1] ?? base);
// A change back to what the table says still counts while a saved file says otherwise.
const isNeedless = ({ row, base, saves }) => effectOf(row) === base && !saves.length;

function addToDraft(draft, changes) {
  draft.count += 1;
  for (const [key, row] of changes) {
    const earlier = draft.changes[key];
    const base = effectOf(inForce.get(key));
    const change = { row, number: draft.count, base, saves: earlier?.saves ?? [] };
    if (!row) change.about = earlier?.row ?? earlier?.about ?? inForce.get(key);
    delete draft.changes[key]; // the latest comes last
    if (!isNeedless(change)) draft.changes[key] = change;
  }
}

function markSaved(draft) {
  for (const change of Object.values(draft.changes).filter(isUnsaved)) {
    change.saves.push([draft.count, effectOf(change.row)]);
  }
}

// Set the draft against the table that this page was built from. Gives the number of decisions that
// gave way, because the table has since been given another decision about the same thing.
function catchUp(draft) {
  const applied = content.table.applied[draft.name] ?? 0;
  draft.count = Math.max(draft.count, applied);
  let overruled = 0;
  for (const [key, change] of Object.entries(draft.changes)) {
    const expected = change.saves.findLast(([count]) => count <= applied)?.[1] ?? change.base;
    const [own, actual] = [effectOf(change.row), effectOf(inForce.get(key))];
    change.base = actual;
    change.saves = change.saves.filter(([count]) => count > applied);
    const givesWay = actual !== expected && actual !== own && (actual !== "" || own === expected);
    if (change.number <= applied || givesWay || isNeedless(change)) delete draft.changes[key];
    if (change.number > applied && givesWay && own !== expected) overruled += 1;
  }
  for (const [key, row] of draftChanges(draft).reverse()) {
    if (row && isRenaming(row) && closesCircle(withChanges(inForce, draftChanges(draft)), row)) {
      delete draft.changes[key];
      overruled += 1;
    }
  }
  return overruled;
}
