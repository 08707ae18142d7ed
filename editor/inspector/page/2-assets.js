// The asset table. The game searches and sorts, and only the rows near the screen exist.

const rowHeight = 36;
const rowBlock = 20; // rows are asked for in whole blocks, so that a short scroll needs none
const tallest = 8e6; // pixels, which every browser can scroll

const table = { sort: "name", descending: false, found: 0, first: 0, rows: [], elements: new Map() };

// topRow returns the row at the top of the screen, with a fraction.
function topRow() {
  const { scrollTop, scrollHeight, clientHeight } = $("scroller");
  const stretch = (table.found * rowHeight - clientHeight) / (scrollHeight - clientHeight);
  return (scrollTop * (table.found * rowHeight > tallest ? stretch : 1)) / rowHeight;
}

function tableRequest() {
  const first = Math.max(Math.floor(topRow() / rowBlock) - 1, 0) * rowBlock;
  const count = Math.ceil($("scroller").clientHeight / rowHeight) + 3 * rowBlock;
  const { sort, descending } = table;
  return { search: $("search").value, type: $("type").value, state: $("state").value, sort, descending, first, count };
}

const refreshTable = follow(() => ["assets", tableRequest()], showTable);
views.set("assets", refreshTable);

function showTable(answer) {
  Object.assign(table, { found: answer.found, rows: answer.rows, first: tableRequest().first });
  const of = answer.found === answer.assets ? "" : `${whole(answer.found)} of `;
  $("found").textContent = `${of}${counted(answer.assets, "asset")} · ${bytes(answer.size)} · ${bytes(answer.memory)} in memory`;
  const offered = new Set([...$("type").options].map((option) => option.value));
  $("type").append(...answer.types.filter((type) => !offered.has(type)).map((type) => new Option(type, type)));

  const before = table.elements;
  table.elements = new Map(answer.rows.map((asset) => [asset.id, tableRow(asset, before.get(asset.id))]));
  fill($("rows"), [...table.elements.values()], answer.found === 0 && el("div.empty", {}, "No asset matches."));
  $("extent").style.height = `${Math.min(answer.found * rowHeight, tallest)}px`;
  placeRows();
  markChosen();
}

// tableRow keeps the asset's old row, and with it the preview, unless its content is new.
function tableRow(asset, old) {
  const row = old?.dataset.revision === String(asset.revision) ? old
    : el("div.row", { "data-key": asset.id, "data-revision": asset.revision, onclick: () => go({ asset: asset.id }) }, icon(asset));
  const amount = (n, format) => el(n ? "span.number" : "span.number.note", {}, n ? format(n) : "–");
  while (row.childNodes.length > 1) row.lastChild.remove();
  row.append(nameOf(asset), el("span", {}, asset.type), stateOf(asset),
    amount(asset.refs, whole), amount(asset.memory, bytes), amount(asset.size, bytes), amount(asset.download, bytes));
  return row;
}

function placeRows() {
  $("rows").style.translate = `0 ${$("scroller").scrollTop + (table.first - topRow()) * rowHeight}px`;
}

function searchAgain() {
  for (const column of $("columns").querySelectorAll("button")) {
    if (column.dataset.sort === table.sort) column.dataset.order = table.descending ? "descending" : "ascending";
    else delete column.dataset.order;
  }
  $("scroller").scrollTop = 0;
  refreshTable();
}

function chooseNeighbour(step) {
  const at = table.rows.findIndex((asset) => asset.id === place().asset);
  const next = table.rows[at < 0 ? Math.ceil(topRow()) - table.first : at + step];
  if (!next) return;
  go({ asset: next.id });
  table.elements.get(next.id).scrollIntoView({ block: "nearest" });
}

$("search").oninput = $("type").onchange = $("state").onchange = searchAgain;

$("columns").onclick = ({ target }) => {
  if (!target.dataset.sort) return;
  table.descending = table.sort === target.dataset.sort ? !table.descending : target.classList.contains("number");
  table.sort = target.dataset.sort;
  searchAgain();
};

$("scroller").onscroll = () => {
  placeRows();
  if (tableRequest().first !== table.first) refreshTable();
};

$("scroller").onkeydown = $("search").onkeydown = (event) => {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!step) return;
  event.preventDefault();
  chooseNeighbour(step);
};
