// The treemap, laid out as in Bruls, Huizing and van Wijk, "Squarified Treemaps".

const zoom = { prefix: "", type: "", root: undefined };

const refreshTreemap = follow(() => ["treemap", { measure: $("measure").value, prefix: zoom.prefix, type: zoom.type }], showTreemap);
views.set("memory", refreshTreemap);

function zoomTo(change) {
  Object.assign(zoom, change);
  refreshTreemap();
}

function showTreemap({ root, types }) {
  zoom.root = root;
  $("total").textContent = `${bytes(root.bytes)} in ${counted(root.assets, "asset")}; shared data ${$("measure").value === "memory" ? "is divided" : "counts for each"}`;
  const steps = zoom.prefix.match(/[^/#]*[/#]/g) ?? [];
  const crumb = (text, depth) => el("button.clip", { onclick: () => zoomTo({ prefix: steps.slice(0, depth).join("") }) }, text);
  fill($("crumbs"), ["Everything ›", ...steps].map(crumb));
  const kinds = Object.entries(zoom.type ? { [zoom.type]: root.bytes } : types).sort((a, b) => b[1] - a[1]);
  fill($("legend"), kinds.map(([type, size]) =>
    el("button", { "--hue": hueOf(type), "aria-pressed": type === zoom.type, onclick: () => zoomTo({ type: zoom.type ? "" : type }) },
      type, " ", el("span.note", {}, bytes(size)))));
  drawTreemap();
}

function drawTreemap() {
  const { clientWidth: width, clientHeight: height } = $("treemap");
  if (!zoom.root || !width) return;
  const tiles = squarify(zoom.root.tiles ?? [], { x: 0, y: 0, width, height }).map(tileElement);
  fill($("treemap"), tiles.length ? tiles : el("div.empty", {}, "Nothing here takes any space by this measure."));
  markChosen();
}

function tileElement({ tile, x, y, width, height }) {
  const captionHeight = 18;
  const margin = 2;
  const label = tile.label || counted(tile.assets, "smaller asset");
  const inner = { x: margin, y: captionHeight, width: width - 2 * margin - 2, height: height - captionHeight - margin - 2 };
  const nested = tile.tiles && inner.width > 50 && inner.height > 24 ? squarify(tile.tiles, inner).map(tileElement) : undefined;
  const element = el(`div.tile.${nested ? "group" : ""}.${tile.label ? "" : "rest"}`,
    { "--hue": hueOf(tile.type), title: `${tile.prefix ?? label}\n${bytes(tile.bytes)} · ${tile.id ? tile.type : counted(tile.assets, "asset")}` },
    width > 44 && height > captionHeight && el("div.caption.clip", {}, label, (nested || height > 2 * captionHeight) && el("span.clip", {}, bytes(tile.bytes))),
    nested);
  Object.assign(element.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
  if (tile.id) element.dataset.key = tile.id;
  element.onclick = (event) => {
    if (tile.id) go({ asset: tile.id });
    else if (tile.prefix) zoomTo({ prefix: tile.prefix });
    else return; // to the folder around it
    event.stopPropagation();
  };
  return element;
}

// squarify gives tiles, the largest first, their shares of a box. It lays them in strips along
// the shorter side, and ends a strip once another tile would make its worst one less square.
function squarify(tiles, box) {
  const placed = [];
  let { x, y, width, height } = box;
  let left = tiles.reduce((sum, tile) => sum + tile.bytes, 0);
  for (let first = 0, end = 0; first < tiles.length; first = end) {
    const upright = width >= height;
    const [length, breadth] = upright ? [height, width] : [width, height];
    const worst = (sum, last) => {
      const ratio = (tile) => (length * tile.bytes / sum) / (breadth * sum / left);
      return Math.max(ratio(tiles[first]), 1 / ratio(tiles[last]));
    };
    let sum = tiles[end++].bytes;
    while (end < tiles.length && worst(sum + tiles[end].bytes, end) <= worst(sum, end - 1)) sum += tiles[end++].bytes;

    const thickness = breadth * sum / left;
    let along = 0;
    for (const tile of tiles.slice(first, end)) {
      const share = length * tile.bytes / sum;
      placed.push(upright ? { tile, x, y: y + along, width: thickness, height: share } : { tile, x: x + along, y, width: share, height: thickness });
      along += share;
    }
    if (upright) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
    left -= sum;
  }
  return placed;
}

$("measure").onchange = refreshTreemap;
new ResizeObserver(drawTreemap).observe($("treemap"));
