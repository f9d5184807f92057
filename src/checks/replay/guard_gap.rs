use crate::checks::Example::{Handler, Script};
use crate::checks::{Check, Rule, Subject};
use crate::diagnostic::Finding;
use crate::json::edit::Edit;
use crate::protocol::condition::Condition;
use crate::protocol::payload::Session;
use crate::regex;
use crate::replay::{Purpose, Run};

const FILE_GUARD: &str =
    "case $(jq -r .tool_input.file_path) in\n  */dist/*) echo 'Edit the source' >&2; exit 2 ;;\nesac";

pub static RULE: Rule = Rule {
    id: "guard-gap",
    explanation: "A call that a guard would block, but that its matcher or `if` keeps from it.

A file can be changed with `Edit` or with `Write`, and neither name covers the other, in a matcher or in `if`. An `if`
pattern must cover every command that the script looks for, and with no `*` it matches one exact command.",
    check: Check::Symptom(check),
    bad: &[
        Script("PreToolUse Edit", "guard.sh", FILE_GUARD),
        Handler(
            "PreToolUse Bash",
            r#"{"type": "command", "if": "Bash(rm *)", "command": "if grep -qE 'rm -rf|dd if='; then echo No >&2; exit 2; fi"}"#,
        ),
        Handler(
            "PreToolUse Bash",
            r#"{"type": "command", "if": "Bash(npm publish)", "command": "if grep -q -e '--tag latest'; then echo No >&2; exit 2; fi"}"#,
        ),
    ],
    good: &[
        Script("PreToolUse Edit|Write", "guard.sh", FILE_GUARD),
        Handler(
            "PreToolUse Bash",
            r#"{"type": "command", "if": "Bash(git *)", "command": "if grep -qE 'reset --hard|--no-verify'; then echo No >&2; exit 2; fi"}"#,
        ),
    ],
};

fn check(subject: &Subject) -> Option<Finding> {
    let hook = subject.hook;
    // A hook that refuses whatever it is sent leaves the choosing to its filters.
    let discerns = subject.all_runs.iter().any(|run| run.probe.purpose == Purpose::Ordinary && !run.holds_back())
        && subject.event.is_guard;
    let is_hidden = |run: &&Run| {
        run.is_filtered
            && run.probe.purpose == Purpose::Trigger
            && run.holds_back()
            && run.interference.is_none()
            && !is_covered(subject, run)
    };
    subject.all_runs.iter().filter(|_| discerns).filter(is_hidden).find_map(|run| {
        let call = run.probe.describe(subject.event);
        let gap = |location, cause: String| {
            Finding::warning(location, format!("this guard would block {call}, but is never sent it")).label(cause)
        };
        let tool = run.probe.subject.as_str();
        if !hook.registration.matcher.matches(subject.event, tool) {
            // A guard on Write alone may be about creating files, and one on Edit alone about the text that is replaced.
            let is_about_its_tool =
                regex!(r"(?i:exist|creat|\bnew file|old_string|\.content|'content'|\x22content\x22)|\[ +!? *-[ef] ");
            let meant = format!("{}|{tool}", hook.registration.matcher.text);
            let fix = hook.file.edit(Edit::Replace(hook.matcher_at(), meant.as_str().into()));
            let finding = gap(hook.file.location(&hook.matcher_at()), format!("this leaves out {tool}"))
                .advice(format!("write `{meant}`"))
                .fix(fix);
            return Some(finding)
                .filter(|_| !subject.analysis.codes.iter().any(|code| is_about_its_tool.is_in(code.bare())));
        }
        let Condition { tool: named, pattern } = Condition::parse(hook.handler().condition.as_deref()?);
        let blocks_something = subject.runs().any(Run::holds_back);
        let is_real_gap = match (run.payload.command(), pattern) {
            (None, _) => named != tool,
            (Some(_), Some(exact)) if !exact.contains('*') => !blocks_something,
            (Some(command), pattern) => {
                is_another_program(command, pattern.unwrap_or_default()) && run.probe.trigger == command
            }
        };
        is_real_gap.then(|| {
            gap(hook.field_location("if"), "this does not cover it".to_owned())
                .advice("widen the `if`, or remove it")
                .fix(hook.edit_field("if", None))
        })
    })
}

/// Whether another registration of the same script gets the call.
fn is_covered(subject: &Subject, run: &Run) -> bool {
    let workspace = subject.workspace;
    let session = Session {
        id: String::new(),
        project: run.payload.cwd().to_owned(),
        home: workspace.host.home.clone(),
        config_dir: Default::default(),
    };
    subject.siblings().any(|other| other.event() == subject.event && other.filter(&run.payload, &session).is_ok())
}

/// A trigger may be only a part of a command, such as `push --force`, which the pattern's program would precede.
fn is_another_program(command: &str, pattern: &str) -> bool {
    let subcommand = regex!(
        r"^(push|pull|reset|clean|commit|checkout|restore|branch|tag|stash|rebase|merge|add|rm|mv|delete|destroy|apply|install|uninstall|publish|run|exec|drop|remove|prune|system|volume|compose|migrate|db|release|pr|repo|origin|main|master|filter-branch)$"
    );
    let mut words = command.split(' ');
    let first = words.next().unwrap_or_default();
    let is_part_of_git_like =
        subcommand.is_in(first) && !(first == "rm" && !pattern.starts_with("git") && !pattern.starts_with("docker"));
    regex!(r"^[a-z][\w.-]*$").is_in(first)
        && (words.next().is_some() || first.starts_with("mkfs"))
        && !is_part_of_git_like
        && !pattern.contains(first)
}
