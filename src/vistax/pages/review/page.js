// The page's controls.
//
// `place` is what is shown: a tab, and the number of a question in it. The number after the last
// question is the end of the list. In the tab of decisions, it may have the `key` and the `row` of
// one whose question is shown again.

const TABS = [
  ...Object.keys(KINDS).filter((kind) => asked[kind].length || kind === "labels"),
  "decisions",
];
const LIST = { tab: "decisions", at: 0 };

let place;
let answers = [];
let listScroll = 0; // where the list was left for one of its questions

const questionsIn = (tab) => asked[tab] ?? [];
const openIn = (tab) => questionsIn(tab).filter((question) => !outcome(question)).length;
const shownQuestion = () =>
  place.key ? questionBehind(place.key, place.row) : questionsIn(place.tab)[place.at];

function firstOpen(tab, from = 0) {
  if (tab === LIST.tab) return LIST;
  const at = questionsIn(tab).findIndex((question, number) => number >= from && !outcome(question));
  return { tab, at: at < 0 ? questionsIn(tab).length : at };
}

function go(to, message = "") {
  const from = place;
  if (from === LIST) listScroll = byId("view").scrollTop;
  place = to;
  byId("status").textContent = message;
  draw();
  if (to !== from) byId("view").scrollTop = to === LIST && from?.key ? listScroll : 0;
}

async function decide(changes, next = () => firstOpen(place.tab, place.at + 1)) {
  const [key, row] = changes.at(-1);
  const isNew = row?.action === "relabel" && !currentCategories().includes(finalName(row.to));
  const summary = row ? describe(row) : `Withdraw: ${describe(store.rows.get(key))}`;
  const isMade = await takeStep(changes, place, summary);
  if (isMade) go(next(), isNew ? `${summary}, a new category` : summary);
  else go(place, `Not possible after the other decisions: ${summary}`);
}

const decideInPlace = (changes) => decide(changes, () => place);

async function retraceTo(step, verb) {
  step = await step;
  if (step) go(step.place, `${verb}: ${step.summary}`);
  else go(place, "That has been decided otherwise since, in another tab.");
}

const undo = () => steps.done.length && retraceTo(undoStep(), "Undone");
const redo = () => steps.undone.length && retraceTo(redoStep(), "Redone");
const save = () => store.save?.();

function revisit(key, row) {
  for (const tab of TABS) {
    const at = questionsIn(tab).findIndex(
      (question) => answeringKey(question) === key && (!row.path || question.image.path === row.path),
    );
    if (at >= 0) return go({ tab, at });
  }
  go({ ...LIST, key, row });
}

function move(by) {
  if (place.tab === LIST.tab) return go(LIST);
  go({ tab: place.tab, at: Math.max(0, Math.min(questionsIn(place.tab).length, place.at + by)) });
}

function answersAtEnd() {
  const tab = [place.tab, ...TABS].find(openIn);
  if (!tab) return store.save ? [{ key: "s", label: "Save", give: save }] : [];
  const label = `Go on with ${KINDS[tab].toLowerCase()}`;
  return [{ key: "n", label, give: () => go(firstOpen(tab)) }];
}

function drawControls() {
  const button = ({ key, label, give }, properties) =>
    element(
      "button",
      { onclick: give, ariaKeyShortcuts: key, title: label, ...properties },
      element("kbd", {}, key.toUpperCase()),
      element("span", {}, label),
    );
  const tabButton = (tab, number) => {
    const count = tab in KINDS ? openIn(tab) : decisionCount();
    const label = `${KINDS[tab] ?? "Decisions"} ${count.toLocaleString("en")}`;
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
  byId("previous").disabled = place.at === 0 && !place.key;
  byId("next").disabled = place.at === length;
  byId("undo").disabled = !steps.done.length;
  byId("redo").hidden = !steps.undone.length;

  const pending = store.pendingKeys().map(store.pending);
  const unsaved = pending.filter(({ isSaved }) => !isSaved).length;
  byId("save").hidden = !store.save;
  byId("save").classList.toggle("due", unsaved > 0);
  byId("save-label").textContent = unsaved ? `Save ${unsaved.toLocaleString("en")}` : "Save";
  const state = unsaved ? "pending" : "awaiting a run";
  byId("pending").textContent = pending.length ? `${pending.length.toLocaleString("en")} ${state}` : "";
  byId("warning").textContent = store.warning;
}

function draw() {
  const focused = document.activeElement.id;
  const question = shownQuestion();
  let shown;
  if (question) shown = card(question);
  else if (place.tab in KINDS) shown = endOfList(place.tab, openIn(place.tab));
  else shown = decisionList({ decide: decideInPlace, revisit, redraw: draw });
  byId("view").replaceChildren(shown);
  answers = question ? answersTo(question, decide) : answersAtEnd();
  answers.push({ key: "m", label: "Rename or merge…", give: () => askRenaming(decideInPlace) });
  drawControls();
  // An answer's button does not keep the focus, or Space and Enter would give that answer again.
  const keepsFocus = /^(tab-|previous|next)/.test(focused) && !byId(focused).disabled;
  if (!document.querySelector("dialog[open]")) {
    byId(keepsFocus ? focused : "view").focus({ preventScroll: true });
  }
}

function onKey(event) {
  if (document.querySelector("dialog[open]") || event.altKey) return;
  const image = shownQuestion()?.image;
  const plain = {
    ...Object.fromEntries(answers.map((answer) => [answer.key, answer.give])),
    ...Object.fromEntries(TABS.map((tab, number) => [number + 1, () => go(firstOpen(tab))])),
    ...{ u: undo, y: redo, s: save, e: image?.picture && (() => enlarge(image)) },
    ...{ arrowleft: () => move(-1), arrowright: () => move(1) },
  };
  const withControl = { z: event.shiftKey ? redo : undo, y: redo, s: save };
  const action = (event.ctrlKey || event.metaKey ? withControl : plain)[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
}

function start() {
  ignoreRepeatedInput();
  addEventListener("keydown", onKey);
  byId("undo").onclick = undo;
  byId("redo").onclick = redo;
  byId("save").onclick = save;
  byId("previous").onclick = () => move(-1);
  byId("next").onclick = () => move(1);

  const news = store.open(draw);
  const lost = lostRows().length;
  const unmatched = content.table.inForce.filter(({ problem }) => problem).length;
  const messages = [
    news,
    lost && `${counted(lost, "decision")} lost when the table was replaced: see Decisions.`,
    unmatched && `${counted(unmatched, "earlier decision")} not applied: see Decisions.`,
  ];
  // A merge settles many labels, so categories that may be the same come first.
  const mayMerge = asked.pairs.some((question) => question.verdict === "same" && !outcome(question));
  const tab = [steps.done.at(-1)?.place.tab, mayMerge ? "pairs" : "labels", ...TABS].find(openIn);
  go(firstOpen(tab ?? "labels"), messages.filter(Boolean).join(" "));
}

start();
