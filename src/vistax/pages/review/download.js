// Download a table, and say what to do with it.

function downloadTable(text) {
  const { table, command, setting, replaces_unread: replacesUnread } = content.nextRun;
  const name = table.split("/").pop();
  // By the byte order mark, a spreadsheet knows that the text is UTF-8.
  const file = new Blob(["\ufeff", text], { type: "text/tab-separated-values" });
  element("a", { href: URL.createObjectURL(file), download: name }).click();

  const typed = element("code", { id: "command" }, command ?? setting);
  const copy = element("button", { id: "copy", type: "button" }, "Copy");
  copy.onclick = async () => {
    getSelection().selectAllChildren(typed);
    try {
      await navigator.clipboard.writeText(typed.textContent);
      copy.textContent = "Copied";
    } catch {
      copy.textContent = "Selected: copy it now";
    }
  };
  const steps = [
    [
      `Your browser is downloading ${name}, perhaps with a number in its name. Move it to`,
      element("code", { id: "table" }, table),
      replacesUnread
        ? "A table is there already, which this run did not apply. Add its rows to the new one first."
        : "Let it replace the table that is there, unless you have edited that since the last run.",
    ],
    [
      command
        ? "Type this:"
        : `Run the same command again${setting ? ", with this added to its --config:" : "."}`,
      typed,
    ],
    ["Reload this page to see what was applied. Your images are never moved or changed."],
  ];
  const title = "Your decisions are pending until a run applies them";
  const dialog = element(
    "dialog",
    { id: "steps", ariaLabel: title, onclose: () => dialog.remove() },
    element("h2", {}, title),
    element("ol", {}, ...steps.map((parts) => element("li", {}, ...parts))),
    element(
      "form",
      { method: "dialog" },
      typed.textContent && copy,
      element("button", { id: "close", autofocus: true }, "Close"),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
}
