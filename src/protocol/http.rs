//! HTTP/1.1 framing for the direct client: `httparse` reads the head, this finds the body.

use super::{Failure, MAX_REPLY, malformed, oversized};
use flate2::bufread::{DeflateDecoder, MultiGzDecoder, ZlibDecoder};
use httparse::Status;
use std::io::Read;
use std::mem::MaybeUninit;
use std::rc::Rc;
use std::time::{Duration, SystemTime};

/// The head, the body and the framing of its chunks together.
const MAX_MESSAGE: usize = 8 * MAX_REPLY;
const MAX_HEADERS: usize = 128;

#[derive(Debug, Clone)]
pub struct Request {
    pub method: &'static str,
    /// The path and query, percent-encoded.
    pub target: String,
    pub headers: Rc<[(String, String)]>,
    pub body: Option<String>,
    /// Sending it twice does no harm.
    pub is_repeatable: bool,
    /// Some header is the user's own.
    pub has_own_headers: bool,
}

impl Request {
    /// It is never sent twice, and so goes on a connection of its own.
    pub fn once(mut self) -> Request {
        self.set_header("Connection", "close".into());
        Request { is_repeatable: false, ..self }
    }

    fn set_header(&mut self, name: &str, value: String) {
        let others = self.headers.iter().filter(|(other, _)| !other.eq_ignore_ascii_case(name));
        self.headers = others.cloned().chain([(name.into(), value)]).collect();
    }

    /// Small servers want a length even on an empty POST.
    pub fn content_length(&self) -> Option<usize> {
        let needs_length = !matches!(self.method, "GET" | "HEAD");
        self.body.as_ref().map(String::len).or(needs_length.then_some(0))
    }
}

/// Those that a server has set in one game, as `name=value`. They all go back to it.
#[derive(Debug, Default)]
pub struct Cookies(Vec<String>);

impl Cookies {
    const MAX_COUNT: usize = 32;
    const MAX_BYTES: usize = 4096;

    pub fn add_to(&self, request: &mut Request) {
        if !self.0.is_empty() {
            request.set_header("Cookie", self.0.join("; "));
            request.has_own_headers = true;
        }
    }

    pub fn take_from(&mut self, response: &Response) {
        for cookie in &response.cookies {
            let pair = cookie.split(';').next().unwrap_or_default().trim();
            let Some((name, value)) = pair.split_once('=') else { continue };
            self.0.retain(|old| old.split('=').next() != Some(name));
            let is_safe = pair.len() <= Self::MAX_BYTES && !pair.contains(char::is_control);
            if is_safe && !value.is_empty() && self.0.len() < Self::MAX_COUNT {
                self.0.push(pair.into());
            }
        }
    }
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Response {
    /// Its `Set-Cookie` headers.
    pub cookies: Vec<String>,
    pub status: u16,
    pub location: Option<String>,
    pub retry_after: Option<Duration>,
    /// The Content-Encoding that `body` is still in.
    pub encoding: Option<String>,
    pub body: Vec<u8>,
}

impl Response {
    /// `header` gives the value of a header, by its name in lower case.
    pub fn new(status: u16, header: impl Fn(&str) -> Option<String>, body: Vec<u8>) -> Response {
        let date = |text: &str| httpdate::parse_http_date(text).ok();
        let retry_after = header("retry-after").and_then(|text| match text.parse() {
            Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
            Err(_) => {
                // The server's clock may differ from ours.
                let now = header("date").and_then(|now| date(&now)).unwrap_or(SystemTime::now());
                Some(date(&text)?.duration_since(now).unwrap_or_default())
            }
        });
        let (location, encoding) = (header("location"), header("content-encoding"));
        Response { cookies: Vec::new(), status, location, retry_after, encoding, body }
    }

