//! An HTTP request and its response, apart from how they travel.

use hyper::HeaderMap;
use std::rc::Rc;
use std::time::{Duration, SystemTime};

#[derive(Debug, Clone)]
pub struct Request {
    pub method: &'static str,
    /// The path and query, percent-encoded.
    pub target: String,
    pub headers: Rc<[(String, String)]>,
    pub body: Option<String>,
    /// The most bytes in its reply.
    pub max_reply: usize,
    /// Sending it twice does no harm.
    pub is_repeatable: bool,
    /// Some header is the user's own.
    pub has_own_headers: bool,
}

impl Request {
    /// It is never sent twice, and so goes on a connection of its own.
    pub fn once(self) -> Request {
        Request { is_repeatable: false, ..self }
    }

    /// Small servers want a length even on an empty POST.
    pub fn content_length(&self) -> Option<usize> {
        let needs_length = !matches!(self.method, "GET" | "HEAD");
        self.body.as_ref().map(String::len).or(needs_length.then_some(0))
    }
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Response {
    /// 0 until its head has come.
    pub status: u16,
    pub retry_after: Option<Duration>,
    /// Decompressed, and as much of it as has come.
    pub body: Vec<u8>,
}

/// How long a server asks to be left alone. Model providers also say it in milliseconds.
pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = |name| headers.get(name)?.to_str().ok();
    let number = |name| Duration::try_from_secs_f64(text(name)?.parse().ok()?).ok();
    let date = |name| httpdate::parse_http_date(text(name)?).ok();
    number("retry-after-ms").map(|wait| wait / 1000).or(number("retry-after")).or_else(|| {
        let until = date("retry-after")?;
        // The server's clock may differ from ours.
        Some(until.duration_since(date("date").unwrap_or(SystemTime::now())).unwrap_or_default())
    })
}
