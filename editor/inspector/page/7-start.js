// What keeps the page in step with its URL and with the game.

const refresh = () => Promise.all([views.get(place().view)(), refreshDetails()]);

function showPlace() {
  const { view } = place();
  for (const name of views.keys()) $(`${name}-view`).hidden = name !== view;
  for (const tab of document.querySelectorAll("nav a")) tab.ariaCurrent = tab.hash === `#${view}` ? "page" : null;
  $("details").hidden = !detailsRequest();
  markChosen();
  refresh();
}

let pressed = false; // a click is lost if its element is replaced meanwhile

async function tick() {
  const period = 500; // milliseconds
  if (!document.hidden) {
    await refreshStatus();
    if (!pressed && getSelection().isCollapsed) refresh();
  }
  setTimeout(tick, period);
}

onhashchange = onresize = showPlace;
onpointerdown = onpointerup = onpointercancel = onpointermove = (event) => { pressed = event.buttons !== 0; };

onkeydown = (event) => {
  if (event.target instanceof HTMLInputElement) return;
  if (event.key === "Escape") go({});
  if (event.key === "/") {
    event.preventDefault();
    $(place().view === "scene" ? "find" : "search").focus();
  }
};

showPlace();
searchAgain();
tick();
