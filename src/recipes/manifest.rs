//! The form of the files in `recipes/`.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::json::Object;
use crate::protocol::tool;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Manifest {
    pub id: String,
    pub summary: String,
    pub kind: Kind,
    /// Whether `init` proposes it.
    #[serde(default)]
    pub default: bool,
    pub bindings: Vec<Binding>,
    #[serde(default)]
    pub danger_words: Vec<String>,
    #[serde(default)]
    pub examples: Vec<Example>,
    /// Read by the recipe's Rust file and by its script templates.
    #[serde(default)]
    pub data: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// It decides about tool calls, so it must never fail silently.
    Guard,
    /// It only reads, and tells the model.
    Context,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Binding {
    pub event: String,
    pub matcher: Option<String>,
    /// In seconds.
    pub timeout: u32,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Example {
    /// Bash, unless given.
    pub tool: Option<String>,
    pub command: Option<String>,
    /// Relative to the project.
    pub file: Option<String>,
    pub expect: Expect,
    #[serde(default)]
    pub native_only: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Expect {
    Pass,
    Ask,
    Deny,
}

impl Manifest {
    pub fn data<'a, T: Deserialize<'a>>(&'a self) -> T {
        T::deserialize(&self.data).expect("the manifests are tested")
    }
}

impl Example {
    /// The payload fields of this call.
    pub fn call(&self) -> Object {
        let name = self.tool.as_deref().unwrap_or("Bash");
        let input = match &self.command {
            Some(command) => json!({"command": command}),
            None => tool::sample_input(name, self.file.as_deref().unwrap_or_default()).into(),
        };
        Object::from_iter([("tool_name".to_owned(), name.into()), ("tool_input".to_owned(), input)])
    }
}
