//! A small HTTP/1.1 server on the referee's own thread, for `serve` and for the `browser` bot.

use super::tcp;
use crate::protocol::MAX_REPLY;
use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use std::convert::Infallible;
use std::rc::Rc;
use std::time::Duration;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::spawn_local;

pub use hyper::StatusCode;

/// With its whole body, of at most 64 KiB.
pub type Request = hyper::Request<Bytes>;
pub type Response = hyper::Response<Full<Bytes>>;

pub const PLAIN_TEXT: &str = "text/plain; charset=utf-8";
/// For a request's head, and for what waits to be sent to a client that does not read.
const MAX_BUFFER: usize = 64 * 1024;
const READ_LIMIT: Duration = Duration::from_secs(30);

pub fn respond(status: StatusCode, content_type: &'static str, body: impl Into<Bytes>) -> Response {
    let mut response = Response::new(Full::new(body.into()));
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}

/// The decoded value of one key of a request's query.
pub fn query_value(request: &Request, key: &str) -> Option<String> {
    let mut pairs = url::form_urlencoded::parse(request.uri().query()?.as_bytes());
    pairs.find(|(name, _)| name == key).map(|(_, value)| value.into_owned())
}

/// Answers requests until the future is dropped.
pub async fn serve(
    listener: TcpListener,
    handler: impl AsyncFn(Request) -> Response + 'static,
) -> Infallible {
    let handler = Rc::new(handler);
    loop {
        let stream = tcp::accept_retrying(&listener).await;
        spawn_local(serve_connection(stream, handler.clone()));
    }
}

/// Answers one client's requests until it leaves.
pub async fn serve_connection(stream: TcpStream, handler: Rc<impl AsyncFn(Request) -> Response>) {
    let handler = &*handler;
    converse(stream, &|request| handler(request).boxed_local()).await;
}

/// Not generic, so that the server is compiled once.
type Handler<'a> = dyn Fn(Request) -> LocalBoxFuture<'a, Response> + 'a;

async fn converse(stream: TcpStream, handler: &Handler<'_>) {
    let service = hyper::service::service_fn(|request| answer(request, handler));
    // A client that hangs up or talks nonsense concerns nobody else.
    let _ = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(READ_LIMIT)
        .max_buf_size(MAX_BUFFER)
        .serve_connection(TokioIo::new(stream), service)
        .await;
}

async fn answer(
    request: hyper::Request<Incoming>,
    handler: &Handler<'_>,
) -> Result<Response, Infallible> {
    let (head, body) = request.into_parts();
    Ok(match tokio::time::timeout(READ_LIMIT, Limited::new(body, MAX_REPLY).collect()).await {
        Ok(Ok(body)) => handler(Request::from_parts(head, body.to_bytes())).await,
        _ => respond(StatusCode::BAD_REQUEST, PLAIN_TEXT, "the body is too long or too slow"),
    })
}
