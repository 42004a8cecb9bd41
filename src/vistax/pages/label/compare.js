// A picture enlarged, beside known examples of each category that it may be.

// `names` are those categories, the likeliest first. `choose(name)` says that it is that one.
function compare(image, names, choose) {
  if (!image.picture) return;
  enlarge({ path: image.path, picture: pictureAt(image, 1600) });
  const dialog = byId("enlarged");
  dialog.addEventListener("keydown", (event) => {
    if (event.key !== "e") return;
    event.stopPropagation(); // or the page would open it again
    dialog.close();
  });
  if (!names.length) return;
  const side = element("aside", { onclick: (event) => event.stopPropagation() });
  dialog.firstChild.append(side);

  function section(name, examples, at) {
    const guess = image.guesses.find(([own]) => own === name);
    const onclick = () => {
      dialog.close();
      choose(name);
    };
    const pictures = examples
      .filter((each) => each.picture)
      .map((each) => pictureOf({ path: each.path, picture: pictureAt(each, 256) }));
    return element(
      "section",
      {},
      element(
        "h3",
        {},
        element("b", {}, named(name)),
        guess && element("small", {}, percent(guess[1])),
        element("button", { id: `is-${at}`, onclick }, "It is this"),
      ),
      pictures.length ? element("div", {}, ...pictures) : paragraph("note", "No picture of it yet."),
    );
  }
  ask("examples", { categories: names }).then(
    ({ examples }) => side.append(...names.map((name, at) => section(name, examples[at], at))),
    (error) => side.append(error.message),
  );
}
