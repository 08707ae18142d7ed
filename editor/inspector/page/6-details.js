// The panel that describes the chosen asset or node.

function detailsRequest() {
  const { asset, node } = place();
  return asset ? ["asset", { id: asset }] : node && ["node", { node }];
}

const refreshDetails = follow(detailsRequest,
  (answer) => showDetails(place().asset ? assetDetails(answer) : nodeDetails(answer)),
  (error) => showDetails([el("h2", {}, "Not available"), el("p.error", {}, error.message)]));

function showDetails(content) {
  fill($("details"), el("button.close", { "aria-label": "Close", onclick: () => go({}) }, "×"), content);
}

const factList = (facts) => el("dl", {}, facts.map(([label, text]) => [el("dt", {}, label), el("dd", {}, text)]));

function assetDetails(asset) {
  const sizes = [["in memory", bytes(asset.memory) + (asset.memory && asset.memory < asset.size ? ", as its share" : "")], ["size", bytes(asset.size)], ["stored", bytes(asset.download)]];
  return [
    el("h2", {}, asset.name),
    el("div.summary", {}, el("span", {}, asset.type), stateOf(asset), el("span.note", {}, counted(asset.refs, "reference"))),
    asset.error && el("p.error", {}, asset.error),
    asset.type === "Texture" && largePreview(asset),
    el("h3", {}, "Held by"), holdersOf(asset, 3),
    asset.needs.count && [el("h3", {}, "Needs"), listed(asset.needs, assetLink)],
    el("h3", {}, "Facts"), factList([...sizes, ...asset.facts]),
  ];
}

function largePreview(asset) {
  const image = el("img.preview", { src: previewOf(asset, 512), alt: "", onerror: () => image.remove() });
  image.onload = () => {
    image.style.setProperty("--aspect", image.naturalWidth / image.naturalHeight);
    image.classList.toggle("coarse", image.naturalWidth < image.clientWidth / 2);
  };
  return image;
}

// holdersOf returns an element that fills with what holds an asset. Unless a node or the game's
// code does, the first holder unfolds in turn, for as many levels as are given.
function holdersOf(asset, levels) {
  const element = el("div.holders", {});
  ask("holders", { id: asset.id }).then(({ acquired, requests, assets, nodes }) => {
    const direct = [
      acquired && el("p.link", {}, `The game's code, with ${counted(acquired, "reference")}`),
      requests && el("p.link", {}, counted(requests, "request")),
      nodes.count && listed(nodes, nodeLink),
    ].filter(Boolean);
    fill(element, direct, listed(assets, (holder, i) => holderLine(holder, i === 0 && !direct.length ? levels : 0)),
      !direct.length && !assets.count && el("p.note", {}, asset.refs ? "The scene graph." : "Nothing."));
  }, (error) => fill(element, el("p.note", {}, error.message)));
  return element;
}

function holderLine(holder, levels) {
  const nested = el("div.nested", {});
  const unfold = (open) => {
    twist.ariaExpanded = open;
    fill(nested, open && holdersOf(holder, levels - 1));
  };
  const twist = el("button.twist", { "aria-label": "Its holders", onclick: () => unfold(!nested.firstChild) });
  unfold(levels > 0);
  return [el("div.holder", {}, twist, assetLink(holder)), nested];
}

function nodeDetails({ label, path, facts, assets }) {
  return [
    el("h2", {}, label), el("p.note", {}, path),
    assets.count && [el("h3", {}, "Holds"), listed(assets, assetLink)],
    el("h3", {}, "Facts"), factList(facts),
  ];
}
