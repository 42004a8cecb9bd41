// What the middle of the page shows: one question, the end of a list, or every decision.

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const percent = (share) => `${Math.min(99, Math.round(100 * share))}%`;
const paragraph = (className, ...children) => element("p", { className }, ...children);

// A picture links to its file, which may be larger. A vector has only its name.
function picture({ path, picture: encoded, link }) {
  if (!encoded) return element("span", { className: "name" }, path);
  const image = element("img", {
    src: `data:image/webp;base64,${encoded}`,
    alt: path,
    title: path,
  });
  return element("a", { href: link, target: "_blank", tabIndex: -1 }, image);
}

function examples(heading, category, twin) {
  const { size, typical } = content.categories[category];
  const shown = (twin === undefined ? typical : [twin, ...typical].slice(0, 4)).map(
    (number) => content.images[number],
  );
  const note = element("small", {}, counted(size, content.hasPictures ? "image" : "vector"));
  return element(
    "section",
    { className: "examples" },
    element("h3", {}, heading, " ", element("b", {}, nameOf(category)), " ", note),
    element(
      "div",
      { className: twin === undefined ? "typical" : "typical with-twin" },
      ...shown.map(picture),
    ),
    !shown.length && paragraph("note", "It has no image that is beyond doubt."),
  );
}

const outliers = new Set(content.asked.outliers.map((question) => question.path));

function suspicion(question) {
  if (isPair(question)) {
    const verdict =
      question.verdict === "same"
        ? "These may be one category under two names."
        : "These look alike, but seem to be different.";
    return `${verdict} The classifier mixed them up on ${counted(Number(question.images), "image")}.`;
  }
  if ("twin" in question) {
    const both = hasIdenticalTwin(question)
      ? " They are identical: your answer holds for both."
      : "";
    return `A copy of it, ${content.images[question.twin].path}, has another label.${both}`;
  }
  const strange = outliers.has(question.path) ? "It looks like none of the categories." : "";
  if ("familiarity" in question) return strange;
  return `The chance that its label is wrong is about ${percent(question.probability)}. ${strange}`;
}

function card(question) {
  const decided = outcome(question);
  const remarks = paragraph(
    "note",
    decided && element("mark", {}, decided),
    " ",
    suspicion(question),
  );
  if (isPair(question)) {
    const sides = [examples("A:", question.category_a), examples("B:", question.category_b)];
    return element("article", { className: "pair" }, remarks, ...sides);
  }
  const image = content.images[question.path];
  const other = alternative(question);
  return element(
    "article",
    { className: image.picture ? "suspect pictured" : "suspect" },
    element("div", { className: "about" }, element("h2", {}, image.path), remarks),
    image.picture && element("figure", {}, picture(image)),
    examples("Filed as", question.category),
    other !== null &&
      examples("twin" in question ? "Its copy is in" : "Looks like", other, question.twin),
  );
}

function endOfList(kind, open) {
  const [asked, waiting] = [content.asked[kind].length, content.waiting[kind]];
  const state = open
    ? `${counted(open, "question")} here still open.`
    : "Every question here is answered.";
  return element(
    "article",
    { className: "end" },
    element("h2", {}, asked ? state : "The audit has nothing to ask here."),
    waiting > 0 &&
      paragraph("", `${counted(waiting, "more question")} will follow once these are applied.`),
    paragraph("note", "Nothing changes until you save your decisions and run vistax again."),
  );
}

// The latest first, after any that match nothing.
function decisionList(withdraw) {
  const item = ([key, row]) =>
    element(
      "li",
      {},
      element(
        "span",
        {},
        describe(row),
        problems.get(row) && element("mark", {}, `Not applied: ${problems.get(row)}`),
      ),
      element(
        "button",
        { onclick: () => withdraw(key), ariaLabel: `Withdraw: ${describe(row)}` },
        "Withdraw",
      ),
    );
  const sorted = [...rows]
    .reverse()
    .sort(([, one], [, other]) => !problems.get(one) - !problems.get(other));
  if (!sorted.length)
    return element("article", { className: "end" }, element("h2", {}, "No decisions yet."));
  return element("ul", { className: "decisions" }, ...sorted.map(item));
}
