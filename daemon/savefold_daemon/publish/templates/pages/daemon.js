// Says whether the daemon runs. A page cannot know that by itself, so it is green only on a fresh heartbeat.
{
  const line = document.getElementById("daemon"), [state, why] = ["[data-state]", "[data-why]"].map((part) => line.querySelector(part));
  const patience = 3000 * line.dataset.beatSeconds;
  let last, changedAt = -Infinity;

  const say = (tone, word, words) => {
    state.parentNode.className = "pill " + tone;
    if (why.textContent + state.textContent !== words + word) [state.textContent, why.textContent] = [word, words];
  };

  const heard = () => {
    const [pulse, at] = ["--pulse", "--at"].map((name) => getComputedStyle(line).getPropertyValue(name).trim());
    // A heartbeat that changes is alive, even where the two machines' clocks disagree.
    if (last && at !== last) changedAt = Date.now();
    last = at;
    const fresh = Math.min(Math.abs(Date.now() - at * 1000), Date.now() - changedAt) < patience;
    const when = new Date(at * 1000).toUTCString().replace(/^\D*0?(.*) (..:..).*/, "$1, $2");
    const troubled = pulse === "troubled" || document.querySelector("#health .bad");
    if (pulse === "stopped") say("warn", "Stopped", line.dataset.stopped);
    else if (!fresh) say("warn", "Stopped", `The daemon has given no sign of life since ${when} UTC. ${line.dataset.stopped}`);
    else if (troubled) say("bad", "Running, with trouble", document.querySelector("#health .bad") ? "" : "Reload to see it.");
    else say("good", "Running", "");
  };

  const listen = () => {
    if (document.hidden) return;
    const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href: `${line.dataset.heartbeat}?${Date.now()}` });
    link.onload = () => { heard(); link.remove(); };
    link.onerror = () => { say("warn", "Stopped or out of reach", "No sign of the daemon can be read beside this page."); link.remove(); };
    document.head.append(link);
  };

  // A daemon that starts writes the page anew, so one that none wrote need ask only a server.
  if ("watched" in line.dataset || location.protocol !== "file:") {
    listen();
    setInterval(listen, 3000);
    document.addEventListener("visibilitychange", listen);
  }
}
