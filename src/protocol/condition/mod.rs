//! A handler's `if` rule: one tool name, and optionally a pattern for its command or path.

mod command;
mod file;

use super::payload::{Payload, Session};
use super::tool::{self, Operand};

#[derive(Debug, PartialEq)]
pub struct Condition<'a> {
    pub tool: &'a str,
    /// `None` for every call of the tool.
    pub pattern: Option<&'a str>,
}

impl<'a> Condition<'a> {
    /// Any text is a rule to the client. One that is malformed names a tool that does not exist.
    pub fn parse(rule: &'a str) -> Condition<'a> {
        match rule.strip_suffix(')').and_then(|rule| rule.split_once('(')) {
            Some((tool, pattern)) => Condition { tool, pattern: Some(pattern).filter(|it| !matches!(*it, "" | "*")) },
            None => Condition { tool: rule, pattern: None },
        }
    }

    pub fn names(&self, tool: &str) -> bool {
        self.tool == tool || tool::former_name(tool) == Some(self.tool)
    }

    pub fn holds(&self, payload: &Payload, session: &Session) -> bool {
        if !payload.event.is_about_a_tool() || !self.names(payload.tool_name()) {
            return false;
        }
        let Some(pattern) = self.pattern else { return true };
        match (tool::operand_of(payload.tool_name()), payload.command(), payload.file()) {
            (Operand::Command(dialect), Some(text), _) => command::matches(pattern, text, dialect),
            (_, _, Some(path)) => file::matches(pattern, path, payload.cwd(), session),
            _ => {
                let searched = payload.fields["tool_input"]["pattern"].as_str();
                matches!(self.tool, "Glob" | "Grep") && searched.is_some_and(|text| wildcard_matches(pattern, text))
            }
        }
    }
}

/// `*` stands for any text, and nothing else is special.
pub fn wildcard_matches(pattern: &str, text: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(first).and_then(|text| text.strip_suffix(last));
    between.and_then(|text| middle.split('*').try_fold(text, |text, piece| Some(text.split_once(piece)?.1))).is_some()
}
