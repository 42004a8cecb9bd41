// One screen of pictures, and the marks that the user puts on it before confirming.
//
// A screen has `runs`, each of `images` under one proposed `category`, or under none for a group
// that is yet to be named. An image's `mark` is absent, ODD, or the category that it really is.

const ODD = false;
const CANNOT_TELL = "";
// A picture counts as seen once this much of it has been in view for this long.
const SEEN = { share: 0.6, milliseconds: 350 };
// As in page.css: the pixels between tiles, and those that a heading takes where a screen has one or several.
const GAP = 4;
const HEADING = { single: 68, several: 48 };

const percent = (share) => `${Math.min(99, Math.round(100 * share))}%`;
const pictureAt = (image, side) => image.picture && addressOf(image.picture, { side });
// A long name breaks after its separators, and not in the middle of a word.
const breakable = (name) => name.split(/(?<=[_/])/).flatMap((part) => [part, element("wbr")]);
const named = (name) => element("span", { className: "name" }, ...breakable(name));

// How many tiles fit the view, across and down, and how large each then is. And how many `pairs` of
// tiles fit, where each pair has a heading.
function tiling(view, wanted) {
  const width = view.clientWidth - 2 * parseFloat(getComputedStyle(view).paddingLeft) + GAP;
  const rowsOf = (columns) => (view.clientHeight - HEADING.single) / Math.floor(width / columns);
  let columns = Math.max(2, Math.round(width / (wanted + GAP)));
  if (columns > 5 && rowsOf(columns) % 1 > 0.7) columns += 1; // so that one more row fits
  const side = Math.floor(width / columns) - GAP;
  const rows = Math.max(1, Math.floor(rowsOf(columns)));
  const between = innerWidth > 640 ? 24 : GAP;
  const across = Math.floor((width - GAP + between) / (2 * side + GAP + between));
  return { columns, side, rows, pairs: across * Math.floor((view.clientHeight - 8) / (side + HEADING.several)) };
}

function exampleStrip(examples, onclick) {
  const shown = examples.filter((image) => image.picture);
  const picture = (image) => pictureOf({ path: image.path, picture: pictureAt(image, 256) });
  const properties = { className: "examples", tabIndex: -1, title: "Known examples", onclick };
  return shown.length > 0 && element("button", properties, ...shown.map(picture));
}

class Grid {
  cursor = null; // the image that keys and the buttons below act on
  #tiles = new Map();
  #inView = new Map(); // each image's timer
  #observer;

