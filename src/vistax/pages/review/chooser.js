// The category chooser: a dialog in which a name is searched for, or a new one typed.

const MAX_CHOICES = 200;

const searchable = (name) =>
  name
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/[\s_]+/g, " ")
    .toLowerCase();

// The names that hold the text, in three lists: those that differ from it at most in case, accents
// or spaces; those that start with it; and the rest, with the start of a word first.
function matchingNames(names, typed) {
  const wanted = searchable(typed);
  const [same, starting, byWord, inside] = [[], [], [], []];
  for (const name of names) {
    const own = searchable(name);
    if (name === typed) same.unshift(name);
    else if (own === wanted) same.push(name);
    else if (own.startsWith(wanted)) starting.push(name);
    else if (own.split(/[^\p{L}\p{N}]/u).some((word) => word.startsWith(wanted))) byWord.push(name);
    else if (own.includes(wanted)) inside.push(name);
  }
  return { same, starting, others: [...byWord, ...inside] };
}

// What to offer, as pairs of a name and its label, and the number of the one that Enter takes.
// Enter never turns what was typed into another name. Nor does it make a category of text such as
// "cray", which may as well be short for "crayfish": then nothing is selected at first.
function choicesFor(typed, { names, oldLabel = (name) => name, newLabel }) {
  const { same, starting, others } = matchingNames(names, typed);
  const found = [...same, ...starting, ...others];
  const options = found.slice(0, MAX_CHOICES).map((name) => [name, oldLabel(name)]);
  const label = typed && same[0] !== typed && newLabel?.(typed);
  // Among many names that start alike, the new one stays in sight.
  if (label) options.splice(same.length || Math.min(starting.length, 3), 0, [typed, label]);
  const isClear = same.length || (label ? !starting.length : !newLabel && found.length === 1);
  return { options, selected: typed && isClear ? 0 : -1, found: found.length };
}

// Calls `then` with a name, unless the user cancels. `question` has a `title` and the `names` to
// choose from. Its `oldLabel(name)` words one of them, and `newLabel(name)` allows any other.
function chooseCategory(question, then) {
  const title = element("h2", { id: "choice-title" }, question.title);
  const input = element("input", {
    id: "choice",
    role: "combobox",
    ariaExpanded: true,
    ariaLabel: question.title,
    placeholder: "Type a name",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: false,
    enterKeyHint: "done",
  });
  input.setAttribute("aria-controls", "choices");
  const count = element("p", { id: "choice-count", className: "note", role: "status" });
  const list = element("div", { id: "choices", role: "listbox", ariaLabel: "Categories" });
  const dialog = element(
    "dialog",
    { id: "chooser", ariaLabel: question.title, onclose: () => dialog.remove() },
    ...[title, input, count, list, closingButton("Cancel")],
  );
  let options, selected, found;

  function finish(name) {
    dialog.close();
    dialog.remove();
    then(name);
  }
  function select(number) {
    selected = number;
    [...list.children].forEach((option, at) => (option.ariaSelected = at === selected));
    list.children[selected]?.scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", list.children[selected]?.id ?? "");
  }
  input.oninput = () => {
    const typed = input.value.trim();
    ({ options, selected, found } = choicesFor(typed, question));
    list.replaceChildren(
      ...options.map(([name, label], at) =>
        element("div", { id: `option${at}`, role: "option", onclick: () => finish(name) }, label),
      ),
    );
    list.scrollTop = 0;
    const all = counted(question.names.length, "category", "categories");
    count.textContent = typed ? `Found ${found.toLocaleString("en")} of ${all}.` : `${all}.`;
    if (found > MAX_CHOICES) count.append(` The first ${MAX_CHOICES} are listed: type to narrow.`);
    else if (list.scrollHeight > list.clientHeight) count.append(" Scroll for more, or type.");
    select(selected);
  };
  input.onkeydown = (event) => {
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || !(move || event.key === "Enter")) return;
    event.preventDefault();
    if (move) select(Math.max(0, Math.min(options.length - 1, selected + move)));
    else if (options[selected]) finish(options[selected][0]);
    else if (input.value.trim() && options.length) select(0);
  };
  document.body.append(dialog);
  dialog.showModal();
  input.oninput();
}
