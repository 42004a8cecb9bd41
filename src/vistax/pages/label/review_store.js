// The review's store (see review/store.js) where a server writes the table at each decision.

const store = (() => {
  let version = content.present.version;
  let earlierCommit = Promise.resolve();

  function take(present) {
    version = present.version;
    store.rows = new Map([...byKey(present.entries)].map(([key, { row }]) => [key, row]));
  }

  // The server changes only a table that this tab has seen. If another tab or an editor was first,
  // the changes are tried again, unless they are about the very same rows.
  async function send(changes) {
    const effects = () => changes.map(([key]) => effectOf(store.rows.get(key))).join("\n");
    const [before, final] = [effects(), new Map(changes)];
    const present = await ask("review", {
      version,
      remove: [...final.keys()].map((key) => store.rows.get(key)).filter(Boolean),
      add: [...final.values()].filter(Boolean),
    });
    take(present);
    return present.isMade || (effects() === before && send(changes));
  }

  async function commit(changes) {
    try {
      store.warning = "";
      return await send(changes);
    } catch (error) {
      store.warning = `Not saved. ${error.message}`;
      return false;
    }
  }

  return {
    warning: "",
    open(onChange) {
      take(content.present);
      const back = element("a", { id: "back", href: addressOf("/") }, "New images");
      if (content.present.hasNewImages) byId("tabs").after(back);
      addEventListener("focus", async () => {
        const known = version;
        await store.commit([]);
        if (version !== known) onChange();
      });
      return "Each decision is saved as you make it.";
    },
    commit: (changes) => (earlierCommit = earlierCommit.then(() => commit(changes))),
    pending(key) {
      const [now, applied] = [store.rows.get(key), inForce.get(key)];
      return effectOf(now) === effectOf(applied) ? null : { isSaved: true, about: now ?? applied };
    },
    pendingKeys: () => [...new Set([...inForce.keys(), ...store.rows.keys()])].filter(store.pending),
  };
})();
