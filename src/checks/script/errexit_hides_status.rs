use crate::checks::Example::Script;
use crate::checks::{Check, Rule, Subject};
use crate::diagnostic::Finding;
use crate::regex;
use crate::shell::Command;
use crate::workspace::code::Code;

pub static RULE: Rule = Rule {
    id: "errexit-hides-status",
    explanation: "A script under `set -e` that ends at the very failure it means to handle.

The line after a failing command is never reached, so neither is its test of `$?`. The hook exits 1, which blocks
nothing. A `grep` that finds no match counts as such a failure.",
    check: Check::Hook(check),
    bad: &[
        Script(
            "Stop",
            "stop.sh",
            "set -e\ntest -d \"$CLAUDE_PROJECT_DIR\"\nif [ $? -ne 0 ]; then echo 'No project' >&2; exit 2; fi",
        ),
        Script(
            "PreToolUse Bash",
            "guard.sh",
            "set -eu\nhits=$(grep -c 'rm -rf')\n[ \"$hits\" = 0 ] || { echo No >&2; exit 2; }",
        ),
    ],
    good: &[
        Script(
            "Stop",
            "stop.sh",
            "set -e\nif ! test -d \"$CLAUDE_PROJECT_DIR\"; then echo 'No project' >&2; exit 2; fi",
        ),
        Script("Stop", "stop.sh", "set -e\nset +e\ntrue\nstatus=$?\nset -e\ntrue || status=$?"),
    ],
};

/// Whether `set -e` is in force at an offset.
fn is_on(code: &Code, at: usize) -> bool {
    let last = regex!(r"^#!.* -\w*e|\bset +([-+])(?:\w*e|o errexit)")
        .find_all(&code.text()[..at])
        .filter(|found| found.span().start == 0 || !code.bare()[found.span()].trim().is_empty())
        .last();
    last.is_some_and(|found| found.group(1) != "+")
}

fn check(subject: &Subject) -> Option<Finding> {
    subject
        .analysis
        .codes
        .iter()
        .filter(|code| {
            code.language.dialect().is_some() && code.text().contains("-e") || code.text().contains("errexit")
        })
        .find_map(|code| {
            let commands = &code.script().commands;
            let is_exposed = |command: &&Command| {
                command.place.subshells.is_empty()
                    && !command.place.tested
                    && command.place.function.is_none()
                    && is_on(code, command.span.start)
            };
            let on_one_line = |command: &&Command| code.line_at(command.span.start) == command.span;
            let before_status = commands.iter().filter(is_exposed).filter(on_one_line).find_map(|command| {
                let next = code.bare()[command.span.end..].trim_start().lines().next()?;
                let found = regex!(r"^(\w+)=\$\?\s*$|^if \[\[? +.?\$\?").find(next)?;
                Some((command, found.group(1)))
            });
            if let Some((command, variable)) = before_status {
                let finding = Finding::error(
                    code.location(command.span.clone()),
                    "when this fails, the hook ends before it can react",
                )
                .label("`set -e` ends the script here");
                let next_line = code.line_at(code.text().len() - code.bare()[command.span.end..].trim_start().len());
                let fix = if variable.is_empty() {
                    Vec::new()
                } else {
                    code.edit(command.span.end..next_line.end, format!(" && {variable}=0 || {variable}=$?"))
                };
                return Some(finding.advice("test the command itself, as with `if ! command`").fix(fix));
            }
            // Only a replay can show that the search really comes up empty.
            let run = subject
                .runs()
                .find(|run| run.capture.exit_code() == Some(1) && run.capture.stderr.trim().is_empty())?;
            let searches = commands.iter().filter(|it| {
                it.is("grep")
                    && it.place.stdout_captured
                    && !it.place.tested
                    && it.place.function.is_none()
                    && is_on(code, it.span.start)
            });
            let searches: Vec<&Command> = searches
                .filter(|it| {
                    code.text()[it.span.end..].starts_with(')')
                        && regex!(r"^\w+=").is_in(&code.text()[code.line_at(it.span.start)])
                })
                .collect();
            let finding = Finding::error(
                code.location(searches.first()?.span.clone()),
                "when this finds nothing, the hook ends before its other checks",
            )
            .label("`set -e` ends the script here");
            let fix = code.edits(
                searches.iter().map(|search| (search.span.end..search.span.end, " || true".to_owned())).collect(),
            );
            Some(finding.evidence(run.describe()).advice("add `|| true`").fix(fix))
        })
}
