// Draws the interactive parts of a report into the slots that its HTML leaves for them.
import { byId } from "../dom.js";
import { ratingsChart, timesChart } from "./charts.js";
import { drawCrossTable } from "./cross-table.js";
import { faultList } from "./faults.js";
import { Games } from "./games.js";

/**
 * @typedef {object} Report
 * @property {import("../board/cells.js").Size} size
 * @property {import("./charts.js").Rating[]} [ratings]
 * @property {import("./charts.js").Timing[]} [times]
 * @property {import("./cross-table.js").CrossTable} [cross]
 * @property {import("./faults.js").Evidence[]} [faults]
 * @property {import("./replay.js").Game[]} [games]
 */

/** @param {Report} report */
function drawReport({ size, ratings, times, cross, faults, games }) {
  const viewer = games && new Games(size, games, cross?.names ?? []);
  if (viewer) byId("games").append(viewer.element);
  if (ratings) byId("ratings").append(ratingsChart(ratings));
  if (times) byId("times").append(timesChart(times));
  if (faults) byId("faults").append(faultList(size, faults));
  if (cross) byId("cross").append(drawCrossTable(cross, (...pair) => viewer?.showPairing(...pair)));
}

drawReport(JSON.parse(byId("data").textContent ?? ""));
