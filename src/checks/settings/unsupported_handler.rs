use crate::checks::Example::{Command, Handler};
use crate::checks::{Check, Rule, Subject};
use crate::diagnostic::Finding;
use crate::json::edit::Edit;
use crate::protocol::handler::{Action, HandlerType};
use crate::shell::quote;

pub static RULE: Rule = Rule {
    id: "unsupported-handler",
    explanation: "A type of handler that its event does not run.

Every event runs `command` handlers. `prompt` and `agent` need a conversation to judge, so most events that only
observe refuse them. `SessionStart` and `Setup` skip `http`, and come before MCP servers are connected.",
    check: Check::Hook(check),
    bad: &[
        Handler("SessionStart", r#"{"type": "prompt", "prompt": "Use pnpm here"}"#),
        Handler("SessionStart", r#"{"type": "http", "url": "http://localhost:8080/"}"#),
        Handler("SessionStart startup", r#"{"type": "mcp_tool", "server": "notes", "tool": "load"}"#),
        Handler("PermissionRequest", r#"{"type": "prompt", "prompt": "Is it safe?"}"#),
    ],
    good: &[
        Command("SessionStart", "echo 'Use pnpm here'"),
        Handler("Stop", r#"{"type": "prompt", "prompt": "Is the work done?"}"#),
    ],
};

fn check(Subject { hook, event, .. }: &Subject) -> Option<Finding> {
    let kind = hook.handler().kind();
    let location = hook.field_location("type");
    let finding = match kind {
        HandlerType::McpTool if event.is("SessionStart") && hook.registration.matcher.matches(event, "startup") => {
            Finding::warning(location, "this hook fails at start-up, because no MCP server is connected yet")
        }
        HandlerType::Prompt if event.is("PermissionRequest") => {
            Finding::error(location, "neither answer of a prompt handler has any effect on this event")
        }
        _ if event.handler_types.contains(&kind) => return None,
        HandlerType::Prompt | HandlerType::Agent if event.is("PreSkillShellCommand") => {
            Finding::error(location, format!("a `{}` handler here blocks every shell command of a skill", kind.name()))
        }
        _ => Finding::error(
            location,
            format!("this hook never runs, because {event} does not take `{}` handlers", kind.name()),
        ),
    };
    // Such a prompt is usually meant as context, which a command can print.
    let as_context = match &hook.handler().action {
        Action::Prompt(text) if event.reads_plain_text && !text.contains("$ARGUMENTS") => {
            let handler =
                serde_json::json!({"type": "command", "command": format!("printf '%s\\n' {}", quote::posix(text))});
            hook.file.edit(Edit::Replace(hook.registration.at.clone(), handler))
        }
        _ => None,
    };
    Some(finding.advice("use a `command` handler").fix(as_context))
}
