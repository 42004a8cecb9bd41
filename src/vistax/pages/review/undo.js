// Undo and redo, for the steps that were taken in this tab since the last run.
//
// A step has the changes that make it (`after`) and take it back (`before`), the `place` where it
// was taken, and a `summary`. Taking one back is a change like any other, so it holds after a save.

const UNDO_KEY = `vistax undo: ${location.pathname}`;
const MAX_UNDO = 200;

let steps = stored(UNDO_KEY, "sessionStorage");
if (steps?.build !== BUILD) steps = { build: BUILD, done: [], undone: [] };

// Gives whether the changes were made.
async function commitChecked(changes) {
  const rows = withChanges(store.rows, changes);
  return !changes.some(([, row]) => closesCircle(rows, row)) && store.commit(changes);
}

async function takeStep(changes, place, summary) {
  const before = changes.map(([key]) => [key, store.rows.get(key) ?? null]);
  if (!(await commitChecked(changes))) return false;
  steps.done = [...steps.done.slice(1 - MAX_UNDO), { before, after: changes, place, summary }];
  steps.undone = [];
  putInStorage(UNDO_KEY, steps, "sessionStorage");
  return true;
}

// Gives the step, or null if another tab has decided otherwise since.
async function retrace(from, to, present, wanted) {
  const step = from.pop();
  const stands = [...new Map(step[present])].every(
    ([key, row]) => effectOf(row) === effectOf(store.rows.get(key)),
  );
  const isMade = stands && (await commitChecked(step[wanted]));
  if (isMade) to.push(step);
  putInStorage(UNDO_KEY, steps, "sessionStorage");
  return isMade ? step : null;
}

const undoStep = () => retrace(steps.done, steps.undone, "after", "before");
const redoStep = () => retrace(steps.undone, steps.done, "before", "after");
