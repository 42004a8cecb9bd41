// Where a draft is kept: in the browser's storage, under the page's address and its collection.

const STORAGE_PREFIX = `vistax draft: ${location.pathname}: `;
const storageKey = (draft) => STORAGE_PREFIX + draft.name;

// Storage may be blocked, in which case even reading it throws.
function stored(key, storage = "localStorage") {
  try {
    return JSON.parse(window[storage].getItem(key));
  } catch {
    return null;
  }
}

function storedKeys() {
  try {
    return Object.keys(localStorage);
  } catch {
    return [];
  }
}

// Gives whether it worked.
function putInStorage(key, value, storage = "localStorage") {
  try {
    window[storage].setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

// The tab's entry in the browser's history holds a value over a reload, whatever the storage does.
function carry(values) {
  try {
    history.replaceState({ ...history.state, ...values }, "");
  } catch {
    // Browsers limit how often the entry may change. The warning before leaving still stands.
  }
}

function storeDraft(draft) {
  draft.written = Math.max(Date.now(), draft.written + 1);
  const isStored = putInStorage(storageKey(draft), draft);
  if (!isStored || history.state?.changes) carry({ changes: isStored ? null : draft });
  return isStored;
}

// A collection is known by its images and not by its name, so it may be renamed, grow or shrink.
// Two samples of the lowest hashes are compared over the range that both cover.
function isThisCollection({ sample, reach }) {
  const limit = Math.min(reach, content.collection.reach);
  const [theirs, ours] = [sample, content.collection.sample].map(
    (hashes) => new Set(hashes.filter((hash) => hash <= limit)),
  );
  const shared = [...theirs].filter((hash) => ours.has(hash)).length;
  return shared > Math.min(theirs.size, ours.size) / 2;
}

function findDraft() {
  const keys = storedKeys().filter((key) => key.startsWith(STORAGE_PREFIX));
  return [...keys.map((key) => stored(key)), history.state?.changes]
    .filter((draft) => draft && isThisCollection(draft.collection))
    .sort((one, other) => other.written - one.written)[0];
}
