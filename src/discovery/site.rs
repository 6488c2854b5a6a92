//! A bot's server, as a search sees it.

use super::{Channel, Heard};
use crate::game::Position;
use crate::protocol::dialect::{Dialect, Preset, Question, Requests, Slot, Template};
use crate::protocol::http::Request;
use async_trait::async_trait;

/// Where FastAPI, ASP.NET, Spring, NestJS, Flask-RESTX and Flasgger put their documents.
const OPENAPI_PATHS: [&str; 6] = [
    "/openapi.json",
    "/swagger/v1/swagger.json",
    "/v3/api-docs",
    "/api-json",
    "/swagger.json",
    "/apispec_1.json",
];

#[async_trait(?Send)]
pub trait Site {
    /// `None` once the server cannot be asked any more.
    async fn send(&mut self, request: Request) -> Option<Heard>;

    /// Keeps cookies from now on, starting with none.
    fn begin_session(&mut self);
}

/// One address of a site.
pub struct Page<'a> {
    pub site: &'a mut dyn Site,
    pub target: &'a Template<Slot>,
    pub headers: &'a [(String, Template<Slot>)],
    /// Those that a set-up call gave.
    pub kept: &'a [(String, String)],
}

impl Page<'_> {
    /// The site's description of itself, or nothing.
    pub async fn openapi(&mut self, position: &Position) -> String {
        let request = self.request(&Preset::Board.dialect(), position);
        for path in OPENAPI_PATHS {
            match self.site.send(Request { target: path.into(), ..request.clone() }).await {
                Some(heard) if heard.is_success() && heard.text.contains("\"paths\"") => {
                    return heard.text;
                }
                Some(heard) if heard.status > 0 => {}
                _ => break,
            }
        }
        String::new()
    }

    fn request(&self, dialect: &Dialect, position: &Position) -> Request {
        let dialect = Dialect { headers: self.headers.into(), ..dialect.clone() };
        let question = Question { values: self.kept, ..Question::new(position, 0, 0) };
        Requests::new(self.target.clone(), Preset::Board, dialect).request(&question).once()
    }
}

#[async_trait(?Send)]
impl Channel for Page<'_> {
    async fn ask(&mut self, dialect: &Dialect, position: &Position) -> Option<Heard> {
        self.site.send(self.request(dialect, position)).await
    }
}
