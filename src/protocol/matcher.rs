//! A group's `matcher`: everything, a list of exact names, or an unanchored JavaScript regular expression.

use std::sync::Arc;

use super::event::{Event, Subject};
use super::tool;

#[derive(Clone, Debug)]
pub struct Matcher {
    pub text: String,
    pub form: Form,
}

#[derive(Clone, Debug)]
pub enum Form {
    All,
    Names(Vec<String>),
    Pattern(Arc<regress::Regex>),
    /// A regular expression that does not compile, which matches nothing.
    Invalid(String),
}

impl Matcher {
    pub fn new(text: &str, event: &Event) -> Matcher {
        let narrow = event.is("FileChanged") || event.is("StopFailure");
        let is_list_character =
            |c: char| c.is_ascii_alphanumeric() || "_|".contains(c) || (!narrow && "-, ".contains(c));
        let form = if text.is_empty() || text == "*" || event.subject == Subject::Nothing {
            Form::All
        } else if text.chars().all(is_list_character) {
            Form::Names(
                text.split(['|', ',']).map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect(),
            )
        } else {
            regress::Regex::new(text)
                .map_or_else(|error| Form::Invalid(error.text), |regex| Form::Pattern(Arc::new(regex)))
        };
        Matcher { text: text.to_owned(), form }
    }

    pub fn matches(&self, event: &Event, value: &str) -> bool {
        let alias = tool::former_name(value).filter(|_| event.is_about_a_tool());
        [value].into_iter().chain(alias).any(|value| match &self.form {
            Form::All => true,
            Form::Names(names) => names.iter().any(|name| name == value),
            Form::Pattern(regex) => regex.find(value).is_some(),
            Form::Invalid(_) => false,
        })
    }
}
