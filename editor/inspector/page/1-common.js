// The scripts in this folder become one module, in order of name.

const $ = (id) => document.getElementById(id);

// el makes an element from "tag.class.class". Strings become text, and never markup.
function el(kind, properties, ...children) {
  const [tag, ...classes] = kind.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (name.startsWith("on")) element[name] = value;
    else element.setAttribute(name, value);
  }
  fill(element, ...children);
  return element;
}

function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
}

const address = (question, parameters) => "?" + new URLSearchParams({ ask: question, ...parameters });

async function ask(question, parameters) {
  const response = await fetch(address(question, parameters));
  if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
  return response.json();
}

// follow returns a function that brings a part of the page up to date. It has one request
// under way at most, drops an answer that is no longer wanted, and shows only what is new.
// While the game cannot answer, the part stays as it is.
function follow(request, show, refused = () => {}) {
  let busy = false;
  let shown;
  return async () => {
    if (busy) return;
    busy = true;
    for (let asked, wanted; (wanted = request()) && JSON.stringify(wanted) !== asked; ) {
      asked = JSON.stringify(wanted);
      const answer = await ask(...wanted).catch((error) => error);
      const latest = asked + (answer instanceof Error ? answer.message : JSON.stringify(answer));
      if (asked !== JSON.stringify(request()) || latest === shown) continue;
      shown = latest;
      if (!(answer instanceof Error)) show(answer);
      else if (answer.status < 500) refused(answer);
    }
    busy = false;
  };
}

const whole = (n) => Math.round(n).toLocaleString("en");
const counted = (n, noun) => `${whole(n)} ${noun}${n === 1 ? "" : "s"}`;

function bytes(n) {
  const power = Math.min(Math.floor(Math.log2(Math.max(n, 1)) / 10), 4);
  return power === 0 ? `${Math.round(n)} B` : `${(n / 1024 ** power).toFixed(1)} ${"KMGT"[power - 1]}iB`;
}

const hues = new Map(Object.entries({
  Texture: 205, Mesh: 152, Material: 32, Scene: 275, Audio: 338, Animation: 55, Skin: 182, Script: 100, Shader: 305, Data: 240,
}));
const hueOf = (type) => hues.get(type) ?? [...type].reduce((hue, letter) => (hue * 31 + letter.codePointAt(0)) % 360, 0);

const previewOf = (asset, size) => address("preview", { id: asset.id, size, revision: asset.revision });

function icon(asset) {
  const letters = el("span.icon", { "--hue": hueOf(asset.type), title: asset.type }, asset.type.slice(0, 2));
  if (asset.type !== "Texture") return letters;
  return el("img.icon", { src: previewOf(asset, 64), alt: "", loading: "lazy", onerror: (event) => event.target.replaceWith(letters) });
}

// nameOf dims an asset's folder, which is also the first to go if there is no room.
function nameOf(asset) {
  const cut = asset.name.split("#")[0].lastIndexOf("/") + 1;
  return el("span.name", { title: asset.name }, el("span.note.clip", {}, asset.name.slice(0, cut)), el("span.clip", {}, asset.name.slice(cut)));
}

const stateOf = (asset) => el(asset.error ? "span.state.troubled" : "span.state", { "data-state": asset.state, title: asset.error ?? "" }, asset.state);

const assetLink = (asset) => el("button.link", { onclick: () => go({ asset: asset.id }) }, icon(asset), nameOf(asset));

const nodeLink = ({ node, path }) =>
  el("button.link", { onclick: () => reveal(node) }, el("span.icon", { "--hue": hueOf("Scene"), title: "Node" }, "•"), el("span", {}, path));

// listed returns the first few items of an excerpt, and a button for the rest.
function listed({ items, count }, show, few = 6) {
  const rest = (from) => count > from && `and ${whole(count - from)} more`;
  const all = () => [items.slice(few).map((item) => show(item)), rest(items.length) && el("p.link.note", {}, rest(items.length))];
  if (items.length <= few + 1) return [items.slice(0, few).map(show), all()];
  const more = el("div", {}, el("button.link.more", { onclick: () => fill(more, all()) }, rest(few)));
  return [items.slice(0, few).map(show), more];
}

// The view and what is chosen are in the URL, so that Back and bookmarks work.
function place() {
  const [view, chosen] = location.hash.slice(1).split("?");
  return { view: views.has(view) ? view : "assets", ...Object.fromEntries(new URLSearchParams(chosen)) };
}

function go({ view = place().view, ...chosen }) {
  location.hash = [view, new URLSearchParams(chosen).toString()].filter(Boolean).join("?");
}

// views has the function that refreshes each one.
const views = new Map();

function markChosen() {
  const { asset, node } = place();
  for (const element of document.querySelectorAll("[data-key]")) {
    element.classList.toggle("chosen", element.dataset.key === (asset ?? node));
  }
}
