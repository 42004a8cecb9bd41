// The views that are not a grid: possible new kinds, a sample's counts, and the help.

const number = (value) => Math.round(value).toLocaleString("en");
const message = (title, ...lines) =>
  element("article", { className: "end" }, element("h2", {}, title), ...lines);

// `open(screen)` shows one of the groups, to be named.
function kindsView(screens, open) {
  if (!screens.length) {
    return message("No new kind stands out.", paragraph("note", "Look again after more labels."));
  }
  const pictures = (images, count) =>
    images.slice(0, count).map((image) =>
      image.picture ? pictureOf({ path: image.path, picture: pictureAt(image, 256) }) : named(image.path),
    );
  function card(screen, at) {
    const [{ images, examples }] = screen.runs;
    return element(
      "button",
      { className: "kind", onclick: () => open(screen) },
      element(
        "b",
        {},
        `Group ${at + 1} `,
        element("small", {}, counted(screen.size, "image")),
        screen.standsOut && element("mark", {}, "Stands out"),
      ),
      element("div", {}, ...pictures(images, 8)),
      screen.nearest && element("span", { className: "note" }, "Nearest known: ", named(screen.nearest)),
      element("div", { className: "known" }, ...pictures(examples, 6)),
    );
  }
  return element(
    "article",
    {},
    paragraph("note", "Groups of like images that may be a new category, the likeliest first. Choose one to name it."),
    element("div", { className: "kinds" }, ...screens.map(card)),
  );
}

// `on` has `check(category)`, `revisit(category)` and `rename()`.
function countsView(rows, sample, isComplete, on) {
  const hasRanges = rows.some((row) => row.high !== null);
  const isOpenEnded = ({ low, high }) => low !== null && high === null; // the saved model lacks it
  const largest = Math.max(1, ...rows.map((row) => row.count));
  const cell = (...children) => element("td", {}, ...children);
  const link = (label, title, onclick) => element("button", { title, onclick }, label);
  function line({ category, count, low, high, checked, kind }) {
    const bar = element("div", { className: "share" }, element("i"), element("i"));
    bar.firstChild.style.width = `${(100 * count) / largest}%`;
    bar.lastChild.style.width = `${(100 * checked) / largest}%`;
    const [name, atLeast] = [named(category), isOpenEnded({ low, high })];
    return element(
      "tr",
      {},
      element("th", { scope: "row" }, kind === "category" ? link(name, "Check these next", () => on.check(category)) : name),
      cell(atLeast ? `at least ${number(count)}` : number(count)),
      cell(atLeast ? "not known yet" : low === high ? "" : `${number(low)} to ${number(high)}`),
      cell(checked > 0 && link(number(checked), "See them again", () => on.revisit(category))),
      cell(bar),
    );
  }
  const headings = ["Category", "Count", hasRanges ? "90% range" : "", "Checked", ""];
  const download = element("a", { id: "download", href: addressOf("/counts.tsv") }, "Download, by sample");
  return element(
    "article",
    { className: "counts" },
    element(
      "div",
      { className: "heading" },
      element("h2", {}, sample === null ? "All samples together" : sample),
      isComplete && download,
      element("button", { id: "rename", onclick: on.rename }, "Rename or merge…"),
    ),
    paragraph(
      "note",
      !isComplete && "These are only the images that have been read so far. ",
      "A checked image counts as you labelled it. The others are estimated. Choose a category to check it next.",
      rows.some(isOpenEnded) &&
        " “At least” marks a category that the saved model lacks: until you train again, only its checked images count.",
    ),
    element(
      "table",
      {},
      element("thead", {}, element("tr", {}, ...headings.map((text) => element("th", {}, text)))),
      element("tbody", {}, ...rows.toSorted((one, other) => other.count - one.count).map(line)),
    ),
  );
}

const KEYS = [
  ["Click, tap or Space", "Mark a picture as odd: it is not of this category"],
  ["Shift and click", "Mark all from the last one to this one"],
  ["Enter", "Confirm the rest, and go on"],
  ["D", "Confirm down to this picture, and leave the others for later"],
  ["Arrows", "Move among the pictures"],
  ["1, 2, 3", "Say what the picture is, from the model's guesses"],
  ["O", "Say what it is, from all categories or a new one"],
  ["0", "Cannot tell: never ask again"],
  ["E or right click", "Enlarge, and compare with known examples"],
  ["N", "Name the group, or give all of them another category"],
  ["S", "Skip this screen"],
  ["U, Y", "Undo, redo"],
  ["+, −", "Larger or smaller pictures"],
];

// `resize(steps)` changes the size of the pictures.
function showHelp(resize) {
  const row = ([key, what]) => element("tr", {}, element("th", {}, key), element("td", {}, what));
  const sizing = (label, steps) => {
    const button = element("button", { type: "button", onclick: () => resize(steps) }, label);
    button.dataset.repeats = "";
    return button;
  };
  const closing = closingButton("Close");
  closing.prepend(sizing("Smaller pictures", -1), sizing("Larger pictures", 1));
  const dialog = element(
    "dialog",
    { id: "keys", ariaLabel: "Help", onclose: () => dialog.remove() },
    element("h2", {}, "Mark the odd ones out, and confirm the rest"),
    paragraph("note", "Only pictures that have been in view are confirmed. Each confirmation is saved at once."),
    element("table", {}, ...KEYS.map(row)),
    closing,
  );
  document.body.append(dialog);
  dialog.showModal();
}
