// Takes a corner if it can.
const lines = require("node:readline").createInterface({ input: process.stdin });
lines.on("line", (line) => {
  const cells = [...line.slice(1, 10)];
  const taken = cells.filter((cell) => cell !== " ").length;
  const choice = [0, 2, 6, 8, 4, 1, 3, 5, 7].find((cell) => cells[cell] === " ");
  cells[choice] = taken % 2 === 0 ? "X" : "O";
  console.log(`|${cells.join("")}|`);
});
