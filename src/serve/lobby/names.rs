//! Names for guests. Those that give the same name share a row of the table.

use crate::protocol::quiz::name_in_hello;
use crate::record::MAX_BOTS;
use crate::text::shorten;
use std::collections::HashSet;
use std::rc::Rc;

const MAX_NAME: usize = 40;
/// Leaves room in the table for the house and for the names that the rest share.
const MAX_NAMES: usize = MAX_BOTS - 4;

pub struct Names {
    house: Option<Rc<str>>,
    known: HashSet<Rc<str>>,
}

impl Names {
    pub fn new(house: Option<Rc<str>>) -> Names {
        Names { house, known: HashSet::new() }
    }

    /// Never the name of the `opponent`, nor that of the house.
    pub fn for_hello(&mut self, hello: &str, opponent: Option<&str>) -> Rc<str> {
        let given =
            Some(name_in_hello(hello)).filter(|name| !name.is_empty()).unwrap_or("anonymous");
        let is_free = |name: &String| {
            Some(name.as_str()) != opponent && Some(name.as_str()) != self.house.as_deref()
        };
        let first_free = |base: &str| -> Rc<str> {
            let numbered = (2..).map(|number| format!("{base} ({number})"));
            [base.to_string()].into_iter().chain(numbered).find(is_free).unwrap_or_default().into()
        };
        let name = first_free(&shorten(given, MAX_NAME));
        if self.known.len() == MAX_NAMES && !self.known.contains(&name) {
            return first_free("others");
        }
        self.known.insert(name.clone());
        name
    }
}
