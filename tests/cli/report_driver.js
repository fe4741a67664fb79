// Added to a report by test_report.py. It makes every choice, and writes down what the page shows.
{
  const all = (selector) => [...document.querySelectorAll(selector)];
  const choose = (menu, index) => {
    menu.selectedIndex = index;
    menu.dispatchEvent(new Event("change"));
  };
  const strokes = () =>
    all("#graph .edge")
      .filter((edge) => getComputedStyle(edge).opacity === "1")
      .map((edge) => {
        const { markerStart, markerEnd } = getComputedStyle(edge.querySelector("path"));
        const head = edge.querySelector("polygon");
        const hasHead = head !== null && getComputedStyle(head).display !== "none";
        return [...edge.id.split("_"), markerStart.includes("head"), hasHead || markerEnd.includes("head")];
      });
  const cells = () =>
    all("#marginals tbody tr").map((row) => [
      row.parentNode.querySelector("th").textContent,
      ...[...row.querySelectorAll("td")].map((cell) => cell.textContent),
    ]);

  const [variable, state] = all("select");
  const choices = [];
  document.querySelector("button").click();
  for (let i = 1; i < variable.length; i++) {
    choose(variable, i);
    for (let k = 0; k < state.length; k++) {
      choose(state, k);
      choices.push({
        variable: variable.selectedOptions[0].textContent,
        state: state.selectedOptions[0].textContent,
        set: document.querySelector("#graph .set").id,
        strokes: strokes(),
        cells: cells(),
        notes: document.getElementById("notes").textContent,
      });
    }
  }
  choose(variable, 0);

  const vertices = all("#graph .node:has(text)").map((node) => [node.id, node.textContent.trim()]);
  const record = document.body.appendChild(document.createElement("pre"));
  record.id = "seen";
  record.textContent = JSON.stringify({
    title: document.title,
    heading: document.querySelector("h1").textContent,
    foreign: all("img").length,
    requests: performance.getEntriesByType("resource").length,
    vertices: Object.fromEntries(vertices),
    choices,
    restored: strokes(),
  });
}
