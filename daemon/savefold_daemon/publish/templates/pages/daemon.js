// Says whether the daemon runs. A page cannot know that by itself, so it is green only on a fresh heartbeat.
{
  const line = document.getElementById("daemon"), [state, why] = ["[data-state]", "[data-why]"].map((part) => line.querySelector(part));
  const patience = 3000 * line.dataset.beatSeconds;
  // By the reader's clock, as the daemon's may disagree: the last look, and when the daemon surely lived.
  let last, lookedAt = -Infinity, livedAt = -Infinity;

  const say = (tone, word, words) => {
    state.parentNode.className = "pill " + tone;
    if (why.textContent + state.textContent !== words + word) [state.textContent, why.textContent] = [word, words];
  };

  const unheard = () => say("warn", "Stopped or out of reach", "No sign of the daemon can be read beside this page.");

  const heard = (askedAt) => {
    const [pulse, at] = ["--pulse", "--at"].map((name) => getComputedStyle(line).getPropertyValue(name).trim());
    if (!at) return unheard();
    // A new heartbeat was written after the look before, which is long ago in a tab that slept.
    if (at !== last) livedAt = Math.max(lookedAt, at * 1000 - askedAt < patience ? Math.min(at * 1000, askedAt) : -Infinity);
    [last, lookedAt] = [at, askedAt];
    const fresh = Date.now() - livedAt < patience;
    const when = new Date(at * 1000).toUTCString().replace(/^\D*0?(.*) (..:..).*/, "$1, $2");
    const troubled = pulse === "troubled" || document.querySelector("#health .bad");
    if (pulse === "stopped") say("warn", "Stopped", line.dataset.stopped);
    else if (!fresh) say("warn", "Stopped", `The daemon has given no sign of life since ${when} UTC. ${line.dataset.stopped}`);
    else if (troubled) say("bad", "Running, with trouble", document.querySelector("#health .bad") ? "" : "Reload to see it.");
    else say("good", "Running", "");
  };

  const listen = () => {
    if (document.hidden) return;
    const askedAt = Date.now();
    // A share that has stalled gives neither an answer nor an error.
    if (last && askedAt - livedAt >= patience && state.parentNode.matches(".good,.bad")) unheard();
    const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href: `${line.dataset.heartbeat}?${askedAt}` });
    link.onload = () => { heard(askedAt); link.remove(); };
    link.onerror = () => { unheard(); link.remove(); };
    document.head.append(link);
  };

  // A daemon that starts writes the page anew, so one that none wrote need ask only a server.
  if ("watched" in line.dataset || location.protocol !== "file:") {
    listen();
    setInterval(listen, 3000);
    document.addEventListener("visibilitychange", listen);
  }
}
