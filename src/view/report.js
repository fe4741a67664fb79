// Shows the intervention that is chosen. Every number arrives as text, and nothing is inferred here.
// Names go into the page through textContent alone.
"use strict";

const VARIABLES_AT_FIRST = 8;

const byId = (id) => document.getElementById(id);
const { variables, baseline, offers } = JSON.parse(byId("content").textContent);
const variableMenu = byId("variable");
const stateMenu = byId("state");
const graph = byId("graph");
let showsAll = false;
let marked = [];

function element(tag, text = "", style = "") {
  const made = document.createElement(tag);
  made.textContent = text;
  if (style) made.className = style;
  return made;
}

// `numbers` is absent if there are none. A percentage gets a bar.
function numberCell(numbers, line, style) {
  if (!numbers) return element("td", line === 0 ? "no number" : "", "absent");
  const cell = element("td", "", style);
  cell.append(element("span", numbers[line]));
  if (numbers[line].endsWith("%")) {
    const bar = cell.appendChild(element("i"));
    bar.style.setProperty("--share", numbers[line].replace(/[<>]/, ""));
  }
  return cell;
}

// A row of the content is [variable] or [variable, done, seen], where 0 means as usual.
function variableRows([index, ...changes]) {
  const { name, labels, usual } = variables[index];
  const split = (text) => (text ? text.split(" ") : null);
  const columns = [
    [split(usual), "usual"],
    ...changes.map((text, i) =>
      text === 0 ? [split(usual), "same"] : [split(text), ["done", "seen"][i]],
    ),
  ];
  const body = element("tbody");
  labels.forEach((label, line) => {
    const row = body.insertRow();
    if (line === 0) {
      const heading = row.appendChild(element("th", name));
      Object.assign(heading, { rowSpan: labels.length, scope: "rowgroup" });
    }
    row.append(element("td", label));
    row.append(...columns.map(([numbers, style]) => numberCell(numbers, line, style)));
  });
  return body;
}

function showTable({ rows, notes }, isChosen) {
  const table = byId("marginals");
  const shown = showsAll ? rows : rows.slice(0, VARIABLES_AT_FIRST);
  table.hidden = rows.length === 0;
  table.replaceChildren();
  const head = table.createTHead().insertRow();
  head.append(element("th", "variable"), element("th", "state"), element("th", "left alone"));
  if (isChosen) head.append(element("th", "if done", "done"), element("th", "if seen", "seen"));
  for (const row of shown) table.append(variableRows(row));
  byId("notes").replaceChildren(...notes.map((note) => element("p", note, "reason")));

  const rest = [];
  if (shown.length < rows.length) rest.push(`${shown.length} of ${rows.length} variables are shown.`);
  if (isChosen && rows.length < baseline.rows.length - 1) {
    rest.push("Variables that stay as they were, to this precision, are left out.");
  }
  byId("rest").textContent = rest.join(" ");
  byId("more").hidden = rows.length <= VARIABLES_AT_FIRST;
  byId("more").textContent = showsAll ? "Show fewer" : "Show all";
}

function showGraph(offer, choice) {
  for (const [id, style] of marked) byId(id)?.classList.remove(style);
  marked = offer ? [[`v${offer.variable}`, "set"], ...Object.entries(offer.marks)] : [];
  for (const [index, done, seen] of choice?.rows ?? []) {
    if (done) marked.push([`v${index}`, "done"]);
    else if (seen && done === 0) marked.push([`v${index}`, "seen"]);
  }
  for (const [id, style] of marked) byId(id)?.classList.add(style);
  byId("key").hidden = !offer;
  byId("redirection").textContent = offer?.redirection.join(" ") ?? "";
}

function show() {
  const offer = offers[variableMenu.value];
  const choice = offer?.choices[stateMenu.value];
  byId("summary").textContent = choice?.summary ?? "";
  showGraph(offer, choice);
  showTable(choice ?? baseline, Boolean(choice));
}

// Scrolls a large picture, but never the page.
function centre(vertex) {
  if (!vertex) return;
  const [box, frame] = [vertex.getBoundingClientRect(), graph.getBoundingClientRect()];
  graph.scrollBy(
    box.left - frame.left - (frame.width - box.width) / 2,
    box.top - frame.top - (frame.height - box.height) / 2,
  );
}

function chooseVariable() {
  const offer = offers[variableMenu.value];
  stateMenu.replaceChildren(...(offer?.choices ?? []).map(({ state }, i) => new Option(state, i)));
  stateMenu.disabled = !offer;
  show();
  centre(byId(`v${offer?.variable ?? baseline.rows[0]?.[0]}`));
}

offers.forEach(({ variable }, i) => {
  variableMenu.add(new Option(variables[variable].name, i));
  const vertex = byId(`v${variable}`);
  vertex?.classList.add("offered");
  vertex?.addEventListener("click", () => {
    variableMenu.value = variableMenu.value === String(i) ? "" : i;
    chooseVariable();
  });
});
variableMenu.addEventListener("change", chooseVariable);
stateMenu.addEventListener("change", show);
byId("more").addEventListener("click", () => {
  showsAll = !showsAll;
  show();
});

const picture = graph.querySelector("svg");
if (picture) graph.parentNode.style.setProperty("--drawn", picture.getAttribute("width"));
// Whatever may scroll must be within the keyboard's reach.
for (const frame of document.querySelectorAll(".scroll, .tables > div")) {
  if (frame.scrollWidth > frame.clientWidth || frame === graph) frame.tabIndex = 0;
}
byId("controls").hidden = offers.length === 0;
chooseVariable();
