//! Bots on threads of the test itself, written against the sockets with no help from the referee.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::time::Duration;

/// Serves on loopback until the tests end.
pub struct Server {
    pub port: u16,
}

impl Server {
    /// Gives each connection a thread.
    pub fn tcp(talk: impl Fn(Peer) + Send + Sync + 'static) -> Server {
        Server::accepting(TcpListener::bind("127.0.0.1:0").unwrap(), Duration::ZERO, talk)
    }

    /// Its queue holds two calls, and it pauses after taking each.
    pub fn with_short_queue(talk: impl Fn(Peer) + Send + Sync + 'static) -> Server {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        rustix::net::listen(&listener, 1).unwrap();
        Server::accepting(listener, Duration::from_millis(20), talk)
    }

    fn accepting(
        listener: TcpListener,
        pause: Duration,
        talk: impl Fn(Peer) + Send + Sync + 'static,
    ) -> Server {
        let (port, talk) = (listener.local_addr().unwrap().port(), Arc::new(talk));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let talk = talk.clone();
                std::thread::spawn(move || talk(Peer::new(stream)));
                std::thread::sleep(pause);
            }
        });
        Server { port }
    }

    /// Keeps connections alive. `answer` gives the whole response, as `http_reply` does.
    pub fn http(answer: impl Fn(&Request) -> Vec<u8> + Send + Sync + 'static) -> Server {
        Server::tcp(move |mut peer| {
            while let Some(request) = peer.request() {
                peer.send(answer(&request));
            }
        })
    }

    /// A `board` bot. `answer` is given the board without its bars, and gives the reply's body.
    pub fn board(answer: impl Fn(&str) -> String + Send + Sync + 'static) -> Server {
        Server::http(move |request| http_reply(200, &answer(&request.board())))
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    pub fn tcp_url(&self) -> String {
        format!("tcp://127.0.0.1:{}", self.port)
    }
}

/// A port on which nothing listens. It stays bound, so that nothing else can take it.
pub fn free_port() -> u16 {
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.set_reuseaddr(true).unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    Box::leak(Box::new(socket)).local_addr().unwrap().port()
}

pub fn http_reply(status: u16, body: &str) -> Vec<u8> {
    format!("HTTP/1.1 {status} Whatever\r\nContent-Length: {}\r\n\r\n{body}", body.len()).into()
}

pub struct Peer(pub BufReader<TcpStream>);

impl Peer {
    pub fn new(stream: TcpStream) -> Peer {
        stream.set_nodelay(true).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        Peer(BufReader::new(stream))
    }

    pub fn dial(port: u16) -> Peer {
        Peer::new(TcpStream::connect(("127.0.0.1", port)).unwrap())
    }

    /// Returns whether the other end is still there.
    pub fn send(&mut self, bytes: impl AsRef<[u8]>) -> bool {
        self.0.get_mut().write_all(bytes.as_ref()).is_ok()
    }

    /// Without its end. `None` once the other side has hung up.
    pub fn line(&mut self) -> Option<String> {
        let mut line = String::new();
        self.0.read_line(&mut line).ok().filter(|&length| length > 0)?;
        Some(line.trim_end_matches(['\r', '\n']).into())
    }

    /// Whatever one read brings.
    pub fn packet(&mut self) -> Option<String> {
        let mut bytes = [0; 1024];
        let length = self.0.read(&mut bytes).ok().filter(|&length| length > 0)?;
        Some(String::from_utf8_lossy(&bytes[..length]).into())
    }

    pub fn request(&mut self) -> Option<Request> {
        Request::read(&mut self.0)
    }
}

#[derive(Debug, Clone)]
pub struct Request {
    pub method: String,
    pub target: String,
    /// Whole lines, as sent.
    pub headers: Vec<String>,
    pub body: String,
}

impl Request {
    pub fn read(input: &mut impl BufRead) -> Option<Request> {
        let mut lines = input.lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let first = lines.next()?;
        let [method, target, "HTTP/1.1"] = first.split(' ').collect::<Vec<_>>()[..] else {
            panic!("bad request line {first:?}")
        };
        let mut request = Request {
            method: method.into(),
            target: target.into(),
            headers: lines.collect(),
            body: String::new(),
        };
        let length = request.header("Content-Length").map_or(0, |length| length.parse().unwrap());
        input.take(length).read_to_string(&mut request.body).ok()?;
        Some(request)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    pub fn query(&self, key: &str) -> String {
        let query = self.target.split_once('?').map_or("", |(_, query)| query);
        let found = url::form_urlencoded::parse(query.as_bytes()).find(|(name, _)| name == key);
        found.unwrap_or_else(|| panic!("no {key} in {}", self.target)).1.into()
    }

    pub fn board(&self) -> String {
        self.query("board").trim_matches('|').into()
    }
}
