// The two dialogs: choosing a category, and what to do with the saved table.

const CHOICES_SHOWN = 8;

// Text is only ever added as text, so no name can become markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(
    ...children.filter((child) => child !== null && child !== undefined && child !== false),
  );
  return made;
}

const searchable = (name) =>
  name
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/[\s_]+/g, " ")
    .toLowerCase();

// The names that hold the text: first the same name, then those in which it starts a word.
function matching(names, typed) {
  const wanted = searchable(typed);
  const rank = (name) => {
    const own = searchable(name);
    const startsWord = own.split(/[^\p{L}\p{N}]/u).some((word) => word.startsWith(wanted));
    return [
      name === typed,
      own === wanted,
      own.startsWith(wanted),
      startsWord,
      own.includes(wanted),
    ].indexOf(true);
  };
  const ranked = names.map((name) => [rank(name), name]).filter(([place]) => place >= 0);
  return ranked.sort(([one], [other]) => one - other).map(([, name]) => name);
}

// Calls `then` with a name. `newName` describes a name that no category has, if one is allowed;
// `prefersNew` offers it before any name that merely resembles it.
function choose({ title, except, oldName = (name) => name, newName, prefersNew }, then) {
  const [dialog, input, list] = ["chooser", "choice", "choices"].map(byId);
  const names = currentCategories();
  let options, selected;

  function finish(name) {
    dialog.close();
    then(name);
  }
  function draw() {
    const option = ([name, label], number) =>
      element(
        "div",
        {
          id: `option${number}`,
          role: "option",
          ariaSelected: number === selected,
          onclick: () => finish(name),
        },
        label,
      );
    list.replaceChildren(...options.map(option));
    input.setAttribute("aria-activedescendant", `option${selected}`);
  }
  input.oninput = () => {
    const typed = input.value.trim();
    const found = matching(names, typed)
      .filter((name) => name !== except)
      .slice(0, CHOICES_SHOWN);
    options = found.map((name) => [name, oldName(name)]);
    if (typed && !names.includes(typed)) {
      const isFormer = finalName(typed) !== typed && finalName(typed) !== except;
      const label = isFormer ? `${oldName(finalName(typed))} (once “${typed}”)` : newName?.(typed);
      if (label) options.splice(prefersNew ? 0 : options.length, 0, [typed, label]);
    }
    selected = typed ? 0 : -1; // Enter alone chooses nothing
    draw();
  };
  input.onkeydown = (event) => {
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || !(move || event.key === "Enter")) return;
    event.preventDefault();
    if (move) {
      selected = Math.max(0, Math.min(options.length - 1, selected + move));
      draw();
    } else if (options[selected]) {
      finish(options[selected][0]);
    }
  };
  byId("choice-title").textContent = title;
  input.value = "";
  input.oninput();
  dialog.showModal();
}

function saveTable() {
  const { table, command, setting, replaces_unread: replacesUnread } = content.nextRun;
  const name = table.split("/").pop();
  // By the byte order mark, a spreadsheet knows that the text is UTF-8.
  const file = new Blob(["\ufeff", tableText()], { type: "text/tab-separated-values" });
  element("a", { href: URL.createObjectURL(file), download: name }).click();
  markSaved();

  byId("file-name").textContent = name;
  byId("table").textContent = table;
  byId("replacing").textContent = replacesUnread
    ? "A table is there already, which this run did not apply. Add its rows to the new one first."
    : "Let it replace an older one: it holds all your decisions so far.";
  byId("instruction").textContent = command
    ? "Type this:"
    : `Run the same command again${setting ? ", with this added to its --config:" : "."}`;
  byId("command").textContent = command ?? setting ?? "";
  byId("copy").hidden = !byId("command").textContent;
  byId("copy").textContent = "Copy";
  byId("steps").showModal();
  byId("close").focus();
}

byId("copy").onclick = async () => {
  getSelection().selectAllChildren(byId("command"));
  try {
    await navigator.clipboard.writeText(byId("command").textContent);
    byId("copy").textContent = "Copied";
  } catch {
    byId("copy").textContent = "Selected: copy it now";
  }
};
