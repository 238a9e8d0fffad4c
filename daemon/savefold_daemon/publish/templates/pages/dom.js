// What the scripts of a packet's page share. They are sent as one, in the order of `_NEEDS` in html.py.
"use strict";

// `about` is its class, or else its properties. A string among the children becomes text, never markup.
function make(tag, about, ...children) {
  const node = Object.assign(document.createElement(tag), typeof about === "string" ? { className: about } : about);
  node.append(...children);
  return node;
}

// A browser may refuse storage to a page from a share. What is stored then lasts as long as the page.
function stored(name, empty) {
  const key = "savefold:" + name;
  let unkept;
  return {
    isKept: () => !unkept,
    get() {
      try { return unkept ?? JSON.parse(localStorage.getItem(key)) ?? empty; } catch { return empty; }
    },
    set(value) {
      try { localStorage.setItem(key, JSON.stringify(value)); unkept = null; } catch { unkept = value; }
    },
  };
}
