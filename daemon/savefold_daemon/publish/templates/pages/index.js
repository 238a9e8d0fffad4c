// A running daemon writes this page every few minutes, so an old page is a sign that it has stopped.
for (const warning of document.querySelectorAll("[data-written]")) {
  const check = () => { warning.hidden = Date.now() - Date.parse(warning.dataset.written) < 30 * 60_000; };
  check();
  setInterval(check, 60_000);
}