    /// The limit on a reply's size holds for what it expands to.
    pub fn decompress(&mut self) -> Result<(), Failure> {
        let Some(encoding) = self.encoding.take() else { return Ok(()) };
        let (packed, mut body) = (&self.body[..], Vec::new());
        let is_zlib =
            matches!(*packed, [a, b, ..] if a & 15 == 8 && u16::from_be_bytes([a, b]) % 31 == 0);
        let reader: Box<dyn Read> = match encoding.to_lowercase().as_str() {
            _ if packed.is_empty() => return Ok(()),
            "gzip" | "x-gzip" => Box::new(MultiGzDecoder::new(packed)),
            "deflate" if is_zlib => Box::new(ZlibDecoder::new(packed)),
            "deflate" => Box::new(DeflateDecoder::new(packed)),
            "br" => Box::new(brotli_decompressor::Decompressor::new(packed, 4096)),
            "zstd" | "compress" => {
                return Err(malformed(
                    "sent a reply in a compression other than gzip, deflate or br",
                ));
            }
            // Some servers name a character set here.
            _ => return Ok(()),
        };
        let read = reader.take(MAX_REPLY as u64 + 1).read_to_end(&mut body);
        read.map_err(|_| malformed("sent a compressed reply that is damaged"))?;
        within_limit(body.len() as u128)?;
        self.body = body;
        Ok(())
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Framed {
    pub response: Response,
    /// How many of the bytes it took.
    pub length: usize,
    pub keep_alive: bool,
}

/// The response that `bytes` starts with, or `None` if it is not whole. `ended`: no more will come.
pub fn read(bytes: &[u8], ended: bool) -> Result<Option<Framed>, Failure> {
    let mut start = 0;
    while let Some(mut framed) = read_one(&bytes[start..], ended)? {
        start += framed.length;
        if framed.response.status >= 200 || framed.response.status == 101 {
            framed.length = start;
            return Ok(Some(framed));
        }
    }
    if bytes.len() > MAX_MESSAGE { Err(oversized()) } else { Ok(None) }
}

fn read_one(bytes: &[u8], ended: bool) -> Result<Option<Framed>, Failure> {
    let mut headers = [const { MaybeUninit::uninit() }; MAX_HEADERS];
    let mut head = httparse::Response::new(&mut []);
    let parsed = httparse::ParserConfig::default()
        .allow_spaces_after_header_name_in_responses(true)
        .allow_obsolete_multiline_headers_in_responses(true)
        .allow_multiple_spaces_in_response_status_delimiters(true)
        .parse_response_with_uninit_headers(&mut head, bytes, &mut headers);
    let head_length = match parsed {
        Ok(Status::Complete(length)) => length,
        Ok(Status::Partial) if bytes.len() <= MAX_REPLY => return Ok(None),
        Ok(Status::Partial) | Err(httparse::Error::TooManyHeaders) => return Err(oversized()),
        Err(_) => return Err(not_http()),
    };
    let header = |name: &str| {
        let found = head.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name));
        found.map(|header| String::from_utf8_lossy(header.value.trim_ascii()))
    };
    let status = head.code.unwrap_or_default();
    let mut keep_alive = keeps_alive(head.version == Some(1), header("connection").as_deref());
    let rest = &bytes[head_length..];
    let body = if matches!(status, ..200 | 204 | 304) {
        Some((Vec::new(), 0))
    } else if lists(header("transfer-encoding").as_deref(), "chunked") {
        read_chunks(rest)?
    } else if let Some(length) = header("content-length") {
        let length: u128 = length.parse().map_err(|_| not_http())?;
        let length = within_limit(length)?;
        rest.get(..length).map(|body| (body.to_vec(), length))
    } else {
        keep_alive = false;
        let length = within_limit(rest.len() as u128)?;
        ended.then(|| (rest.to_vec(), length))
    };
    let cookies = head.headers.iter().filter(|it| it.name.eq_ignore_ascii_case("set-cookie"));
    Ok(body.map(|(body, length)| Framed {
        response: Response {
            cookies: cookies.map(|it| String::from_utf8_lossy(it.value).into()).collect(),
            ..Response::new(status, |name| header(name).map(Into::into), body)
        },
        length: head_length + length,
        keep_alive,
    }))
}

/// `connection` is the header of that name.
pub fn keeps_alive(is_after_1_0: bool, connection: Option<&str>) -> bool {
    if is_after_1_0 { !lists(connection, "close") } else { lists(connection, "keep-alive") }
}

fn lists(header: Option<&str>, token: &str) -> bool {
    header.is_some_and(|list| list.split(',').any(|item| item.trim().eq_ignore_ascii_case(token)))
}

fn read_chunks(bytes: &[u8]) -> Result<Option<(Vec<u8>, usize)>, Failure> {
    let (mut body, mut at) = (Vec::new(), 0);
    loop {
        let sized = httparse::parse_chunk_size(&bytes[at..]).map_err(|_| not_http())?;
        let Status::Complete((skip, size)) = sized else { return Ok(None) };
        at += skip;
        if size == 0 {
            let mut trailers = [httparse::EMPTY_HEADER; MAX_HEADERS];
            return match httparse::parse_headers(&bytes[at..], &mut trailers) {
                Ok(Status::Complete((length, _))) => Ok(Some((body, at + length))),
                Ok(Status::Partial) => Ok(None),
                Err(_) => Err(not_http()),
            };
        }
        within_limit(body.len() as u128 + u128::from(size))?;
        let Some(chunk) = bytes.get(at..at + size as usize + 2) else { return Ok(None) };
        body.extend(chunk.strip_suffix(b"\r\n").ok_or_else(not_http)?);
        at += chunk.len();
    }
}

fn within_limit(length: u128) -> Result<usize, Failure> {
    usize::try_from(length).ok().filter(|&length| length <= MAX_REPLY).ok_or_else(oversized)
}

pub fn not_http() -> Failure {
    malformed("sent something that is not valid HTTP")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::FaultKind;

    #[test]
    fn every_framing_gives_its_body_only_once_it_is_whole() {
        for (message, keep_alive) in [
            ("HTTP/1.1 200 OK\r\ncontent-length: 3\r\n\r\nabc", true),
            ("HTTP/1.0 200 OK\nContent-Length: 3\n\nabc", false),
            ("HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200\r\nContent-Length: 3\r\n\r\nabc", true),
            (
                "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1;x\r\na\r\n2\r\nbc\r\n0\r\nA: b\r\n\r\n",
                true,
            ),
        ] {
            let bytes = message.as_bytes();
            assert!((0..bytes.len()).all(|cut| read(&bytes[..cut], true) == Ok(None)), "{message}");
            let response = Response { status: 200, body: b"abc".into(), ..Response::default() };
            assert_eq!(
                read(bytes, false),
                Ok(Some(Framed { response, length: bytes.len(), keep_alive }))
            );
        }
    }

    #[test]
    fn a_body_without_a_length_runs_to_the_end_of_the_stream() {
        let bytes = b"HTTP/1.1 200 OK\r\n\r\nabc";
        assert_eq!(read(bytes, false), Ok(None));
        assert_eq!(read(bytes, true).unwrap().unwrap().response.body, b"abc");
    }

    #[test]
    fn a_huge_length_is_refused_before_its_body() {
        for head in [
            "Content-Length: 65537\r\n\r\n",
            "Transfer-Encoding: chunked\r\n\r\nffffffffffffffff\r\n",
        ] {
            let failure = read(format!("HTTP/1.1 200 OK\r\n{head}").as_bytes(), false).unwrap_err();
            assert_eq!(failure.kind(), Some(FaultKind::Oversized));
        }
    }
}
