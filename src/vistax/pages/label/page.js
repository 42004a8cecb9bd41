// What the page does: it asks for a screen, saves the verdicts on it, and takes them back.

const SIDES = [64, 80, 96, 116, 140, 176, 224, 300];
const MAX_TILES = 120;
const MAX_UNDO = 50;
const POLL_MILLISECONDS = { reading: 1000, idle: 5000 };
// For how many screens an image that got no verdict stays out of the way.
const RESTING = { skipped: 20, belowTheCut: 3 };

// What outlasts a reload of the tab. A step has the `verdicts` that it saved and their `screen`, or
// the two `names` of a renaming.
const MEMORY_KEY = `vistax label: ${TOKEN}`;
const memory = stored(MEMORY_KEY, "sessionStorage") ?? {
  id: String(Math.random()),
  tab: "check",
  sample: null,
  side: Math.min(innerWidth, innerHeight) < 600 ? 2 : 4,
  done: [],
  undone: [],
};
const view = byId("view");
const resting = new Map();
let grid = null;
let standing = null; // the server's latest account of the work
let category = null; // the one that the user has asked to check
let isBusy = false;
let isWaiting = false; // for the first images to be read
let isTabbing = false; // whether the Tab key, and not a click, has moved the focus

const say = (text) => (byId("status").textContent = text);
const warn = (text) => (byId("warning").textContent = text);
const notify = (text) => byId("notice").replaceChildren(text, element("button", { onclick: () => byId("notice").replaceChildren() }, "OK"));
const way = () => (memory.tab === "improve" ? "improve" : "check");
const chosenSample = () => standing.samples.find(({ name }) => name === memory.sample);
const isRevisit = () => grid?.screen.kind === "checked";

async function call(name, question = {}) {
  const reply = await ask(name, { sample: memory.sample, ...question });
  standing = reply.standing;
  if (standing.notice) notify(standing.notice);
  drawSamples(standing.samples, memory.sample);
  drawProgress(standing.progress, standing.reading, chosenSample());
  if (standing.problem || byId("warning").textContent === SERVER_GONE) warn(standing.problem);
  return reply;
}

// One thing at a time, so that no key acts on a screen that is on its way out.
async function act(action) {
  if (isBusy) return;
  isBusy = true;
  document.body.ariaBusy = true;
  try {
    warn("");
    await action();
  } catch (error) {
    warn(error.message);
  }
  isBusy = false;
  document.body.ariaBusy = false;
  putInStorage(MEMORY_KEY, memory, "sessionStorage");
  drawTabs(memory.tab, standing?.hasReview, openTab);
  drawActions();
}

function show(content, newGrid = null) {
  grid?.close();
  grid = newGrid;
  isWaiting = false;
  view.replaceChildren(content);
  view.scrollTop = 0;
  if (!document.querySelector("dialog[open]")) view.focus({ preventScroll: true });
}

function fitTiles() {
  byId("actions").hidden = byId("inspector").hidden = false; // the grid has what room they leave
  const fit = tiling(view, SIDES[memory.side]);
  view.style.setProperty("--side", `${fit.side}px`);
  view.style.setProperty("--columns", fit.columns);
  return fit;
}

function screenSize() {
  const { columns, rows, pairs } = fitTiles();
  // The most useful images are unlike each other, so nearly each has a heading and examples.
  if (way() === "improve") return Math.max(6, Math.min(pairs, MAX_TILES));
  return Math.max(12, Math.min(columns * rows, MAX_TILES - (MAX_TILES % columns)));
}

function showScreen(screen) {
  const on = { change: drawActions, tap, enlarge: enlargeImage, downTo: confirmScreen, name: nameRun };
  const made = new Grid(screen, view, fitTiles().side, on);
  show(made.element, made);
  drawActions();
}

