// The questions, and the answers that each one allows.
//
// A question is about an `image`, perhaps with a `twin` and another category that is `suggested`, or
// about a `pair` of categories.

const KINDS = { pairs: "Categories", labels: "Labels", twins: "Copies", outliers: "Outliers" };

function fromAuditRow(row) {
  const name = (number) => content.categories[number]?.name;
  if ("category_a" in row) return { ...row, pair: [row.category_a, row.category_b].map(name) };
  const [image, twin] = [content.images[row.path], content.images[row.twin]];
  return { ...row, image, twin, suggested: name(row.suggested) };
}

const asked = Object.fromEntries(
  Object.keys(KINDS).map((kind) => [kind, content.asked[kind].map(fromAuditRow)]),
);

// The two categories that a question sets against each other, under their present names. An image's
// own is where the collection files it, since the merge that the audit saw may be withdrawn.
function rivals({ pair, image, twin, suggested }) {
  return (pair ?? [image.category, twin?.category ?? suggested]).filter(Boolean).map(finalName);
}

// The key of the row that has answered a question, if any has.
function answeringKey({ pair, image }) {
  if (image) return store.rows.has(keyAbout(image)) ? keyAbout(image) : undefined;
  const merging = pair.flatMap((name) => successiveNames(store.rows, name)).map(categoryKey);
  const joins = (key) => finalName(pair[0]) === finalName(pair[1]) && store.rows.has(key);
  const merge = merging.find((key) => joins(key) && store.rows.get(key).action === "merge");
  return merge ?? merging.find(joins) ?? [pairKey(...pair)].find((key) => store.rows.has(key));
}

// What has become of a question, in words; null while it is open.
function outcome(question) {
  const { pair, image, twin } = question;
  const [one, other] = rivals(question);
  const row = store.rows.get(answeringKey(question));
  if (one === other && (!row || pair)) return `Both categories are now “${one}”`;
  if (pair) return row ? "Kept apart" : null;
  if (row) {
    const label = labelOf(image);
    if (label === null) return "Dropped";
    return `${label === image.category ? "Kept" : "Relabelled"} as “${finalName(label)}”`;
  }
  // Once one of two copies has joined the other, or is dropped, they no longer disagree.
  const isSettled = twin && (labelOf(twin) === null || finalName(labelOf(twin)) === one);
  return isSettled ? "Settled by your decision on its copy" : null;
}

// What to say of a name that is typed, and that no category has now.
function newNameLabel(name, asOld, asNew) {
  return finalName(name) === name ? asNew(name) : `${asOld(finalName(name))} (once “${name}”)`;
}

function askCategory(image, decide) {
  const question = {
    title: `Relabel ${image.path} as`,
    names: currentCategories(),
    newLabel: (name) => newNameLabel(name, String, (own) => `New category “${own}”`),
  };
  chooseCategory(question, (name) => decide(labelling(image, name)));
}

function askRenaming(decide) {
  const names = currentCategories();
  chooseCategory({ title: "Which category do you want to rename or merge?", names }, (from) => {
    const oldLabel = (name) => `Merge into “${name}”`;
    const renameLabel = (name) => `Rename as “${name}”`;
    const question = {
      title: `A new name for “${from}”, or a category to merge it into`,
      names: names.filter((name) => name !== from),
      oldLabel,
      newLabel: (name) =>
        finalName(name) === from
          ? name !== from && renameLabel(name)
          : newNameLabel(name, oldLabel, renameLabel),
    };
    chooseCategory(question, (to) => decide(renaming(from, to)));
  });
}

// An answer has a `key`, a `label`, and `give`, which calls `decide` with the changes that it makes.
function answersTo(question, decide) {
  const { pair, image } = question;
  const [one, other] = rivals(question);
  const answer = (key, label, changes) => ({ key, label, give: () => decide(changes()) });
  if (pair && one === other) {
    const key = answeringKey(question);
    return key ? [answer("w", `Withdraw: ${describe(store.rows.get(key))}`, () => withdrawing(key))] : [];
  }
  if (pair) {
    // Under the names that the collection gives them, so that a renaming does not reopen the question.
    const apart = { action: "apart", category: pair[0], to: pair[1] };
    return [
      answer("k", "Keep apart", () => adding(apart)),
      // The letters tell two long names apart, where a button has room only for their start.
      answer("a", `Merge into A: “${one}”`, () => renaming(other, one)),
      answer("b", `Merge into B: “${other}”`, () => renaming(one, other)),
    ];
  }
  return [
    answer("k", `Keep as “${one}”`, () => deciding(image, "keep")),
    other && other !== one && answer("r", `Relabel as “${other}”`, () => labelling(image, other)),
    { key: "o", label: "Other category…", give: () => askCategory(image, decide) },
    answer("d", image.hasCopyElsewhere ? "Drop this copy" : "Drop", () => deciding(image, "drop")),
  ].filter(Boolean);
}

const imagesByKey = new Map();
for (const image of content.images.toReversed()) {
  imagesByKey.set(imageKey(image.id), image);
  imagesByKey.set(pathKey(imageKey(image.id), image.path), image);
  imagesByKey.set(copyKey(image.id, image.category), image);
}

// The question that a row answers, for a row whose question the audit no longer asks. There is none
// if the page does not hold the image.
function questionBehind(key, row) {
  if (row.action === "apart" || isRenaming(row)) return { pair: [row.category, row.to] };
  const image = imagesByKey.get(pathKey(key, row.path)) ?? imagesByKey.get(key);
  return image && { image, suggested: row.to || undefined };
}
