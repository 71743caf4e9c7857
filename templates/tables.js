// Sorts and filters the long tables, and opens the row that a link names. Pages work without it.
const split = text => text.toLowerCase().split(/[\s,;·()]+/).filter(Boolean);
// The first number of a cell, such as "≥−1,250.5 × 10⁻⁷ mg/L"; NaN if it has none.
const numberIn = text => {
  const [, sign, digits, power = "⁰"] = text.match(/(−?)[$£€¥₹]?(\d[\d,.]*)(?:\s×\s10([⁻⁰¹²³⁴-⁹]+))?/) ?? [];
  return Number(`${sign ? "-" : ""}${digits?.replaceAll(",", "")}e${power.normalize("NFKC").replace("−", "-")}`);
};
const long = [...document.querySelectorAll("table.groups:not(.grid, .excerpt)")].filter(table => table.rows.length > 8);
const filters = long.map((table, place) => {
  const body = table.tBodies[0], rows = [...body.rows], headings = [...table.tHead.rows[0].cells];
  // A row is found by its labels and its verdict, and never by a number.
  const shown = cell => (cell.querySelector("summary > span, :scope > span, :scope > a") || cell).textContent;
  const titles = split(headings.filter(th => th.matches(".label")).map(th => th.textContent).join(" "));
  const words = new Map(rows.map(row => [row, [...titles, ...split([...row.querySelectorAll(".label, .verdict")].map(shown).join(" "))]]));
  const box = Object.assign(document.createElement("input"), {type: "search", placeholder: "Filter by name", ariaLabel: "Filter by name", id: place ? `find-${place}` : "find"});
  const count = Object.assign(document.createElement("output"), {className: "note"});
  const filter = () => {
    // A word that some row has whole, such as "Co" or "12", must be matched whole.
    const tests = split(box.value).map(word => rows.some(row => words.get(row).includes(word)) ? other => other === word : other => other.includes(word));
    for (const row of rows) row.hidden = !tests.every(test => words.get(row).some(test));
    count.value = `${tests.length ? rows.filter(row => !row.hidden).length + " of " : ""}${rows.length} rows`;
  };
  box.oninput = () => {
    history.replaceState({...history.state, [box.id]: box.value}, "");
    filter();
  };
  table.before(box, count);
  const collator = new Intl.Collator("en", {numeric: true});
  headings.forEach((th, at) => {
    if (th.matches(".plot")) return;
    const button = document.createElement("button");
    button.append(...th.childNodes);
    th.append(button);
    button.onclick = () => {
      const way = {ascending: "descending", descending: null}[th.ariaSort], sort = way === undefined ? "ascending" : way;
      for (const other of headings) other.ariaSort = other === th ? sort : null;
      const sign = sort === "ascending" ? 1 : -1;
      const compare = ({cells: {[at]: a}}, {cells: {[at]: b}}) => {
        const [x, y] = [a, b].map(cell => th.matches(".number, .marked") ? numberIn(cell.textContent) : NaN);
        return sign * (x - y) || isNaN(x) - isNaN(y) || sign * collator.compare(shown(a), shown(b));
      };
      body.append(...(sort ? [...rows].sort(compare) : rows));
    };
  });
  return {box, filter, table};
});
if (filters.length) {
  document.querySelector("nav")?.append(Object.assign(document.createElement("a"), {href: "#find", textContent: "Find a result"}));
}
// Each step in the history keeps its own filters, so Back brings them again.
const restore = () => {
  for (const {box, filter} of filters) {
    box.value = history.state?.[box.id] ?? box.value;
    filter();
  }
};
const reveal = () => {
  const row = document.querySelector("tr:target");
  if (!row) return;
  if (row.hidden) {
    const {box} = filters.find(({table}) => table.contains(row));
    box.value = "";
    box.oninput();
  }
  if (!row.id.startsWith("row-")) row.querySelector("details")?.setAttribute("open", "");
  row.scrollIntoView();
};
restore();
addEventListener("popstate", restore);
addEventListener("hashchange", reveal);
addEventListener("load", reveal);
// A link to the place that the address already names changes no hash.
addEventListener("click", event => event.target.hash === location.hash && reveal());
