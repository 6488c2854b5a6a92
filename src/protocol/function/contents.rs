//! What a bot's file defines, as its host lists it.

use serde::Deserialize;
use serde_json::{Map, Value};

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Contents {
    /// In the order of the file. A method is `Class.method`.
    pub functions: Vec<Function>,
    /// The address names the function, and no other is listed.
    pub is_chosen: bool,
    /// The last thing in the file that can be called, even if it was imported.
    pub last: Option<String>,
    /// Those with a short, plain value.
    pub variables: Map<String, Value>,
    /// Variables that have no value until the file's own game has begun.
    pub unset: Vec<String>,
    /// Its strings of up to two characters.
    pub texts: Vec<String>,
    pub has_numpy: bool,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Function {
    pub name: String,
    pub parameters: Vec<Parameter>,
    /// For a method: the parameters of its class, and the attributes of a new object.
    pub new: Vec<Parameter>,
    pub attributes: Option<Map<String, Value>>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Parameter {
    pub name: String,
    pub is_optional: bool,
}

impl Function {
    pub fn has_agents_parameters(&self) -> bool {
        let starts = |index: usize, starts: &[&str]| {
            let name = self.parameters.get(index).map(|it| it.name.to_lowercase());
            name.is_some_and(|name| starts.iter().any(|start| name.starts_with(start)))
        };
        starts(0, &["obs"]) || starts(1, &["conf", "cfg"])
    }
}