  // `on` has `change()`, `tap(image, event)`, `enlarge(image)`, `downTo(image)` and `name(run)`.
  constructor(screen, view, side, on) {
    Object.assign(this, { screen, view, on, images: screen.runs.flatMap((run) => run.images) });
    this.#observer = new IntersectionObserver((entries) => entries.forEach((e) => this.#watch(e)), {
      root: view,
      threshold: SEEN.share,
    });
    for (const image of this.images) this.#tiles.set(image, this.#tile(image, side));
    this.element = element("div", { className: "runs" });
    this.drawRuns();
  }

  runOf = (image) => this.screen.runs.find((run) => run.images.includes(image));
  isSeen = (image) => "seen" in this.#tiles.get(image).dataset;

  close() {
    this.#observer.disconnect();
    this.#inView.forEach(clearTimeout);
  }

  drawRuns() {
    this.element.replaceChildren(...this.screen.runs.map((run) => this.#run(run)));
    this.images.forEach((image) => this.#drawMark(image));
  }

  // Leave the pictures that are below the view for a later screen.
  cutToView() {
    const { bottom } = this.view.getBoundingClientRect();
    const fitting = this.images.filter((image) => this.#tiles.get(image).getBoundingClientRect().bottom <= bottom);
    if (!fitting.length) return;
    for (const run of this.screen.runs) run.images = run.images.filter((image) => fitting.includes(image));
    this.screen.runs = this.screen.runs.filter((run) => run.images.length);
    this.images = fitting;
    this.drawRuns();
  }

  #run(run) {
    const { kind, nearest } = this.screen;
    const title = run.category === null ? ["Unnamed group"] : breakable(run.category);
    const hint = run.category === null ? "Name the group" : "These are all something else";
    const examples = exampleStrip(run.examples, () => this.on.enlarge(this.cursorIn(run) ?? run.images[0]));
    // A run is at least two tiles wide, so a lone picture has room for its examples beside it.
    const isLone = run.images.length === 1 && this.screen.runs.length > 1;
    const heading = element(
      "div",
      { className: "heading" },
      element(
        "h2",
        {},
        element("button", { title: hint, onclick: () => this.on.name(run) }, element("span", {}, ...title)),
      ),
      kind === "group" && nearest && paragraph("note", "Nearest known: ", named(nearest)),
      kind !== "group" && examples && this.screen.runs.length === 1 && paragraph("note caption", "Known examples"),
      !isLone && examples,
    );
    const tiles = run.images.map((image) => this.#tiles.get(image));
    const section = element(
      "section",
      { className: isLone ? "run lone" : "run" },
      heading,
      element("div", { className: "tiles", role: "group", ariaLabel: run.category ?? "Group" }, ...tiles, isLone && examples),
    );
    section.style.setProperty("--images", this.screen.runs.length > 1 ? tiles.length : 1000);
    return section;
  }

  cursorIn = (run) => (run.images.includes(this.cursor) ? this.cursor : null);

  #tile(image, side) {
    const corner = (className, title, sign, action) =>
      element("button", { className, title, ariaLabel: title, tabIndex: -1, onclick: action }, sign);
    const face = image.picture
      ? pictureOf({ path: image.path, picture: pictureAt(image, side * devicePixelRatio > 300 ? 512 : 256) })
      : named(image.path);
    const tile = element(
      "div",
      { className: "tile", image },
      element(
        "button",
        { className: "face", tabIndex: -1, onclick: (event) => this.on.tap(image, event) },
        face,
      ),
      element("span", { className: "mark" }),
      image.picture && corner("enlarge", "Enlarge and compare", "⤢", () => this.on.enlarge(image)),
      corner("down", "Confirm down to here", "↧", () => this.on.downTo(image)),
    );
    tile.dataset.image = image.id;
    tile.firstChild.dataset.repeats = "";
    tile.oncontextmenu = (event) => {
      event.preventDefault();
      this.on.enlarge(image);
    };
    if (image.picture) {
      face.draggable = false;
      face.onload = () => this.#observer.observe(tile);
      face.onerror = () => face.replaceWith(named(`Cannot be shown: ${image.path}`));
    } else this.#observer.observe(tile);
    return tile;
  }

  #watch({ target, intersectionRatio }) {
    clearTimeout(this.#inView.get(target.image));
    if (intersectionRatio < SEEN.share) return;
    const see = () => {
      target.dataset.seen = "";
      this.#observer.unobserve(target);
      this.on.change();
    };
    this.#inView.set(target.image, setTimeout(see, SEEN.milliseconds));
  }

  // The first picture below the view that has not been seen.
  unseenBelow() {
    const { bottom } = this.view.getBoundingClientRect();
    const isBelow = (tile) => {
      const box = tile.getBoundingClientRect();
      return box.top + SEEN.share * box.height > bottom;
    };
    return this.images.map((image) => this.#tiles.get(image)).find((tile) => !this.isSeen(tile.image) && isBelow(tile));
  }

  mark(image, mark) {
    image.mark = mark === this.runOf(image).category ? undefined : mark;
    this.#drawMark(image);
    this.on.change();
  }

  #drawMark(image) {
    const [tile, { mark }] = [this.#tiles.get(image), image];
    tile.dataset.mark = mark === undefined ? "" : mark ? "other" : "odd";
    tile.firstChild.ariaPressed = mark !== undefined;
    const words = mark === ODD ? ["✕"] : mark === CANNOT_TELL ? ["Cannot tell"] : breakable(mark ?? "");
    tile.querySelector(".mark").replaceChildren(...words);
  }

  pointAt(image) {
    this.#tiles.get(this.cursor)?.classList.remove("cursor");
    this.cursor = image;
    this.#tiles.get(image).classList.add("cursor");
    this.#tiles.get(image).scrollIntoView({ block: "nearest" });
    this.on.change();
  }

  // Left and right follow the order. Up and down go to the nearest tile of the next row.
  move(across, down) {
    if (!this.cursor) return this.pointAt(this.images[0]);
    if (across) return this.pointAt(this.images[this.images.indexOf(this.cursor) + across] ?? this.cursor);
    const from = this.#tiles.get(this.cursor).getBoundingClientRect();
    const distances = this.images.map((image) => {
      const { left, top } = this.#tiles.get(image).getBoundingClientRect();
      const onward = down * (top - from.top);
      return onward > from.height / 2 ? onward + 2 * Math.abs(left - from.left) : Infinity;
    });
    const least = Math.min(...distances);
    if (least < Infinity) this.pointAt(this.images[distances.indexOf(least)]);
  }

  // What the user says of the pictures that they have seen, down to `last`.
  verdicts(last = this.images.at(-1)) {
    const verdictOn = (image) => {
      const run = this.runOf(image);
      const isRight = image.mark !== ODD;
      const category = isRight ? (image.mark ?? run.category) : run.category;
      return { image: image.id, category, isRight, proposed: run.proposed ?? "" };
    };
    const end = this.images.indexOf(last);
    const isJudged = (image, at) => this.isSeen(image) && (at <= end || image.mark !== undefined);
    // A picture that cannot be shown is never seen, but it can be set aside.
    return this.images.filter((image, at) => isJudged(image, at) || image.mark === CANNOT_TELL).map(verdictOn);
  }
}
