// The list of decisions, each with its picture and its state.

const LISTED_AT_ONCE = 200;
let listedCount = LISTED_AT_ONCE;

// Rows that a table from an out-of-date page took away, and that are not back yet.
const lostRows = () =>
  [...byKey(content.table.lost)]
    .filter(([key, { row }]) => !store.pending(key) && effectOf(row) !== effectOf(inForce.get(key)))
    .map(([key, { row }]) => ({ key, row, isLost: true }));

// The rows about new images are the labelling page's. This one only carries them along.
const decisionCount = () => [...store.rows.values()].filter((row) => !isAboutNewImage(row)).length;

// First what needs attention, then what is pending, then what is applied; of each, the latest first.
function listedRows() {
  const pending = store.pendingKeys().map((key) => ({ key, row: store.pending(key).about }));
  const applied = [...inForce]
    .filter(([key, row]) => !store.pending(key) && !isAboutNewImage(row))
    .map(([key, row]) => ({ key, row }))
    .reverse();
  const hasProblem = ({ key }) => entriesInForce.get(key).problem;
  return [
    ...lostRows(),
    ...applied.filter(hasProblem),
    ...pending.reverse(),
    ...applied.filter((each) => !hasProblem(each)),
  ];
}

// `decide(changes)` takes a step, `revisit(key, row)` shows a row's question, and `redraw` the list.
function decisionList({ decide, revisit, redraw }) {
  function item({ key, row, isLost }) {
    const question = questionBehind(key, row);
    const images = question?.pair?.map((name) => typicalOf(name)[0]) ?? [question?.image];
    const shown = [...new Set(images)].filter((image) => image?.picture);
    const stands = !isLost && store.rows.has(key);
    const verb = stands ? "Withdraw" : "Restore";
    const onclick = () => decide(stands ? withdrawing(key) : [[key, row]]);
    const lost = element("mark", { className: "state problem" }, "Lost when the table was replaced");
    return element(
      "li",
      {},
      element(
        "button",
        { className: "revisit", disabled: !question, onclick: () => revisit(key, row) },
        content.hasPictures && element("div", { className: "thumbnails" }, ...shown.map(pictureOf)),
        element(
          "div",
          {},
          element(stands ? "span" : "s", {}, describe(row)),
          !stands && !isLost && " Withdrawn.",
          isLost ? lost : stateBadge(key),
        ),
      ),
      element("button", { onclick, ariaLabel: `${verb}: ${describe(row)}` }, verb),
    );
  }
  const rows = listedRows();
  if (!rows.length) {
    return element("article", { className: "end" }, element("h2", {}, "No decisions yet."));
  }
  function showMore() {
    listedCount += 5 * LISTED_AT_ONCE;
    redraw();
  }
  const rest = rows.length - listedCount;
  return element(
    "article",
    {},
    paragraph("note", "Choose a decision to see its question again."),
    element("ul", { className: "decisions" }, ...rows.slice(0, listedCount).map(item)),
    rest > 0 && element("button", { id: "more", onclick: showMore }, `Show more (${rest} left)`),
  );
}
