// What the scripts of a packet's page share. They are sent as one, in the order of `SCRIPTS` in form.html.
"use strict";

// A string among the children becomes text, never markup.
function make(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}
