use serde_json::Value;

use crate::checks::Example::Handler;
use crate::checks::{Check, Rule, Subject};
use crate::diagnostic::{FileEdit, Finding, near_miss};
use crate::json::edit::Edit;
use crate::protocol::condition::Condition;
use crate::protocol::tool::{self, MCP_PREFIX, Operand};
use crate::regex;

pub static RULE: Rule = Rule {
    id: "dead-condition",
    explanation: "An `if` rule that can never hold, so the hook never runs.

`if` works only on tool events. It holds one rule: a tool's exact name, then optionally a pattern in brackets for its
command or path. There are no lists and no alternatives, so write one handler for each rule. A command pattern is tried
on each simple command. In a path pattern, `/x` starts at the project and `//x` at the root.",
    check: Check::Hook(check),
    bad: &[
        Handler("PreToolUse Bash", r#"{"type": "command", "command": "true", "if": "Bash(npm *)|Bash(yarn *)"}"#),
        Handler("UserPromptSubmit", r#"{"type": "command", "command": "true", "if": "Bash(git *)"}"#),
        Handler("PreToolUse Bash", r#"{"type": "command", "command": "true", "if": "bash(git *)"}"#),
        Handler("PreToolUse Bash", r#"{"type": "command", "command": "true", "if": "git push*"}"#),
        Handler("PreToolUse Bash", r#"{"type": "command", "command": "true", "if": "Bash(npm *|yarn *)"}"#),
        Handler("PreToolUse Bash", r#"{"type": "command", "command": "true", "if": "Edit(*.ts)"}"#),
        Handler("PostToolUse Edit", r#"{"type": "command", "command": "true", "if": "Edit(*.{ts,tsx})"}"#),
        Handler(
            "PreToolUse WebFetch",
            r#"{"type": "command", "command": "true", "if": "WebFetch(domain:example.com)"}"#,
        ),
    ],
    good: &[
        Handler("PreToolUse Bash", r#"{"type": "command", "command": "true", "if": "Bash(npm *)"}"#),
        Handler("PostToolUse", r#"{"type": "command", "command": "true", "if": "Edit(src/**/*.[jt]s)"}"#),
        Handler("Stop", r#"{"type": "command", "command": "true", "if": ""}"#),
    ],
};

fn check(subject: &Subject) -> Option<Finding> {
    let (hook, event) = (subject.hook, subject.event);
    let rule = hook.handler().condition.as_deref()?;
    let Condition { tool: name, pattern } = Condition::parse(rule);
    let dead = |cause: &str| Finding::error(hook.field_location("if"), "this hook never runs").label(cause);
    let rewrite = |cause: &str, rules: Vec<String>, is_safe: bool| {
        let advice = if rules.len() == 1 {
            format!("write `{}`", rules[0])
        } else {
            "write one handler for each rule".to_owned()
        };
        Some(dead(cause).advice(advice).fix_safe_if(is_safe, one_handler_each(subject, &rules)))
    };
    let names = || tool::names().chain(tool::names().filter_map(tool::former_name));
    let matcher = &hook.registration.matcher;

    if !event.is_about_a_tool() {
        return Some(
            dead(&format!("`if` never holds on {event}, which is about no tool call"))
                .advice("remove the `if`")
                .fix(hook.edit_field("if", None)),
        );
    }
    let joined: Vec<String> =
        regex!(r"[A-Z]\w*\([^()]*\)").find_all(rule).map(|found| found.capture().to_owned()).collect();
    if joined.len() > 1 && regex!(r"\)\s*(\|\|?|,|or| )\s*[A-Z]").is_in(rule) {
        return rewrite("`if` holds one rule, with no way to join several", joined, true);
    }
    if regex!(r"^\w+( *[|,] *\w+)+$").is_in(name) {
        let rules = name
            .split(['|', ','])
            .map(|name| pattern.map_or(name.trim().to_owned(), |pattern| format!("{}({pattern})", name.trim())));
        return rewrite("`if` names one tool", rules.collect(), true);
    }
    if name.starts_with(MCP_PREFIX) {
        let is_whole = regex!(r"^mcp__[\w-]+__[\w-]+$").is_in(name) && pattern.is_none();
        return (!is_whole).then(|| {
            dead("for an MCP tool, only its full name with no pattern ever holds")
                .advice("select it with the matcher instead")
        });
    }
    if !names().any(|known| known == name) {
        let only_tool =
            tool::TOOLS.iter().find(|tool| tool.operand != Operand::Other && matcher.matches(event, tool.name));
        return match (near_miss(name.trim(), names()), only_tool) {
            (Some(meant), _) => rewrite("the tool's name must be exact", vec![rule.replacen(name, meant, 1)], true),
            // It may be a tool that is newer than hookkit.
            _ if regex!(r"^[A-Z][A-Za-z]+$").is_in(name)
                && !tool::RETIRED.iter().any(|(retired, _)| *retired == name) =>
            {
                None
            }
            _ if regex!(r"^[A-Z][A-Za-z]+$").is_in(name) => {
                Some(Finding { severity: crate::diagnostic::Severity::Info, ..dead("that tool no longer exists") })
            }
            (None, Some(tool)) if !rule.contains(['(', ')', '=', '$']) => {
                rewrite("a rule starts with a tool's name", vec![format!("{}({rule})", tool.name)], false)
            }
            _ => Some(
                dead("this is not of the form Tool(pattern)")
                    .advice("write a rule such as `Bash(git *)` or `Edit(*.ts)`"),
            ),
        };
    }
    if !matcher.matches(event, if name == "Task" { "Agent" } else { name })
        && !matches!(matcher.form, crate::protocol::matcher::Form::Invalid(_))
    {
        return Some(dead(&format!("the matcher never selects {name}")).advice("name the same tool in both"));
    }
    let pattern = pattern?;
    let alternatives = |separators: &[char]| {
        pattern.split(separators).map(|part| format!("{name}({})", part.trim())).collect::<Vec<_>>()
    };
    match tool::operand_of(name) {
        Operand::Command(_) if pattern.contains("&&") || pattern.contains(" | ") => Some(
            dead("a pattern is tried on each simple command, so none holds an operator")
                .advice("match one of the commands"),
        ),
        Operand::Command(_) if regex!(r"\*\|\w").is_in(pattern) => {
            rewrite("a pattern has no alternatives", alternatives(&['|']), true)
        }
        Operand::Command(_) if regex!(r"^\^|\\[sb]| \.\*|:\*.").is_in(pattern) => {
            Some(dead("only `*` is special in a pattern").advice("write it with `*` alone"))
        }
        Operand::File(_) if pattern.contains('{') => {
            let found = regex!(r"^(.*?)\{(.*?)\}(.*)$").find(pattern)?;
            let rules = found
                .group(2)
                .split(',')
                .map(|choice| format!("{name}({}{}{})", found.group(1), choice.trim(), found.group(3)));
            rewrite("a path pattern has no braces", rules.collect(), true)
        }
        Operand::File(_) if pattern.contains(['|', ',']) => {
            rewrite("a pattern has no alternatives", alternatives(&['|', ',']), true)
        }
        Operand::File(_) if pattern.starts_with('!') || pattern.starts_with("../") || pattern.contains("\\.") => Some(
            dead("a path pattern has no negation, `..` or regular expression")
                .advice("test the path in the script instead"),
        ),
        Operand::File(_) if regex!(r"^/(home|Users|etc|tmp|var|root)/.*\*").is_in(pattern) => {
            rewrite("one slash means the project's root", vec![format!("{name}(/{pattern})")], true)
        }
        Operand::Other if !matches!(name, "Glob" | "Grep" | "Monitor") => Some(
            dead(&format!("the client matches no pattern against {name}"))
                .advice("test the input in the script instead"),
        ),
        _ => None,
    }
}

fn one_handler_each(Subject { hook, .. }: &Subject, rules: &[String]) -> Vec<FileEdit> {
    let copy = |rule: &String| {
        let mut handler: Value = hook.document().get(&hook.registration.at)?.clone();
        handler["if"] = rule.as_str().into();
        hook.file.edit(Edit::Add(hook.registration.at.parent()?.with_trailing_token("-"), handler))
    };
    hook.edit_field("if", Some(rules[0].as_str().into()))
        .into_iter()
        .chain(rules[1..].iter().filter_map(copy))
        .collect()
}
