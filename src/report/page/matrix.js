// The table of cases by devices. It draws a page of rows at a time, and one cell is selected.

const PAGE_ROWS = 100;
const MOST_WIDE_COLUMNS = 4;

class MatrixView {
  constructor(element) {
    this.element = element;
    element.onclick = ({ target }) => {
      const cell = target.closest("td");
      if (cell) this.select(this.first + cell.parentNode.sectionRowIndex, cell.cellIndex - 1, true);
    };
    element.onkeydown = (event) => this.move(event);
    byId("previous-page").onclick = () => this.select(this.first - PAGE_ROWS, this.column);
    byId("next-page").onclick = () => this.select(this.first + PAGE_ROWS, this.column);
  }

  // Selects `wanted` if it is there, and else the worst cell of the first row.
  show({ rows, columns, columnOf }, wanted) {
    Object.assign(this, { rows, columns, columnOf, first: null });
    const found = rows.findIndex(({ it }) => it === wanted?.it);
    const there = found >= 0 && columnOf.has(wanted.device);
    const result = there ? wanted : rows[0]?.worst;
    this.select(there ? found : 0, columnOf.get(result?.device) ?? 0, false, result);
  }

  drawCell(results, column, wide) {
    if (!results) return html("td", { "aria-label": "not run here" });
    const worst = worstOf(results);
    const alike = results.filter((result) => result.verdict === worst.verdict).length;
    const share = alike < results.length ? ` ${alike}/${results.length}` : "";
    const odd = results.some(({ facts }) => facts.disagrees);
    const title = `${column.label}: ${worst.verdict}${share}${odd ? ", unlike others of its model" : ""}`;
    return html("td", { class: verdictClass(worst) + (odd ? " odd" : ""), title, "aria-label": title },
      wide ? worst.verdict + share : SIGNS[worst.verdict]);
  }

  drawPage(first) {
    const { rows, columns } = this;
    const page = rows.slice(first, first + PAGE_ROWS);
    const wide = columns.length <= MOST_WIDE_COLUMNS;
    const heading = ({ label, title, failures }) =>
      html("th", { scope: "col", title: `${title}; ${number(failures)} failed` },
        html("span", {}, label, " ", failures > 0 && html("b", {}, `✕${number(failures)}`)));
    // A long path is cut at its start, since its end tells most.
    const name = ({ it }) => html("th", { scope: "row", title: caseName(it) }, html("bdi", {}, caseName(it)));
    this.first = first;
    this.element.className = wide ? "wide" : "narrow";
    this.element.replaceChildren(
      html("thead", {}, html("tr", {}, html("th", { scope: "col" }, "Case"), columns.map(heading))),
      html("tbody", {}, page.map((row) => html("tr", {}, name(row),
        columns.map((column, at) => this.drawCell(row.cells.get(at), column, wide))))));
    // The selected cell must not scroll under the headings, which stay in place.
    const corner = this.element.rows[0].cells[0];
    byId("scroller").style.scrollPadding = `${corner.offsetHeight}px 0 0 ${corner.offsetWidth}px`;
    byId("previous-page").disabled = first === 0;
    byId("next-page").disabled = first + PAGE_ROWS >= rows.length;
    byId("position").textContent = rows.length
      ? `${number(first + 1)}–${number(first + page.length)} of ${number(rows.length)}, worst first`
      : "No case matches";
  }

  select(row, column, focus = false, result = undefined) {
    const within = (value, count) => Math.max(Math.min(value, count - 1), 0);
    this.row = within(row, this.rows.length);
    this.column = within(column, this.columns.length);
    const first = this.row - (this.row % PAGE_ROWS);
    if (first !== this.first) this.drawPage(first);
    showDetail(this.rows[this.row]?.cells.get(this.column), result);

    for (const name of ["tabindex", "aria-selected"]) this.cell?.removeAttribute(name);
    this.cell = this.element.tBodies[0].rows[this.row - first]?.cells[this.column + 1];
    if (!this.cell) return;
    fill(this.cell, { tabindex: 0, "aria-selected": true }, []);
    if (focus) this.cell.focus({ preventScroll: true });
    this.cell.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  move(event) {
    const step = {
      ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1],
      PageUp: [-20, 0], PageDown: [20, 0], Home: [0, -Infinity], End: [0, Infinity],
    }[event.key];
    if (!step || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    this.select(this.row + step[0], this.column + step[1], true);
  }

  // To the worst cell of the next row that has a failure, going round the end.
  goToFailure(direction) {
    const count = this.rows.length;
    for (let steps = 1; steps <= count; steps++) {
      const row = (this.row + direction * steps + count) % count;
      const { worst } = this.rows[row];
      if (fails(worst)) return this.select(row, this.columnOf.get(worst.device), true);
    }
  }
}
