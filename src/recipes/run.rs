//! A recipe acting as a hook: from the payload on stdin to the text on stdout.

use std::panic;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{Kind, Recipe};
use crate::config::Config;
use crate::guard::Verdict;
use crate::guard::site::Site;
use crate::host::{self, Host, paths};
use crate::json::{self, Object};
use crate::protocol::launch::PROJECT_DIR;
use crate::protocol::output::{self, SPECIFIC};
use crate::protocol::tool::{self, Operand};
use crate::shell::Dialect;

pub struct Request<'a> {
    pub recipe: &'a Recipe,
    pub payload: Value,
    pub project: PathBuf,
    pub host: Host,
    /// The user's options, then the project's.
    pub configs: [Config; 2],
}

pub enum Reply {
    Verdict(Verdict),
    Context(String),
}

/// What a tool call acts on.
pub enum Target<'a> {
    Command(&'a str, Dialect),
    File(&'a str),
    Other,
}

impl Request<'_> {
    pub fn cwd(&self) -> &Path {
        self.payload["cwd"].as_str().map_or(&self.project, Path::new)
    }

    pub fn site(&self) -> Site {
        let home = self.host.home.as_deref().map(paths::text);
        Site::new(
            &paths::text(&self.project),
            home.as_deref(),
            &paths::text(self.cwd()),
            &paths::text(&std::env::temp_dir()),
        )
    }

    pub fn tool_name(&self) -> Result<&str> {
        self.payload["tool_name"].as_str().context("the payload has no tool_name")
    }

    pub fn target(&self) -> Result<Target<'_>> {
        let input = |field: &str| {
            self.payload["tool_input"][field].as_str().with_context(|| format!("the call has no {field}"))
        };
        Ok(match tool::operand_of(self.tool_name()?) {
            Operand::Command(dialect) => Target::Command(input("command")?, dialect),
            Operand::File(field) => Target::File(input(field)?),
            Operand::Other => Target::Other,
        })
    }
}

/// What to print. `is_users` says that the hook was installed for the user, whom a project cannot overrule.
pub fn respond(recipe: &Recipe, stdin: std::io::Result<Vec<u8>>, is_users: bool) -> String {
    let mut notices = Vec::new();
    let attempt = panic::AssertUnwindSafe(|| (recipe.respond)(&read_request(recipe, &stdin?, is_users, &mut notices)?));
    let reply =
        panic::catch_unwind(attempt).unwrap_or_else(|_| Err(anyhow::anyhow!("it crashed, which is a bug in hookkit")));
    let reply = reply.unwrap_or_else(|error| match recipe.manifest().kind {
        Kind::Guard => Reply::Verdict(Verdict::Ask(format!("this call could not be checked ({error:#})"))),
        Kind::Context => {
            notices.push(format!("{error:#}"));
            Reply::Context(String::new())
        }
    });
    let event = || &recipe.manifest().bindings[0].event;
    let decision = |decision: &str, reason: String| {
        let reason = format!("hookkit {}: {reason}.", recipe.id);
        json!({"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason})
    };
    let specific = match reply {
        Reply::Verdict(Verdict::Deny(reason)) => Some(decision("deny", reason)),
        Reply::Verdict(Verdict::Ask(reason)) => Some(decision("ask", reason)),
        Reply::Context(text) if !text.is_empty() => Some(json!({"hookEventName": event(), "additionalContext": text})),
        _ => None,
    };
    let notice = (!notices.is_empty()).then(|| format!("hookkit {}: {}", recipe.id, notices.join("; ")).into());
    let fields = [(SPECIFIC, specific), ("systemMessage", notice)];
    let answer: Object = fields.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect();
    if answer.is_empty() { String::new() } else { format!("{}\n", Value::from(answer)) }
}

fn read_request<'a>(
    recipe: &'a Recipe,
    stdin: &[u8],
    is_users: bool,
    notices: &mut Vec<String>,
) -> Result<Request<'a>> {
    let payload = json::parse(output::trim(&String::from_utf8_lossy(stdin)));
    let payload = payload.map_err(|error| anyhow::anyhow!("the payload is not JSON: {}", error.message))?;
    let project = host::var(PROJECT_DIR).or_else(|| Some(payload["cwd"].as_str()?.to_owned())).map(PathBuf::from);
    let project = project.map_or_else(std::env::current_dir, Ok)?;
    let host = Host::current();
    let (mut configs, problems) = Config::load_both(&project, &host);
    for problem in problems {
        let (file, line) = (paths::text(&problem.location.path), problem.location.position().0);
        let consequence = if problem.voids_file { "using the defaults" } else { "ignored" };
        notices.push(format!("{file}:{line}: {} ({consequence})", problem.message));
    }
    if is_users {
        let of_project = &mut configs[1].recipes;
        of_project.guard_commands.allow.clear();
        of_project.protect_files.allow.clear();
    }
    Ok(Request { recipe, payload, project, host, configs })
}
