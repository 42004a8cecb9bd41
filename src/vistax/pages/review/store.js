// The store: all that the rest of the page knows of how decisions are saved.
//
//   open(onChange)   start, and give a message for the user, or "". Calls `onChange` whenever
//                    anything below changes other than by `commit`
//   rows             the table with every change made, by key
//   commit(changes)  make changes; its promise tells whether they were made
//   pending(key)     null if the row under that key, or its absence, is what the last run applied;
//                    otherwise whether it `isSaved`, and the row that it is `about`
//   pendingKeys()    the keys that it gives this for, the latest last
//   save()           hand the table to the user; absent where `commit` writes the table itself
//   warning          what stands in the way of keeping decisions, or ""
//
// This one is for a page that is opened as a file. It keeps a draft in the browser, and downloads
// the table.

const store = (() => {
  const ANSWER_MILLISECONDS = 2000;
  let draft, isStored, isReloading, onChange;

  function keep() {
    isStored = storeDraft(draft);
    store.rows = withChanges(inForce, draftChanges(draft));
    store.warning = isStored
      ? ""
      : "This browser cannot store your decisions. Save them before you close the page.";
  }

  function reload(saving = false) {
    isReloading = true;
    carry({ saving: saving && draft.name });
    location.reload();
  }

  // Take up what the page has decided in another tab. Gives false if that one is from a later run.
  function followOtherTabs() {
    const found = stored(storageKey(draft));
    if (!(found?.written > draft.written)) return true;
    if (found.build !== BUILD) return false;
    draft = found;
    store.rows = withChanges(inForce, draftChanges(draft));
    return true;
  }

  // Whether a run has replaced this page's file. A file cannot be fetched, but it can be loaded in a
  // frame, where its first script answers and stops. There is no answer while a run is writing it.
  function isOutOfDate() {
    const frame = element("iframe", { hidden: true, src: `${location.pathname}?build` });
    let onMessage;
    return new Promise((resolve) => {
      onMessage = ({ source, data }) => source === frame.contentWindow && resolve(data !== BUILD);
      addEventListener("message", onMessage);
      setTimeout(resolve, ANSWER_MILLISECONDS, false);
      document.body.append(frame);
    }).finally(() => {
      removeEventListener("message", onMessage);
      frame.remove();
    });
  }

  function download() {
    const text = tableText(store.rows, { ...content.table.applied, [draft.name]: draft.count });
    markSaved(draft);
    keep();
    downloadTable(text);
    onChange();
  }

  function listen() {
    addEventListener("storage", ({ key }) => {
      if (key !== storageKey(draft)) return;
      if (followOtherTabs()) onChange();
      else reload();
    });
    addEventListener("focus", async () => (await isOutOfDate()) && !isReloading && reload());
    addEventListener("beforeunload", (event) => {
      const hasUnsaved = Object.values(draft.changes).some(isUnsaved);
      if (!isStored && hasUnsaved && !isReloading) event.preventDefault();
    });
  }

  let isSaving = false;
  return {
    open(listener) {
      onChange = listener;
      draft = { ...(findDraft() ?? newDraft()), build: BUILD, collection: content.collection };
      const overruled = catchUp(draft);
      const migrated = migrateInto(draft);
      keep();
      if (isStored) for (const key of migrated) localStorage.removeItem(key);
      listen();
      if (history.state?.saving === draft.name) setTimeout(download);
      if (history.state?.saving) carry({ saving: false });
      return overruled
        ? `${counted(overruled, "pending decision")} gave way to later changes in the table.`
        : "";
    },
    async commit(changes) {
      if (!followOtherTabs()) {
        reload();
        return false;
      }
      addToDraft(draft, changes);
      keep();
      return true;
    },
    pending(key) {
      const change = draft.changes[key];
      if (!change || (!isUnsaved(change) && effectOf(change.row) === change.base)) return null;
      return { isSaved: !isUnsaved(change), about: change.row ?? change.about };
    },
    pendingKeys: () => Object.keys(draft.changes).filter(store.pending),
    // A page from before a run would save a table without the decisions that this run applied.
    async save() {
      if (isSaving) return;
      isSaving = true;
      if ((await isOutOfDate()) || !followOtherTabs()) return reload(true);
      download();
      isSaving = false;
    },
  };
})();
