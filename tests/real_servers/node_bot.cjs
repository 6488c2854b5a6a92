// PORT: on Express. PORT CERT KEY: over HTTP/2 alone, with its reply compressed.
const [port, cert, key] = process.argv.slice(2);

function play(url) {
  const board = new URL(url, "http://localhost").searchParams.get("board") ?? "";
  const marks = board.replace(/[^XO]/g, "").length;
  return board.replace(" ", "XO"[marks % 2]);
}

if (cert) {
  const { readFileSync } = require("node:fs");
  const tls = { cert: readFileSync(cert), key: readFileSync(key) };
  const server = require("node:http2").createSecureServer(tls, (request, response) => {
    response.setHeader("content-encoding", "gzip");
    response.end(require("node:zlib").gzipSync(play(request.url)));
  });
  server.listen(Number(port), "127.0.0.1");
} else {
  const app = require("express")();
  app.get("/move", (request, response) => response.send(play(request.url)));
  app.listen(Number(port), "127.0.0.1");
}
