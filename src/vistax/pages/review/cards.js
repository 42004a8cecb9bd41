// What the middle of the page shows for one question, and at the end of a list.

const EXAMPLES = 4;
const percent = (share) => `${Math.min(99, Math.round(100 * share))}%`;
const typical = content.typical.map((number) => content.images[number]);

// Typical images of a category: first its own, and then those that were merged into it.
function typicalOf(name) {
  const ranked = typical.map((image) => [
    successiveNames(store.rows, labelOf(image)).indexOf(name),
    image,
  ]);
  return ranked
    .filter(([rank]) => rank >= 0)
    .sort(([one], [other]) => one - other)
    .map(([, image]) => image);
}

function examples(heading, name, suspect, twin) {
  const shown = [twin, ...typicalOf(name)].filter((image) => image && image !== suspect);
  const size = content.categories
    .filter((category) => successiveNames(store.rows, category.name).includes(name))
    .reduce((sum, category) => sum + category.size, 0);
  const note = element("small", {}, counted(size, content.hasPictures ? "image" : "vector"));
  const compared = suspect?.picture ? [suspect] : [];
  return element(
    "section",
    { className: "examples" },
    element("h3", {}, heading, " ", element("b", {}, name), " ", size && note),
    element(
      "div",
      { className: twin ? "typical with-twin" : "typical" },
      ...shown.slice(0, EXAMPLES).map((image) => enlargeable(image, compared)),
    ),
    !shown.length && paragraph("note", "The page has no typical image of it."),
  );
}

const outliers = new Set(asked.outliers.map((question) => question.image));

function suspicion({ image, twin, verdict, images, probability }) {
  if (verdict) {
    const opinion =
      verdict === "same"
        ? "These may be one category under two names."
        : "These look alike, but seem to be different.";
    return `${opinion} The classifier mixed them up on ${counted(Number(images), "image")}.`;
  }
  return [
    twin && `A copy of it, ${twin.path}, has another label.`,
    probability && `The chance that its label is wrong is about ${percent(probability)}.`,
    outliers.has(image) && "It looks like none of the categories.",
    image?.hasCopyElsewhere && "A label that you give it holds for identical files too.",
  ]
    .filter(Boolean)
    .join(" ");
}

// Whether a run has applied the decision under a key.
function stateBadge(key) {
  const [pending, problem] = [store.pending(key), entriesInForce.get(key)?.problem];
  const badge = (kind, text) => element("mark", { className: `state ${kind}` }, text);
  if (pending) return badge("pending", `Pending: ${pending.isSaved ? "needs a run" : "not saved"}`);
  return problem ? badge("problem", `Not applied: ${problem}`) : badge("applied", "Applied");
}

function card(question) {
  const { pair, image, twin } = question;
  const [decided, key] = [outcome(question), answeringKey(question)];
  const remarks = paragraph(
    "note",
    decided && element("strong", {}, `${decided} `),
    key && stateBadge(key),
    " ",
    suspicion(question),
  );
  const [one, other] = rivals(question);
  if (pair) {
    const [first, second] = one === other ? pair : [one, other];
    const sides = [examples("A:", first), examples("B:", second)];
    return element("article", { className: "pair" }, remarks, ...sides);
  }
  const rival = twin ? "Its copy is in" : question.probability ? "Looks like" : "Compare with";
  return element(
    "article",
    { className: image.picture ? "suspect pictured" : "suspect" },
    element("div", { className: "about" }, element("h2", {}, image.path), remarks),
    image.picture && element("figure", {}, enlargeable(image)),
    examples("Filed as", one, image),
    other && examples(rival, other, image, twin),
  );
}

function endOfList(kind, open) {
  const waiting = content.waiting[kind];
  const state = open
    ? `${counted(open, "question")} here still open.`
    : "Every question here is answered.";
  return element(
    "article",
    { className: "end" },
    element("h2", {}, asked[kind].length ? state : "The audit has nothing to ask here."),
    waiting > 0 &&
      paragraph("", `${counted(waiting, "more question")} will follow once these are applied.`),
    paragraph(
      "note",
      store.save
        ? "Nothing changes until your decisions are saved and you run vistax again."
        : "Your decisions are saved. The next vistax train applies them.",
    ),
  );
}
