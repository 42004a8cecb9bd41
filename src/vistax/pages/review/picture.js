// A picture, and the dialog that shows it enlarged.
//
// An image has a `path` to name it by, the address of its `picture`, and perhaps a `link` to its
// file. A vector has no picture, and its name stands in for one.

const pictureOf = ({ path, picture }) => element("img", { src: picture, alt: path, title: path });

// It opens enlarged on a click, beside the images in `compared`.
function enlargeable(image, compared = []) {
  if (!image.picture) return element("span", { className: "name" }, image.path);
  const properties = { className: "picture", tabIndex: -1, onclick: () => enlarge(image, compared) };
  return element("button", properties, pictureOf(image));
}

function enlarge(image, compared = []) {
  const panel = (each) =>
    element(
      "figure",
      {},
      element("div", {}, pictureOf(each)),
      element(
        "figcaption",
        {},
        `${each.path} `,
        each.link && element("a", { href: each.link, target: "_blank" }, "Open the file"),
      ),
    );
  const closing = closingButton("Close");
  closing.firstChild.autofocus = true;
  const dialog = element(
    "dialog",
    { id: "enlarged", ariaLabel: image.path, onclose: () => dialog.remove() },
    element("div", { onclick: () => dialog.close() }, ...[...compared, image].map(panel)),
    closing,
  );
  document.body.append(dialog);
  dialog.showModal();
}
