// The questions, and the answers that each one allows.
//
// `content.asked` has the rows of the audit's tables, by kind. In them, `path` and `twin` are
// numbers in `content.images`, and a category is a number in `content.categories`.

const KINDS = {
  pairs: "Categories",
  labels: "Labels",
  twins: "Copies",
  outliers: "Outliers",
};

const nameOf = (category) => finalName(content.categories[category].name);
const isPair = (question) => "category_a" in question;
const alternative = (question) => question.suggested ?? question.twin_category ?? null;
const hasIdenticalTwin = (question) =>
  "twin" in question &&
  imageKey(content.images[question.path]) === imageKey(content.images[question.twin]);

function describe({ action, path, digest, category, to }) {
  return {
    keep: `Keep ${path || digest}`,
    relabel: `Relabel ${path || digest} as “${to}”`,
    drop: `Drop ${path || digest}`,
    merge: `Merge “${category}” into “${to}”`,
    rename: `Rename “${category}” as “${to}”`,
    apart: `Keep “${category}” and “${to}” apart`,
  }[action];
}

// The two categories that a question sets against each other, under their present names.
function rivals(question) {
  const numbers = isPair(question)
    ? [question.category_a, question.category_b]
    : [question.category, alternative(question)];
  return numbers.filter((number) => number !== null).map(nameOf);
}

// Under the names that the collection gives them, so that a renaming does not reopen the question.
const apartRow = (question) => {
  const [category, to] = [question.category_a, question.category_b].map(
    (number) => content.categories[number].name,
  );
  return { action: "apart", category, to };
};

function decisionOn(question) {
  return rows.get(
    isPair(question) ? keyOf(apartRow(question)) : imageKey(content.images[question.path]),
  );
}

// What has become of a question, in words; null while it is open.
function outcome(question) {
  const [one, other] = rivals(question);
  const row = decisionOn(question);
  if (one === other && (!row || isPair(question))) return `Both categories are now “${one}”`;
  if (row?.action === "relabel") return `Relabelled as “${finalName(row.to)}”`;
  if (row) return { keep: "Kept", drop: "Dropped", apart: "Kept apart" }[row.action];
  // Once one of two copies has joined the other, or is dropped, they no longer disagree.
  const twin = "twin" in question && rows.get(imageKey(content.images[question.twin]));
  const isSettled =
    twin?.action === "drop" || (twin?.action === "relabel" && finalName(twin.to) === one);
  return isSettled ? "Settled by your decision on its copy" : null;
}

// An answer has a `key`, a `label`, and `give`, which calls `decide` with the changes that it makes.
function answersTo(question, decide) {
  const [one, other] = rivals(question);
  const answer = (key, label, changes) => ({ key, label, give: () => decide(changes()) });
  if (isPair(question)) {
    if (one === other) return [];
    return [
      answer("k", "Keep apart", () => adding(apartRow(question))),
      answer("a", `Merge into “${one}”`, () => renaming(other, one)),
      answer("b", `Merge into “${other}”`, () => renaming(one, other)),
    ];
  }
  const { path, category, digest } = content.images[question.path];
  const decision = (action, to = "") => adding({ action, path, category, to, digest });
  const relabel = (to) =>
    finalName(to) === one ? decision("keep") : decision("relabel", finalName(to));
  const elsewhere = { title: `Relabel ${path} as`, newName: (name) => `New category “${name}”` };
  return [
    answer("k", `Keep as “${one}”`, () => decision("keep")),
    ...(other && other !== one ? [answer("r", `Relabel as “${other}”`, () => relabel(other))] : []),
    {
      key: "o",
      label: "Other category…",
      give: () => choose(elsewhere, (name) => decide(relabel(name))),
    },
    answer("d", hasIdenticalTwin(question) ? "Drop both" : "Drop", () => decision("drop")),
  ];
}

function askRenaming(decide) {
  choose({ title: "Which category do you want to rename or merge?" }, (chosen) => {
    const from = finalName(chosen);
    const target = {
      title: `A new name for “${from}”, or a category to merge it into`,
      except: from,
      oldName: (name) => `Merge into “${name}”`,
      newName: (name) => `Rename as “${name}”`,
      prefersNew: true,
    };
    choose(target, (to) => decide(renaming(from, to)));
  });
}