function showEnd() {
  const { reading, samples, command } = standing;
  const own = chosenSample();
  if (!reading.isDone && !(own && own.checked === own.images)) {
    show(message("Reading the images…", paragraph("note", "The first screen comes as soon as some are ready.")));
    isWaiting = true;
    return;
  }
  const next = samples.find(({ images, checked }) => checked < images);
  const goOn = next && element("button", { onclick: () => openSample(next.name) }, `Go on with ${next.name}`);
  show(
    message(
      next && memory.sample === null ? "Nothing to propose." : `Every image${next ? " of this sample" : ""} is checked.`,
      element("p", {}, goOn, " ", element("button", { onclick: () => openTab("counts") }, "See the counts")),
      paragraph("note", "To make a model from your labels:"),
      element("code", {}, command),
    ),
  );
}

async function showNext() {
  const { tab, id } = memory;
  if (tab === "counts") {
    const on = { check: (name) => openTab("check", name), revisit, rename };
    const { rows } = await call("counts");
    return show(countsView(rows, memory.sample, standing.reading.isDone, on));
  }
  if (tab === "kinds") {
    const { screens } = await call("kinds", { size: MAX_TILES });
    return show(kindsView(screens, showScreen));
  }
  const question = { way: way(), category, size: screenSize(), without: [...resting.keys()], tab: id };
  const { screen } = await call("screen", question);
  for (const [image, left] of resting) {
    if (left > 1) resting.set(image, left - 1);
    else resting.delete(image);
  }
  if (screen) {
    showScreen(screen);
    if (screen.kind === "mixed" && way() === "check") grid.cutToView();
    return;
  }
  if (category === null) return showEnd();
  say(`No more images seem to be “${category}”.`);
  category = null;
  return showNext();
}

function openTab(tab, name = null) {
  return act(() => {
    [memory.tab, category] = [tab, name];
    return showNext();
  });
}

function openSample(name) {
  return act(() => {
    memory.sample = name || null;
    return showNext();
  });
}

// The images that were given a category, the latest first, so that a slip can be put right.
function revisit(name) {
  return act(async () => {
    const { screen } = await call("checked", { category: name, size: 4 * MAX_TILES });
    return screen ? showScreen(screen) : showNext();
  });
}

function askName(title, first, then) {
  const unsaved = grid.images.map((image) => image.mark).filter(Boolean);
  const names = [...new Set([...first, ...unsaved, ...standing.categories])];
  chooseCategory({ title, names, newLabel: (name) => `New category “${name}”` }, then);
}

function rename() {
  const names = standing.categories;
  chooseCategory({ title: "Which category do you want to rename or merge?", names }, (from) => {
    const question = {
      title: `A new name for “${from}”, or a category to merge it into`,
      names: names.filter((name) => name !== from),
      oldLabel: (name) => `Merge into “${name}”`,
      newLabel: (name) => name !== from && `Rename as “${name}”`,
    };
    chooseCategory(question, (to) => {
      const step = { names: [from, to], summary: `“${from}” is now “${to}”` };
      act(() => take({ ...step, tab: memory.tab }));
    });
  });
}

function tap(image, event) {
  const [from, to] = [grid.cursor ?? image, image].map((each) => grid.images.indexOf(each));
  grid.pointAt(image);
  if (isRevisit() && image.mark === undefined) return askOther(image);
  if (!event?.shiftKey) return grid.mark(image, image.mark === undefined ? ODD : undefined);
  const range = grid.images.slice(Math.min(from, to), Math.max(from, to) + 1);
  for (const each of range) grid.mark(each, each.mark ?? ODD);
}

const guessedNames = (image) => image.guesses.map(([name]) => name);

function askOther(image) {
  askName("What is this one?", guessedNames(image), (name) => grid.mark(image, name));
}

function enlargeImage(image) {
  grid.pointAt(image);
  const names = [image.mark, grid.runOf(image).category, grid.screen.nearest, ...guessedNames(image)];
  compare(image, [...new Set(names)].filter(Boolean).slice(0, 4), (name) => grid.mark(image, name));
}

function nameRun(run, then = () => {}) {
  const title = run.category === null ? "What are these?" : "These are all";
  askName(title, [grid.screen.nearest, ...guessedNames(run.images[0])].filter(Boolean), (name) => {
    run.category = name;
    if (grid.screen.kind !== "group") run.examples = [];
    for (const image of run.images) if (image.mark === name) delete image.mark;
    grid.drawRuns();
    drawActions();
    then();
  });
}

