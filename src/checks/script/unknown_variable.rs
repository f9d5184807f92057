use crate::checks::Example::{Command, Script, Settings};
use crate::checks::{Check, Rule, Subject};
use crate::diagnostic::{Finding, Severity, near_miss};
use crate::host::source::Span;
use crate::protocol::launch::{self, PLUGIN_DATA, PLUGIN_ROOT, PROJECT_DIR};
use crate::regex;
use crate::workspace::code::Code;

pub static RULE: Rule = Rule {
    id: "unknown-variable",
    explanation: "An environment variable that the client does not set.

A hook gets its data as JSON on stdin. `CLAUDE_TOOL_INPUT`, `CLAUDE_FILE_PATHS` and the like come from tutorials and
are always empty. The variables that exist are `CLAUDE_PROJECT_DIR`, `CLAUDE_CODE_SESSION_ID`, `CLAUDE_ENV_FILE` on a few
events, and `CLAUDE_PLUGIN_ROOT` and `CLAUDE_PLUGIN_DATA` in a plugin.",
    check: Check::Hook(check),
    bad: &[
        Command("PostToolUse Edit", r#"echo "$CLAUDE_FILE_PATH" >> "$CLAUDE_PROJECT_DIR/edits.log""#),
        Script("PreToolUse Bash", "guard.js", "if ((process.env.TOOL_INPUT || '').includes('rm -rf')) process.exit(2);"),
        Command("Stop", r#"touch "$CLAUDE_PROJECT_ROOT/.claude/done""#),
        Command("Stop", r#"bash "${CLAUDE_PLUGIN_ROOT}/stop.sh""#),
        Script("PostToolUse Edit", "log.js", "const { HOME, CLAUDE_FILE_PATHS: paths } = process.env;"),
    ],
    good: &[
        Command("PostToolUse Edit", r#"jq -r .tool_input.file_path >> "$CLAUDE_PROJECT_DIR/edits.log""#),
        Script("PostToolUse Edit", "log.sh", "# Not $CLAUDE_FILE_PATH.\nTOOL_INPUT=$(cat)\n[ -n \"$TOOL_INPUT\" ] || [ -n \"$CLAUDE_HOOKS_DEBUG\" ]"),
        Settings(r#"{"env": {"TOOL_NAME": "lint"}, "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "test -n \"$TOOL_NAME\""}]}]}}"#),
    ],
};

/// The payload field that an invented variable stands for.
fn field_for(name: &str) -> Option<&'static str> {
    let is_prefixed = name.starts_with("CLAUDE_");
    Some(match name.trim_start_matches("CLAUDE_").trim_start_matches("HOOK_") {
        "TOOL_INPUT_FILE_PATH" | "TOOL_INPUT_file_path" | "TOOL_FILE_PATH" => "tool_input.file_path",
        "FILE_PATH" | "FILE_PATHS" | "FILE" | "FILES" | "EDITED_FILE" | "MODIFIED_FILES" if is_prefixed => {
            "tool_input.file_path"
        }
        "TOOL_INPUT_COMMAND" | "TOOL_INPUT_command" | "TOOL_COMMAND" => "tool_input.command",
        "COMMAND" | "BASH_COMMAND" if is_prefixed => "tool_input.command",
        "TOOL_INPUT" | "TOOL_ARGS" | "TOOL_PARAMS" => "tool_input",
        "TOOL_NAME" => "tool_name",
        "TOOL_OUTPUT" | "TOOL_RESULT" | "TOOL_RESPONSE" => "tool_response",
        "USER_PROMPT" | "USER_MESSAGE" => "prompt",
        "PROMPT" if is_prefixed => "prompt",
        "SESSION_ID" if is_prefixed => "session_id",
        "TRANSCRIPT_PATH" | "TRANSCRIPT" if is_prefixed => "transcript_path",
        "NOTIFICATION" | "NOTIFICATION_MESSAGE" | "MESSAGE" if is_prefixed => "message",
        "EVENT" | "EVENT_NAME" | "EVENT_TYPE" if is_prefixed => "hook_event_name",
        _ => return None,
    })
}

/// The real variable that this is a slip for.
fn variable_for(name: &str) -> Option<&'static str> {
    match name {
        _ if launch::PLACEHOLDERS.contains(&name) => None,
        "CLAUDE_PROJECT_ROOT"
        | "CLAUDE_PROJECT_PATH"
        | "CLAUDE_WORKSPACE"
        | "CLAUDE_WORKING_DIR"
        | "CLAUDE_CWD"
        | "workspaceFolder" => Some(PROJECT_DIR),
        "CLAUDE_PLUGIN_DIR" | "CLAUDE_PLUGIN_PATH" | "CLAUDE_PLUGIN_HOME" => Some(PLUGIN_ROOT),
        _ if name.starts_with("CLAUDE") => near_miss(name, launch::PLACEHOLDERS),
        _ => None,
    }
}

/// Each variable that the code reads, with the place of its name.
pub fn reads(code: &Code) -> Vec<(&str, Span)> {
    let in_shell = code.script().reads.iter().filter_map(|(name, span)| {
        let start = span.start + code.text()[span.clone()].find(name.as_str())?;
        Some((name.as_str(), start..start + name.len()))
    });
    let pattern = regex!(
        r#"(?:environ(?:\.get\(|\[)|[gG]etenv\(|\benv\[|ENV(?:\[|\{|\.fetch\())\s*["']?(\w+)|\.env\.(\w+)|[{,] *([A-Z]\w+)(?=[^{}\n]*\} *= *process\.env\b)"#
    );
    let elsewhere = code
        .language
        .dialect()
        .is_none()
        .then(|| pattern.find_all(code.bare()).map(|found| (found.capture(), found.capture_span())));
    in_shell.chain(elsewhere.into_iter().flatten()).collect()
}

fn check(subject: &Subject) -> Option<Finding> {
    let Subject { hook, analysis, workspace, .. } = subject;
    if let Some(placeholder) = launch::plugin_placeholder_in(&hook.handler().action).filter(|_| hook.plugin().is_none())
    {
        let finding = Finding::error(hook.location(), "the client refuses to start this hook")
            .label(format!("{placeholder} exists only in a plugin"));
        return Some(finding.advice("use ${CLAUDE_PROJECT_DIR}, or move the hook to the plugin's hooks/hooks.json"));
    }
    let is_provided = |name: &str| {
        let sets = |code: &Code| {
            code.bare().match_indices(name).any(|(at, _)| {
                regex!(r#"^(?:=|["']\] *=[^=]|["']:| *=[^=~])"#)
                    .is_in(code.bare()[at + name.len()..].get(..6).unwrap_or_default())
            })
        };
        workspace.env.iter().any(|(set, _)| set == name)
            || analysis.codes.iter().any(sets)
            || analysis
                .commands()
                .any(|(_, it)| it.is("read") && it.words.iter().any(|word| word.literal().as_deref() == Some(name)))
    };
    analysis.codes.iter().find_map(|code| {
        reads(code).into_iter().find_map(|(name, span)| {
            let line = &code.text()[code.line_at(span.start)];
            let has_default =
                line.contains(&format!("{name}:-")) || regex!(r#"\|\| *\w| or \w|\?\? *\w|["'], *["']?\w"#).is_in(line);
            let finding = |severity| {
                Finding::new(severity, code.location(span.clone()), format!("`{name}` is always empty"))
                    .label("the client does not set it")
            };
            let is_plugins_only = hook.plugin().is_none() && [PLUGIN_ROOT, PLUGIN_DATA].contains(&name);
            match (field_for(name), variable_for(name)) {
                _ if is_plugins_only && code.source().is_none() && !has_default && !is_provided(name) => {
                    Some(finding(Severity::Error).advice("outside a plugin, use CLAUDE_PROJECT_DIR"))
                }
                (None, None) => None,
                _ if is_provided(name) => None,
                // Code that also reads the real thing has this only as a fallback.
                (Some(field), _) if analysis.mentions(field.rsplit('.').next()?) && analysis.reads_stdin() => None,
                (_, Some(real)) if analysis.mentions(real) && has_default => None,
                (Some(field), _) => {
                    let severity =
                        if field == "session_id" || line.contains(&format!("{name}:-")) && !subject.is_guard() {
                            Severity::Warning
                        } else {
                            Severity::Error
                        };
                    let fix = if field == "session_id" {
                        code.edit(span.clone(), "CLAUDE_CODE_SESSION_ID")
                    } else {
                        from_stdin(subject, code, name, field)
                    };
                    Some(finding(severity).advice(format!("read `.{field}` from the JSON on stdin")).fix(fix))
                }
                (_, Some(real)) => {
                    let severity = if has_default { Severity::Info } else { Severity::Error };
                    Some(finding(severity).advice(format!("write `{real}`")).safe_fix(code.edit(span.clone(), real)))
                }
            }
        })
    })
}

/// Sets the variable from the payload at the top of shell code that does not read stdin yet.
fn from_stdin(subject: &Subject, code: &Code, name: &str, field: &str) -> Vec<crate::diagnostic::FileEdit> {
    let is_possible = code.language.dialect() == Some(crate::shell::Dialect::Bash)
        && !subject.analysis.reads_stdin()
        && subject.context.environment.is_some_and(|it| it.jq.is_some());
    let start = code
        .script()
        .commands
        .iter()
        .map(|command| code.line_at(command.span.start).start)
        .min()
        .filter(|_| is_possible);
    let separator = if code.source().is_some() { "\n" } else { "; " };
    start
        .map(|start| code.edit(start..start, format!("{name}=$(jq -r '.{field} // empty'){separator}")))
        .unwrap_or_default()
}
