// The draft: what has been decided on this page, until a run has taken it up.
//
// It is a list of steps. A step has `changes` (pairs of a row's key and the new row, or null to
// remove it), the `place` where it was made, and the number of the first save that held it.

"use strict";

const byId = (id) => document.getElementById(id);
const content = JSON.parse(byId("content").textContent);
byId("content").remove(); // it may be tens of megabytes

// A rebuilt page has the same address, and so finds the draft of the one before it.
const STORAGE_KEY = `vistax review: ${content.title}: ${location.pathname}`;

let draft = { steps: [], saves: 0, savedTable: null, version: content.version, written: 0 };
let isStored = true;

function storedDraft() {
  try {
    return JSON.parse(localStorage.getItem(STORAGE_KEY));
  } catch {
    return null; // storage is blocked
  }
}

// Where storage is blocked or full, the tab's history entry still carries the draft over a reload.
function storeDraft() {
  draft.written = Math.max(Date.now(), draft.written + 1);
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify(draft));
    isStored = true;
  } catch {
    isStored = false;
  }
  try {
    if (!isStored || history.state) history.replaceState(isStored ? null : { draft }, "");
  } catch {
    // Browsers limit how often the entry may change. The warning before leaving still stands.
  }
}

// `isInForce(step)` tells whether the table that this page was built from holds a step.
function openDraft(isInForce) {
  for (const found of [storedDraft(), history.state?.draft]) {
    if (found?.written > draft.written) draft = found;
  }
  if (draft.version !== content.version) {
    // The table has changed. If it came from one of our saves, it has the last word on that save's
    // steps, some of which may since have been edited by hand.
    const applied = draft.steps
      .filter(isInForce)
      .reduce((last, step) => Math.max(last, step.save ?? 0), 0);
    draft.steps = draft.steps.filter((step) => (step.save ?? Infinity) > applied);
    Object.assign(draft, { version: content.version, savedTable: null });
  }
  storeDraft();
}

// Take up what the same page has decided in another tab. Gives false if that is a newer build of
// the page, as this one would then save a table that lacks the decisions in force.
function followOtherTabs() {
  const found = isStored ? storedDraft() : null;
  if (!(found?.written > draft.written)) return true;
  if (found.version !== content.version) {
    location.reload();
    return false;
  }
  draft = found;
  return true;
}
