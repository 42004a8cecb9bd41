// The page's controls. `place` is what is shown: a tab, and the number of a question in it. The
// number after the last question is the end of the list.

const TABS = [
  ...Object.keys(KINDS).filter((kind) => content.asked[kind].length || kind === "labels"),
  "decisions",
];

let place;
let answers = [];

const questionsIn = (tab) => content.asked[tab] ?? [];
const openIn = (tab) => questionsIn(tab).filter((question) => !outcome(question)).length;

function firstOpen(tab, from = 0) {
  const at = questionsIn(tab).findIndex((question, number) => number >= from && !outcome(question));
  return { tab, at: at < 0 ? questionsIn(tab).length : at };
}

function go(to, message = "") {
  place = to;
  byId("status").textContent = message;
  draw();
}

function decide(changes, next = () => firstOpen(place.tab, place.at + 1)) {
  if (!followOtherTabs()) return;
  const [key, row] = changes.at(-1);
  const summary = row ? describe(row) : `Withdraw: ${describe(rows.get(key))}`;
  draft.steps.push({ changes, place, summary });
  storeDraft();
  replayDraft();
  go(next(), summary);
}

const decideInPlace = (changes) => decide(changes, () => place);

function undo() {
  if (!followOtherTabs() || !draft.steps.length) return;
  const step = draft.steps.pop();
  storeDraft();
  replayDraft();
  // The page may have been rebuilt since, with the question in another place or in none.
  const [key] = step.changes.at(-1);
  const tab = TABS.includes(step.place.tab) ? step.place.tab : place.tab;
  const at = questionsIn(tab).findIndex(
    (question) => !isPair(question) && imageKey(content.images[question.path]) === key,
  );
  go(
    { tab, at: at < 0 ? Math.min(step.place.at, questionsIn(tab).length) : at },
    `Undone: ${step.summary}`,
  );
}

function save() {
  if (!followOtherTabs()) return;
  replayDraft();
  saveTable();
  draw();
}

function move(by) {
  go({ tab: place.tab, at: Math.max(0, Math.min(questionsIn(place.tab).length, place.at + by)) });
}

function answersAtEnd() {
  const tab = [place.tab, ...TABS].find(openIn);
  const onward = {
    key: "n",
    label: `Go on with ${KINDS[tab]?.toLowerCase()}`,
    give: () => go(firstOpen(tab)),
  };
  return tab ? [onward] : [{ key: "s", label: "Save", give: save }];
}

function drawControls() {
  const button = ({ key, label, give }, properties) =>
    element(
      "button",
      { onclick: give, ariaKeyShortcuts: key, ...properties },
      element("kbd", {}, key.toUpperCase()),
      element("span", {}, label),
    );
  const tabButton = (tab, number) => {
    const label = `${KINDS[tab] ?? "Decisions"} ${(tab in KINDS ? openIn(tab) : rows.size).toLocaleString("en")}`;
    return button(
      { key: `${number + 1}`, label, give: () => go(firstOpen(tab)) },
      { id: `tab-${tab}`, ariaCurrent: tab === place.tab },
    );
  };
  byId("tabs").replaceChildren(...TABS.map(tabButton));
  byId("answers").replaceChildren(
    ...answers.map((answer) => button(answer, { id: `answer-${answer.key}` })),
  );

  const { length } = questionsIn(place.tab);
  byId("count").textContent = place.at < length ? `${place.at + 1} of ${length}` : "";
  byId("previous").disabled = place.at === 0;
  byId("next").disabled = place.at === length;
  byId("undo").disabled = !draft.steps.length;
  const unsaved = hasUnsaved();
  byId("save").classList.toggle("due", unsaved);
  byId("save-label").textContent = unsaved || !draft.savedTable ? "Save" : "Saved";
  byId("warning").hidden = isStored;
}

function draw() {
  const focused = document.activeElement.id;
  const question = questionsIn(place.tab)[place.at];
  const withdraw = (key) => decideInPlace(withdrawing(key));
  if (place.tab === "decisions") byId("view").replaceChildren(decisionList(withdraw));
  else
    byId("view").replaceChildren(
      question ? card(question) : endOfList(place.tab, openIn(place.tab)),
    );
  answers = question ? answersTo(question, decide) : answersAtEnd();
  answers.push({ key: "m", label: "Rename or merge…", give: () => askRenaming(decideInPlace) });
  drawControls();
  if (!document.querySelector("dialog[open]"))
    (byId(focused) ?? byId("view")).focus({ preventScroll: true });
}

function onKey(event) {
  if (document.querySelector("dialog[open]") || event.altKey) return;
  const key = event.key.toLowerCase();
  const moves = { arrowleft: () => move(-1), arrowright: () => move(1) };
  const plain = {
    ...Object.fromEntries(answers.map((answer) => [answer.key, answer.give])),
    ...Object.fromEntries(TABS.map((tab, number) => [number + 1, () => go(firstOpen(tab))])),
    ...{ u: undo, s: save, ...moves },
  };
  const action = (event.ctrlKey || event.metaKey ? { z: undo, s: save } : plain)[key];
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || key in moves) action(); // a key held down must not answer unseen questions
}

addEventListener("keydown", onKey);
byId("undo").onclick = undo;
byId("save").onclick = save;
byId("previous").onclick = () => move(-1);
byId("next").onclick = () => move(1);
addEventListener("storage", (event) => {
  if (event.key !== STORAGE_KEY || !followOtherTabs()) return;
  replayDraft();
  draw();
});
addEventListener("beforeunload", (event) => {
  if (!isStored && hasUnsaved()) event.preventDefault();
});

openDraft(isInForce);
replayDraft();
// A merge settles many labels, so categories that may be the same come first.
const mayMerge = content.asked.pairs.some(
  (question) => question.verdict === "same" && !outcome(question),
);
const startTab = [draft.steps.at(-1)?.place.tab, mayMerge ? "pairs" : "labels", ...TABS].find(
  (tab) => TABS.includes(tab) && openIn(tab),
);
const unmatched = content.problems.filter(Boolean).length;
go(
  firstOpen(startTab ?? "labels"),
  unmatched ? `${counted(unmatched, "earlier decision")} not applied: see Decisions` : "",
);
