//! One request and what came of it.

use super::errand::{Errand, Unfollowed};
use super::failure;
use crate::protocol::http::{Request, Response, retry_after};
use crate::protocol::{Failure, malformed, oversized};
use crate::transport::{TracedStream, Tracer};
use futures_util::FutureExt;
use reqwest::Version;
use reqwest::header::{CONNECTION, CONTENT_LENGTH, HeaderMap};
use url::{Position, Url};

/// The caller owns it, so that it outlives a timeout.
pub struct Exchange {
    /// After a redirect, the request that it led to.
    pub request: Request,
    pub response: Response,
    /// The server took the request, whatever it did next.
    pub was_delivered: bool,
    /// Redirects and repeats included.
    pub times_sent: usize,
    /// The redirect that was not followed, and why.
    pub unfollowed: Option<(Url, Unfollowed)>,
}

impl Exchange {
    pub fn new(request: Request) -> Exchange {
        let response = Response::default();
        Exchange { request, response, was_delivered: false, times_sent: 0, unfollowed: None }
    }

    pub(super) fn build(
        &self,
        client: &reqwest::Client,
        url: Url,
        tracer: &Tracer,
    ) -> reqwest::Result<reqwest::Request> {
        let Request { method, headers, body, is_repeatable, .. } = &self.request;
        let mut builder = client.request(method.parse().unwrap_or_default(), url);
        // The roster's cookies are sent with the server's.
        for (name, value) in headers.iter().filter(|it| !it.0.eq_ignore_ascii_case("cookie")) {
            builder = builder.header(name, value);
        }
        if let Some(length) = self.request.content_length() {
            builder = builder.header(CONTENT_LENGTH, length).body(body.clone().unwrap_or_default());
        }
        let mut built = builder.build()?;
        if !is_repeatable {
            built
                .headers_mut()
                .insert(CONNECTION, reqwest::header::HeaderValue::from_static("close"));
        }
        if tracer.is_on() {
            let line = format!("{method} {} HTTP/1.1", &built.url()[Position::BeforePath..]);
            let body = body.as_deref().unwrap_or_default().as_bytes();
            tracer.trace("<-", &[&head(line, built.headers()), body].concat());
        }
        Ok(built)
    }

    /// Catches up with the redirects after the first `known`, so that a request which was acted on
    /// is not the one to be sent again.
    pub(super) fn note_redirects(&mut self, errand: &Errand, known: usize, tracer: &Tracer) {
        if errand.has_moved() {
            return;
        }
        let request = &mut self.request;
        for (status, url) in &errand.followed[known..] {
            if *status == 303 || (request.method == "POST" && matches!(status.as_u16(), 301 | 302))
            {
                (request.method, request.body, request.is_repeatable) = ("GET", None, true);
            }
            request.target = url[Position::BeforePath..Position::AfterQuery].into();
            self.times_sent += 1;
            tracer.trace("->", format!("{status}").as_bytes());
            tracer.trace("<-", format!("{} {url}", request.method).as_bytes());
        }
    }

    /// Returns whether the connection can take another request. `before_waiting` is called when
    /// part of the reply has yet to come.
    pub(super) async fn read(
        &mut self,
        mut reply: reqwest::Response,
        tracer: &Tracer,
        before_waiting: impl Fn(),
    ) -> Result<bool, Failure> {
        let (status, version, headers) = (reply.status(), reply.version(), reply.headers());
        (self.was_delivered, self.response.status) = (true, status.as_u16());
        self.response.retry_after = retry_after(headers);
        let mut traced = TracedStream::new(tracer.clone(), "->");
        if tracer.is_on() {
            traced.push(&head(format!("{version:?} {status}"), headers));
        }
        let lists = |name, token: &str| {
            let list = headers.get(name).and_then(|list| list.to_str().ok()).unwrap_or_default();
            list.split(',').any(|item| item.trim().eq_ignore_ascii_case(token))
        };
        if status.is_success() && lists("content-encoding", "zstd") {
            return Err(malformed("sent a reply in a compression other than gzip, deflate or br"));
        }
        let max_reply = self.request.max_reply;
        let announced = reply.content_length();
        let ends_with_stream = announced.is_none()
            && !lists("transfer-encoding", "chunked")
            && version < Version::HTTP_2;
        let stays_open = !lists("connection", "close")
            && (version >= Version::HTTP_11 || lists("connection", "keep-alive"));
        if status.is_success() && announced > Some(max_reply as u64) {
            return Err(oversized(max_reply));
        }
        let body = &mut self.response.body;
        while body.len() <= max_reply {
            let chunk = match reply.chunk().now_or_never() {
                Some(chunk) => chunk,
                None => {
                    before_waiting();
                    reply.chunk().await
                }
            };
            match chunk {
                Ok(Some(chunk)) => {
                    traced.push(&chunk);
                    body.extend(&chunk);
                }
                Ok(None) => return Ok(stays_open),
                // Small servers hang up without ending TLS first.
                Err(error) if ends_with_stream && failure::is_cut_off(&error) => return Ok(false),
                Err(error) => return Err(failure::in_body(&error)),
            }
        }
        // The start of an error page says what went wrong, however long the rest is.
        body.truncate(max_reply);
        if status.is_success() { Err(oversized(max_reply)) } else { Ok(false) }
    }
}

fn head(first_line: String, headers: &HeaderMap) -> Vec<u8> {
    let lines = headers
        .iter()
        .flat_map(|(name, value)| [b"\r\n", name.as_str().as_bytes(), b": ", value.as_bytes()]);
    [first_line.as_bytes()]
        .into_iter()
        .chain(lines)
        .chain([&b"\r\n\r\n"[..]])
        .flatten()
        .copied()
        .collect()
}
