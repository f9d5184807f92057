//! `hookkit fire`

use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use super::{Exit, Format, Here, Usage, replaying, terminal};
use crate::diagnostic::near_miss;
use crate::host::source::Source;
use crate::json::{self, Object};
use crate::protocol::event::{Event, Subject};
use crate::protocol::payload::SAMPLE_FILE;
use crate::protocol::tool::{self, Operand};
use crate::replay::{Replayer, fire};
use crate::report::Isolation;
use crate::report::firing::FiringReport;
use crate::workspace::{Disk, Workspace};

#[derive(clap::Args)]
pub struct Args {
    /// Such as PreToolUse or SessionStart
    #[arg(value_parser = event)]
    event: &'static Event,
    /// The tool that is called [default: Bash, or Write with --file]
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    /// The command of a shell tool's call; it is only ever sent as text
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, conflicts_with = "file")]
    command: Option<String>,
    /// The path of a file tool's call
    #[arg(long, value_name = "PATH")]
    file: Option<String>,
    /// A JSON object whose top-level keys replace the payload's; - reads it from stdin
    #[arg(long, value_name = "JSON")]
    with: Option<String>,
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    replaying: replaying::Options,
}

fn event(name: &str) -> Result<&'static Event, String> {
    Event::named(name).ok_or_else(|| match near_miss(name, Event::names()) {
        Some(meant) => format!("did you mean {meant}?"),
        None => format!("the events are {}", Event::names().collect::<Vec<_>>().join(", ")),
    })
}

pub fn run(here: &Here, args: &Args) -> Result<Exit> {
    let mut given = call_fields(here, args)?;
    given.extend(explicit_fields(args)?);
    let workspace = Workspace::load(&here.cwd, &here.host, Disk::default());
    let sandbox = args.replaying.sandbox(&workspace, &fire::commands_for(&workspace, args.event, &given))?;
    let firing =
        Replayer { workspace: &workspace, sandbox: &sandbox, wait: args.replaying.wait }.fire(args.event, given)?;
    let report = FiringReport { workspace: &workspace, event: args.event, firing, isolation: Isolation::of(&sandbox) };
    terminal::print(&if args.format == Format::Json {
        report.json(&here.viewpoint())
    } else {
        report.text(&here.viewpoint())
    });
    Ok(Exit::Clean)
}

/// The fields that `--tool`, `--command` and `--file` stand for.
fn call_fields(here: &Here, args: &Args) -> Result<Object, Usage> {
    let field = |name: &str, value: Value| (name.to_owned(), value);
    match (args.event.subject, &args.tool, &args.command, &args.file) {
        (_, None, None, None) => return Ok(Object::new()),
        (Subject::FileName, None, _, Some(file)) => {
            return Ok(Object::from_iter([field("file_path", here.cwd.join(file).to_string_lossy().into())]));
        }
        (Subject::Tool, ..) => {}
        _ => return Err(Usage(format!("{} is not about a tool call; set its fields with --with", args.event))),
    }
    let name = args.tool.as_deref().unwrap_or(if args.file.is_some() { "Write" } else { "Bash" });
    let mut input = tool::sample_input(name, args.file.as_deref().unwrap_or(SAMPLE_FILE));
    match (tool::operand_of(name), &args.command, &args.file) {
        (Operand::File(_), Some(_), _) => return Err(Usage(format!("{name} takes --file, not --command"))),
        (Operand::Command(_), _, Some(_)) => return Err(Usage(format!("{name} takes --command, not --file"))),
        (_, Some(command), _) => {
            input.extend([field("command", command.as_str().into()), field("description", "Run a command".into())])
        }
        (Operand::Other, _, Some(file)) => input.extend([field("path", file.as_str().into())]),
        _ => {}
    }
    Ok(Object::from_iter([field("tool_name", name.into()), field("tool_input", input.into())]))
}

fn explicit_fields(args: &Args) -> Result<Object> {
    let text = match args.with.as_deref() {
        None => return Ok(Object::new()),
        Some("-") => {
            let mut bytes = Vec::new();
            io::stdin().read_to_end(&mut bytes).context("cannot read stdin")?;
            Source::decode(Path::new("-"), &bytes).text
        }
        Some(text) => text.to_owned(),
    };
    match json::parse(&text) {
        Ok(Value::Object(fields)) => Ok(fields),
        Ok(_) => Err(Usage("--with must be a JSON object".to_owned()).into()),
        Err(error) => {
            Err(Usage(format!("--with is not valid JSON: {} at byte {}", error.message, error.offset)).into())
        }
    }
}
