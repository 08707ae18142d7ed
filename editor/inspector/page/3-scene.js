// The scene tree. The game sends only what is open, and a page of each node's children.

const openNodes = new Map(); // each with the place of a child that is to be shown
let sought; // the node to scroll to once it is there
let unfolding = true; // whether to open an only child unasked

const treeRequest = () => ["tree", { open: [...openNodes].map((pair) => pair.join(".")).join(" ") }];
const refreshTree = follow(treeRequest, showTree);
views.set("scene", refreshTree);

function showTree(root) {
  fill($("tree"), root.children ? branches(root, 0) : el("div.empty", {}, "The scene is empty."));
  markChosen();
  scrollToSought();
  let only = root;
  while (only.children?.length === 1) only = only.children[0];
  if (unfolding && only.opens && !only.children && only !== root) openAt(only.node, 0);
  else if (root.children) unfolding = false;
}

function openAt(node, child) {
  if (child === undefined) openNodes.delete(node);
  else openNodes.set(node, child);
  refreshTree();
}

// branches returns the lines below an open node.
function branches({ node, first = 0, count, children = [] }, depth) {
  const after = count - first - children.length;
  const turn = (text, child) => el("div.branch", { "--depth": depth }, el("span.twist", {}), el("button.more", { onclick: () => openAt(node, child) }, text));
  return [
    first > 0 && turn(`${whole(first)} before`, first - 1),
    children.map((child) => [branchLine(child, depth), branches(child, depth + 1)]),
    after > 0 && turn(`${whole(after)} more`, count - after),
  ];
}

function branchLine({ node, label, prefab, hidden, assets = [], opens, count, children }, depth) {
  const toggle = () => openAt(node, children ? undefined : 0);
  const twist = opens ? el("button.twist", { "aria-label": "Children", "aria-expanded": Boolean(children), onclick: toggle }) : el("span.twist", {});
  if (!node) return el("div.branch", { "--depth": depth }, twist, assets.map(assetLink));
  return el(hidden ? "div.branch.unseen" : "div.branch", { "--depth": depth, "data-key": node }, twist,
    el("button.label", { onclick: () => go({ node }) }, label),
    prefab && el("span.badge", {}, "instance"), hidden && el("span.badge", {}, "hidden"),
    count > children?.length && el("span.badge", {}, whole(count)), assets.map(assetLink));
}

async function reveal(node) {
  go({ view: "scene", node });
  const { open = [] } = await ask("node", { node }).catch(() => ({})); // the details say why
  for (const step of open) openNodes.set(...step.split("."));
  sought = node;
  unfolding = false;
  await refreshTree();
  scrollToSought();
}

function scrollToSought() {
  const line = [...$("tree").children].find((element) => sought && element.dataset.key === sought);
  if (!line) return;
  line.scrollIntoView({ block: "center" });
  sought = undefined;
}

// A search takes some of the game's frames, so it waits for Enter.
$("find").onkeydown = async ({ key, target }) => {
  if (key !== "Enter" || !target.value) return;
  const search = target.value;
  fill($("matches"), el("p.note", {}, "Searching…"));
  $("matches").hidden = false;
  const found = await ask("find", { search }).catch((error) => error);
  if (search !== target.value) return;
  const failed = found instanceof Error;
  fill($("matches"), el("p.note", {}, failed ? found.message : counted(found.count, "node")), !failed && listed(found, nodeLink, Infinity));
};

$("find").oninput = () => { $("matches").hidden = true; };

$("collapse").onclick = () => {
  openNodes.clear();
  refreshTree();
};
