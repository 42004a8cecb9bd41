// Drawing what surrounds the view: the tabs, the progress, and the buttons below the grid.

const TABS = {
  check: ["Check", "Label all of a sample, in the fewest actions"],
  improve: ["Improve", "Label the images that teach the model most"],
  kinds: ["New kinds", "Groups that may be a new category"],
  counts: ["Counts", "How many of each category a sample holds"],
};

function drawTabs(current, hasReview, open) {
  const tab = ([id, [label, title]]) =>
    element("button", { id: `tab-${id}`, title, ariaCurrent: id === current, onclick: () => open(id) }, label);
  const review = { id: "tab-review", href: addressOf("/review"), title: "Doubtful labels in the collection" };
  const links = hasReview ? [element("a", review, "Review")] : [];
  byId("tabs").replaceChildren(...Object.entries(TABS).map(tab), ...links);
}

function drawSamples(samples, current) {
  const select = byId("sample");
  select.hidden = samples.length < 2;
  if (document.activeElement === select) return; // redrawing would close its list
  const option = ({ name, images, checked }) =>
    new Option(`${name} (${checked === images ? "done" : `${number(checked)} of ${number(images)}`})`, name, false, name === current);
  select.replaceChildren(new Option("All samples", ""), ...samples.map(option));
}

function drawProgress({ images, checked, right, judged, expected }, { described, total, unreadable, isDone }, sample) {
  const all = isDone ? images : (sample?.images ?? total);
  byId("checked").style.width = `${(100 * checked) / (all || 1)}%`;
  byId("described").style.width = isDone ? "0" : `${(100 * described) / (total || 1)}%`;
  Object.assign(byId("bar"), { ariaValueNow: checked, ariaValueMax: all });
  const share = (value) => `${Math.round(100 * value)}%`;
  const figure = (value, words) => element("span", {}, element("b", {}, value), ` ${words}`);
  const figures = [
    figure(number(checked), `of ${number(all)} checked`),
    judged > 0 && figure(share(right / judged), `right of ${counted(judged, "proposal")}`),
    expected !== null && checked < images && figure(share(expected), "expected on the rest"),
    !isDone && total > 0 && figure(number(described), `of ${number(total)} read so far…`),
    unreadable > 0 && figure(number(unreadable), "unreadable"),
  ];
  byId("figures").replaceChildren(...figures.filter(Boolean));
}

// What can be said of the picture under the cursor. Each answer has a `key`, a `label` and `give`.
function drawInspector(answers, hint) {
  const button = ({ key, label, note, give }) =>
    element(
      "button",
      { id: `answer-${key}`, className: note ? "guess" : "", title: label, tabIndex: -1, onclick: give },
      element("kbd", {}, key.toUpperCase()),
      named(label),
      note && element("small", {}, note),
    );
  const shown = JSON.stringify([answers, hint]);
  // Drawing the same buttons anew between a press and its release would lose the click.
  if (byId("inspector").shown === shown) return;
  byId("inspector").shown = shown;
  byId("inspector").replaceChildren(...(answers.length ? answers.map(button) : [paragraph("note", hint)]));
}
