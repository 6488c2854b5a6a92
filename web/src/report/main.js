// Draws the interactive parts of a report into the slots that its HTML leaves for them.
import { Layers } from "referee/board/layers.js";
import { drawBracket } from "referee/bracket.js";
import { byId, html } from "referee/dom.js";
import { addressOf } from "referee/report/address.js";
import { ratingsChart, timesChart } from "referee/report/charts.js";
import { drawCrossTable } from "referee/report/cross-table.js";
import { faultList } from "referee/report/faults.js";
import { Games } from "referee/report/games.js";
import { sweepPlot } from "referee/report/plots.js";
import { fitTables } from "referee/report/tables.js";

/**
 * @typedef {object} Report
 * @property {import("referee/board/cells.js").Size} size
 * @property {import("referee/report/charts.js").Rating[]} [ratings]
 * @property {import("referee/report/charts.js").Timing[]} [times]
 * @property {import("referee/report/cross-table.js").CrossTable} [cross]
 * @property {import("referee/report/faults.js").Evidence[]} [faults]
 * @property {import("referee/report/replay.js").Game[]} [games]
 * @property {[string, import("referee/report/filters.js").Results][]} [results]
 * @property {import("referee/report/plots.js").Sweep[]} [sweeps]
 * @property {number} [played]
 * @property {import("referee/bracket.js").Round[]} [bracket]
 */

/** @param {Report} report */
function drawReport(report) {
  const { size, ratings, sweeps, times, cross, faults, games, results, played, bracket } = report;
  const viewer = games && new Games(size, games, new Map(results), played);
  if (viewer) byId("games").append(viewer.element);
  if (ratings) byId("ratings").append(ratingsChart(ratings));
  if (sweeps) byId("sweeps").append(...sweeps.map(sweepPlot));
  if (times) byId("times").append(timesChart(times));
  if (faults) byId("faults").append(faultList(size, faults, (game) => !!viewer?.hasGame(game)));
  if (cross && viewer) byId("cross").append(drawCrossTable(cross, viewer));
  if (bracket) {
    const drawing = drawBracket(bracket, (...pair) => viewer?.showPairing(...pair));
    byId("bracket").append(html("div", { class: "scroll", tabindex: 0 }, drawing));
  }
  for (const slot of document.querySelectorAll("[data-scene]")) {
    const layers = new Layers(size, false);
    layers.show(JSON.parse(slot.getAttribute("data-scene") ?? ""));
    slot.append(html("figure", {}, layers.element));
  }
  if (viewer && results) linkNames(results.map(([name]) => name));
  fitTables();
  viewer?.start();
}

/**
 * Each name in the standings leads to that bot's games.
 * @param {string[]} bots In the order of the standings, which may shorten them.
 */
function linkNames(bots) {
  document.querySelectorAll("#standings td.name").forEach((cell, row) => {
    cell.replaceChildren(html("a", { href: addressOf({ bot: bots[row] }) }, cell.textContent));
  });
}

drawReport(JSON.parse(byId("data").textContent ?? ""));