// Of images that were checked before, only the changes are news.
function verdictsDownTo(last) {
  const verdicts = grid.verdicts(last);
  if (!isRevisit()) return verdicts;
  return verdicts.filter((each) => each.isRight && each.category !== grid.screen.nearest);
}

function summaryOf(verdicts) {
  const confirmed = verdicts.filter((each) => each.isRight && each.category !== CANNOT_TELL);
  const names = new Set(confirmed.map((each) => each.category));
  const what = names.size === 1 ? `as “${[...names][0]}”` : `in ${names.size} categories`;
  const odd = verdicts.length - confirmed.length;
  const parts = [confirmed.length && `${counted(confirmed.length, "image")} ${what}`, odd && `${odd} odd`];
  return parts.filter(Boolean).join(", ");
}

async function send(step, isUndo = false) {
  const { verdicts, way, names } = step;
  if (verdicts) await call("verdicts", { verdicts, way, isUndo });
  else if (isUndo) await call("rename", step.undoing);
  else step.undoing = (await call("rename", { names })).undoing;
}

// The server answers only once the rows are on disk. Until then the screen and its marks stay.
async function take(step, isRedo = false) {
  await send(step).catch((error) => {
    throw new Error(`Not saved. ${error.message}`);
  });
  memory.done = [...memory.done.slice(1 - MAX_UNDO), step];
  memory.undone = isRedo ? memory.undone.slice(0, -1) : [];
  say(`${isRedo ? "Redone" : "Saved"}: ${step.summary}.`);
  show(element("div"));
  await showNext();
}

function confirmScreen(last) {
  if (!grid || isBusy) return;
  const unseen = !last && !isRevisit() && grid.unseenBelow();
  if (unseen) return view.scrollBy({ top: unseen.getBoundingClientRect().top - view.getBoundingClientRect().top - 60, behavior: "smooth" });
  const verdicts = verdictsDownTo(last);
  if (!verdicts.length) return;
  const unnamed = grid.screen.runs.find((run) => run.category === null);
  if (unnamed) return nameRun(unnamed, () => confirmScreen(last));
  const decided = new Set(verdicts.map((each) => each.image));
  for (const { id } of grid.images) if (!decided.has(id) && !isRevisit()) resting.set(id, RESTING.belowTheCut);
  const step = { verdicts, way: way(), tab: memory.tab, screen: grid.screen, summary: summaryOf(verdicts) };
  act(() => take(step));
}

function skip() {
  if (!grid) return;
  act(() => {
    if (!isRevisit()) for (const { id } of grid.images) resting.set(id, RESTING.skipped);
    say("");
    return showNext();
  });
}

// The screen comes back with its marks, so that one slip is one thing to mend.
function undo() {
  const step = memory.done.at(-1);
  if (!step) return;
  act(async () => {
    await send(step, true);
    memory.undone.push(memory.done.pop());
    memory.tab = step.tab;
    say(`Undone: ${step.summary}.`);
    if (step.screen) showScreen(structuredClone(step.screen));
    else await showNext();
  });
}

const redo = () => memory.undone.length && act(() => take(memory.undone.at(-1), true));

function resize(steps) {
  memory.side = Math.max(0, Math.min(SIDES.length - 1, memory.side + steps));
  putInStorage(MEMORY_KEY, memory, "sessionStorage");
  if (grid) fitTiles();
}

function answersForCursor() {
  const image = grid?.cursor;
  if (!image) return [];
  const guesses = image.guesses.filter(([name]) => name !== grid.runOf(image).category).slice(0, 3);
  const marking = (name) => () => grid.mark(image, image.mark === name ? undefined : name);
  return [
    ...guesses.map(([label, chance], at) => ({ key: `${at + 1}`, label, note: percent(chance), give: marking(label) })),
    { key: "o", label: "Other…", give: () => askOther(image) },
    { key: "0", label: "Cannot tell", give: marking(CANNOT_TELL) },
    image.picture && { key: "e", label: "Enlarge", give: () => enlargeImage(image) },
  ]
    .filter(Boolean)
    .map((answer) => ({ ...answer, image: image.id }));
}

