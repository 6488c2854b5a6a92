require "webrick"

server = WEBrick::HTTPServer.new(BindAddress: "127.0.0.1", Port: Integer(ARGV.first), AccessLog: [])
server.mount_proc("/move") do |request, response|
  board = request.query["board"]
  response.body = board.sub(" ", "XO"[board.count("XO") % 2])
end
server.start
