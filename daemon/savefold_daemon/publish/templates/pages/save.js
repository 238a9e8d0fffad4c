// Puts a file into a folder of the workspace: directly where the browser allows that, and else as a download.
const { saveFile, readSaved, shownPath, storedHere, downloads, project } = (() => {
  const { project, identity, proof, mark, service } = document.getElementById("page").dataset;
  const above = location.pathname.split("/").slice(0, project ? -2 - project.split("/").length : -2).join("/");
  // It is empty under `serve`, where the address does not tell the workspace's place.
  const workspaceAddress = location.protocol === "file:" ? `${location.host && "//" + location.host}${above}/` : "";
  // Outside Windows, Chromium lets only its own account read a file that it makes, which shuts a service out.
  const downloads = stored("downloads:" + workspaceAddress, service === "" && !navigator.userAgent.includes("Windows"));
  let workspace;

  const answer = (request) => new Promise((resolve, reject) => {
    Object.assign(request, { onsuccess: () => resolve(request.result), onerror: reject });
  });

  // Only IndexedDB can keep a folder's handle. Where the browser refuses it, the folder is asked for again.
  async function withFolders(use) {
    try {
      const opening = indexedDB.open("savefold");
      opening.onupgradeneeded = () => opening.result.createObjectStore("folders");
      return await answer(use((await answer(opening)).transaction("folders", "readwrite").objectStore("folders")));
    } catch {}
  }

  async function fileAt(top, path, options) {
    const folders = path.split("/"), name = folders.pop();
    for (const folder of folders) top = await top.getDirectoryHandle(folder);
    return top.getFileHandle(name, options);
  }

  const textAt = (top, path) => fileAt(top, path).then((handle) => handle.getFile()).then((file) => file.text()).catch(() => "");

  const isThisWorkspace = async (top, name) => (await textAt(top, "outbox/" + proof)).includes(mark || name);

  async function findWorkspace(name) {
    const access = { mode: "readwrite" }, known = workspace || await withFolders((folders) => folders.get(workspaceAddress));
    if (known && await known.requestPermission(access) === "granted" && await isThisWorkspace(known, name)) return known;
    const chosen = await showDirectoryPicker(access);
    if (!await isThisWorkspace(chosen, name)) throw new Error(`“${chosen.name}” is not the folder that holds this page's outbox and inbox.`);
    await withFolders((folders) => folders.put(chosen, workspaceAddress));
    return chosen;
  }

  async function write(folder, name, text) {
    const path = `${folder}/${name}`;
    workspace = await findWorkspace(name);
    const present = await textAt(workspace, path);
    if (present === text) return;
    if (present) throw new Error("Another file of that name is there already.");
    const stream = await (await fileAt(workspace, path, { create: true })).createWritable();
    await stream.write(text);
    await stream.close();
  }

  function shownPath(folder) {
    const path = `${decodeURIComponent(workspaceAddress)}${folder}/`, windows = /^(\/\/|\/\w:)/.test(path);
    return make("code", "", windows ? path.replace(/^\/(?=\w:)/, "").replaceAll("/", "\\") : path);
  }

  // Call it from a click, since a browser asks for a folder only then. `note` tells the person what happened.
  async function saveFile(folder, name, text) {
    let obstacle = "";
    if (window.showDirectoryPicker && !downloads.get()) {
      try {
        await write(folder, name, text);
        return { direct: true, note: make("div", "note good", make("b", "", "Saved"), ` as ${name} in `, shownPath(folder)) };
      } catch (error) {
        obstacle = error.name === "AbortError" ? "" : ` It could not be put there directly: ${error.message}`;
      }
    }
    const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
    make("a", { href, download: name }).click();
    const step = [` Move ${name} from your downloads into `, shownPath(folder), make("small", "", obstacle)];
    return { direct: false, note: make("div", "note warn", make("b", "", "Downloaded. One step is left."), ...step) };
  }

  const storedHere = (name) => stored(`${name}:${workspaceAddress}:${identity}`, {});

  // After a direct save, a file of the workspace can be read too. One that is absent reads as empty.
  return { saveFile, readSaved: (path) => textAt(workspace, path), shownPath, storedHere, downloads, project };
})();
