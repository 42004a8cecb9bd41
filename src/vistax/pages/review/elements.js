// Making elements. The components (chooser, picture, input) need only this file.

"use strict";

const byId = (id) => document.getElementById(id);

// Text is only ever added as text, so no name can become markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

const paragraph = (className, ...children) => element("p", { className }, ...children);
const closingButton = (label) => element("form", { method: "dialog" }, element("button", {}, label));
const counted = (count, noun, plural = `${noun}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;
