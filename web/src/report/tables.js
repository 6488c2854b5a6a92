// Tables that are wider than the screen. None may hide part of a figure without a sign.
import { html } from "referee/dom.js";

/** From the best to the one that always fits. `tables.css` says what each looks like. */
const LAYOUTS = ["plain", "wrapped", "stacked", "stacked upright", "cards"];

export function fitTables() {
  const fitters = [...document.querySelectorAll(".scroll")].map((box) => {
    const table = box.querySelector("table");
    return table?.matches(".rows") ? rowsFitter(box, table) : scrollHint(box);
  });
  let fittedWidth = 0;
  const fit = () => {
    // A phone's address bar changes the height at every scroll.
    if (fittedWidth === document.body.clientWidth) return;
    fittedWidth = document.body.clientWidth;
    for (const fitter of fitters) fitter();
  };
  addEventListener("resize", fit);
  fit();
}

/** @param {Element} box */
function overflows(box) {
  return box.scrollWidth > box.clientWidth;
}

/**
 * @param {Element} box
 * @param {HTMLTableElement} table
 */
function rowsFitter(box, table) {
  const [titles, ...rows] = [...table.rows].map((row) => [...row.cells]);
  const afterName = titles.findIndex((title) => title.matches(".name")) + 1;
  const figures = titles.slice(afterName).filter((title) => !title.matches(".aside"));
  table.style.setProperty("--figures", String(figures.length));
  for (const cells of rows) {
    cells.forEach((cell, column) => (cell.dataset.title = titles[column].textContent ?? ""));
  }
  return () => {
    for (const layout of LAYOUTS) {
      table.className = `rows ${layout}`;
      if (!overflows(box)) return;
    }
  };
}

/** @param {Element} box */
function scrollHint(box) {
  const hint = html("p", { class: "hint more" }, "Scroll sideways for more columns →");
  box.before(hint);
  return () => (hint.hidden = !overflows(box));
}
