// Added by `savefold serve`. Reloads the page when its file changes, but never under the hands of its reader.
(() => {
  "use strict";
  const { stamp, top } = document.currentScript.dataset, health = document.getElementById("health");
  const news = Object.assign(document.createElement("p"), { className: "note warn news", role: "status", hidden: true });
  news.style.cssText = "position:fixed;inset:auto 16px 8px auto;box-shadow:0 2px 12px #0004";
  document.querySelector("main").append(news);
  const say = (words) => { if (news.textContent !== words) Object.assign(news, { textContent: words, hidden: !words }); };
  let told = "", lastKey = 0;
  addEventListener("keydown", () => { lastKey = Date.now(); });
  const inUse = () => Date.now() - lastKey < 3000 || document.querySelector("form :is(input,select,textarea):focus,[aria-busy],[data-unkept]");

  async function look() {
    const answer = await fetch(location.pathname, { method: "HEAD" });
    if (!answer.ok) throw new Error(answer.statusText);
    if (answer.headers.get("ETag") === stamp) say("");
    else if (inUse()) say("A newer run has finished. This page updates when you leave the field that you are in.");
    else return location.reload();
    if (!health) return;
    const now = await (await fetch(top + "live/health.html")).text();
    if (now !== told) health.innerHTML = told = now;
  }

  async function watch() {
    if (!document.hidden) await look().catch(() => say("savefold serve does not answer, so this page may be out of date."));
    setTimeout(watch, 1500);
  }
  watch();
})();
