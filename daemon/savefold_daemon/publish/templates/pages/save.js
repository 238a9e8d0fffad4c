// Puts a file into a folder of the workspace: directly where the browser allows that, and else as a download.
const { saveFile, readSaved, workspacePath } = (() => {
  const { project, run, at } = document.getElementById("sitting").dataset;
  const above = location.pathname.split("/").slice(0, -2 - project.split("/").length).join("/");
  // It is empty under `serve`, where the address does not tell the workspace's place.
  const workspacePath = location.protocol === "file:" ? `${location.host && "//" + location.host}${decodeURIComponent(above)}/` : "";
  let workspace;

  // Only IndexedDB can keep a folder's handle. Where the browser refuses it, the folder is asked for again.
  function withFolders(use) {
    return new Promise((resolve, reject) => {
      const opening = indexedDB.open("savefold");
      opening.onupgradeneeded = () => opening.result.createObjectStore("folders");
      opening.onerror = reject;
      opening.onsuccess = () => {
        const request = use(opening.result.transaction("folders", "readwrite").objectStore("folders"));
        request.onsuccess = () => resolve(request.result);
        request.onerror = reject;
      };
    }).catch(() => {});
  }

  async function fileAt(top, path, options) {
    const folders = path.split("/"), name = folders.pop();
    for (const folder of folders) top = await top.getDirectoryHandle(folder);
    return top.getFileHandle(name, options);
  }

  const textAt = (top, path) => fileAt(top, path).then((handle) => handle.getFile()).then((file) => file.text()).catch(() => "");

  // Another workspace may have a project of this name, but not this very run of it.
  const isThisWorkspace = async (top) => (await textAt(top, `outbox/${project}/runs/${run}/result.json`)).includes(`"${at}"`);

  async function findWorkspace() {
    const access = { mode: "readwrite" }, known = workspace || await withFolders((folders) => folders.get(workspacePath));
    if (known && await known.requestPermission(access) === "granted" && await isThisWorkspace(known)) return known;
    const chosen = await showDirectoryPicker(access);
    if (!await isThisWorkspace(chosen)) throw new Error(`“${chosen.name}” is not the folder that holds this packet's outbox and inbox.`);
    await withFolders((folders) => folders.put(chosen, workspacePath));
    return chosen;
  }

  async function write(path, text) {
    workspace = await findWorkspace();
    const present = await textAt(workspace, path);
    if (present === text) return;
    if (present) throw new Error("Another file of that name is there already.");
    const stream = await (await fileAt(workspace, path, { create: true })).createWritable();
    await stream.write(text);
    await stream.close();
  }

  function shownPath(folder) {
    const path = `${workspacePath}${folder}/`, windows = /^(\/\/|\/\w:)/.test(path);
    return make("code", "", windows ? path.replace(/^\/(?=\w:)/, "").replaceAll("/", "\\") : path);
  }

  // Call it from a click, since a browser asks for a folder only then. `note` tells the person what happened.
  async function saveFile(folder, name, text) {
    let obstacle = "";
    if (window.showDirectoryPicker) {
      try {
        await write(`${folder}/${name}`, text);
        return { direct: true, note: make("div", "note good", make("b", "", "Saved"), ` as ${name} in `, shownPath(folder)) };
      } catch (error) {
        obstacle = error.name === "AbortError" ? "" : ` It could not be put there directly: ${error.message}`;
      }
    }
    const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
    Object.assign(make("a", ""), { href, download: name }).click();
    const step = [` Move ${name} from your downloads into `, shownPath(folder), make("small", "", obstacle)];
    return { direct: false, note: make("div", "note warn", make("b", "", "Downloaded. One step is left."), ...step) };
  }

  // After a direct save, a file of the workspace can be read too. One that is absent reads as empty.
  return { saveFile, readSaved: (path) => textAt(workspace, path), workspacePath };
})();