function drawActions() {
  byId("undo").disabled = !memory.done.length;
  byId("redo").disabled = !memory.undone.length;
  byId("actions").hidden = byId("inspector").hidden = !grid;
  if (!grid) return;
  const isUnnamed = grid.screen.runs.some((run) => run.category === null);
  let hint = `Mark the odd ones out, then ${isUnnamed ? "name" : "confirm"} the rest.`;
  if (way() === "improve" && !isUnnamed) hint = "Mark each that is wrong, and say what it is. Then confirm them all.";
  if (isRevisit()) hint = "These are checked already. Choose one to give it another category.";
  drawInspector(answersForCursor(), hint);
  const verdicts = verdictsDownTo();
  const confirmed = verdicts.filter((each) => each.isRight).length;
  const hasMore = !isRevisit() && Boolean(grid.unseenBelow());
  let label = `${isUnnamed ? "Name" : "Confirm"} ${confirmed || ""}`;
  if (verdicts.length && !confirmed && !isUnnamed) label = "None of these";
  byId("confirm-label").textContent = hasMore ? "See the rest" : label;
  byId("confirm").disabled = !hasMore && !verdicts.length;
  byId("down").disabled = !grid.cursor || isRevisit();
}

function onKey(event) {
  if (document.querySelector("dialog[open]") || event.altKey || event.target.matches("select")) return;
  if (event.defaultPrevented) return; // the Enter that closes a dialog must not confirm the screen too
  const key = event.key.toLowerCase();
  // A button that the Tab key has reached keeps its own keys.
  if ((key === " " || key === "enter") && event.target.matches("a, button") && isTabbing) return;
  isTabbing ||= key === "tab";
  const cursor = grid?.cursor;
  const onGrid = grid && !isBusy && {
    ...Object.fromEntries(answersForCursor().map((answer) => [answer.key, answer.give])),
    ...{ arrowleft: () => grid.move(-1, 0), arrowright: () => grid.move(1, 0) },
    ...{ arrowup: () => grid.move(0, -1), arrowdown: () => grid.move(0, 1) },
    ...{ enter: () => confirmScreen(), d: () => cursor && confirmScreen(cursor), s: skip },
    " ": () => (cursor ? tap(cursor) : grid.move(1, 0)),
    n: () => nameRun(grid.runOf(cursor ?? grid.images[0])),
  };
  const sizes = { "+": () => resize(1), "=": () => resize(1), "-": () => resize(-1) };
  const plain = { ...onGrid, ...sizes, u: undo, y: redo, "?": () => showHelp(resize) };
  const withControl = { z: event.shiftKey ? redo : undo, y: redo };
  const action = (event.ctrlKey || event.metaKey ? withControl : plain)[key];
  if (!action) return;
  event.preventDefault();
  action();
}

// Progress moves while images are being read, and when another tab or an editor changes the table.
async function poll() {
  try {
    if (isWaiting) await act(showNext);
    else if (!isBusy && !document.hidden) await call("standing");
  } catch (error) {
    // A warning that a screen was not saved says more, and must stay.
    if (!byId("warning").textContent.includes(error.message)) warn(error.message);
  }
  setTimeout(poll, POLL_MILLISECONDS[standing?.reading.isDone ? "idle" : "reading"]);
}

function start() {
  ignoreRepeatedInput();
  addEventListener("keydown", onKey);
  addEventListener("pointerdown", () => (isTabbing = false));
  addEventListener("resize", () => grid && (fitTiles(), drawActions()));
  view.onscroll = drawActions;
  byId("sample").onchange = ({ target }) => openSample(target.value);
  byId("confirm").onclick = () => confirmScreen();
  byId("down").onclick = () => confirmScreen(grid.cursor);
  byId("skip").onclick = skip;
  byId("undo").onclick = undo;
  byId("redo").onclick = redo;
  byId("help").onclick = () => showHelp(resize);
  drawTabs(memory.tab, false, openTab);
  act(async () => {
    await call("standing"); // the progress takes up room, which the first screen must allow for
    await showNext();
  }).then(() => setTimeout(poll, POLL_MILLISECONDS.reading));
}

start();
