use crate::checks::Example::{Script, With};
use crate::checks::{Check, Rule, Subject};
use crate::diagnostic::{Finding, Severity};
use crate::replay::{Purpose, symptom};

const RULES: &[(&str, &str)] = &[(".claude/hooks/banned.txt", "terraform destroy")];

pub static RULE: Rule = Rule {
    id: "depends-on-folder",
    explanation: "A hook that works in the project's folder, but not after a `cd`.

Hooks start in the session's current folder. Build paths from `CLAUDE_PROJECT_DIR` or from the script's own place.",
    check: Check::Symptom(check),
    bad: &[
        With(
            &Script(
                "PreToolUse Bash",
                "guard.sh",
                "if grep -qsFf .claude/hooks/banned.txt; then echo No >&2; exit 2; fi",
            ),
            RULES,
        ),
        Script("PostToolUse Edit", "log.py", "import sys\nopen('.claude/edits.log', 'a').write(sys.stdin.read())"),
    ],
    good: &[With(
        &Script(
            "PreToolUse Bash",
            "guard.sh",
            "if grep -qsFf \"$CLAUDE_PROJECT_DIR/.claude/hooks/banned.txt\"; then echo No >&2; exit 2; fi",
        ),
        RULES,
    )],
};

fn check(subject: &Subject) -> Option<Finding> {
    let moved = subject.runs_for(Purpose::Subfolder).next()?;
    let at_home =
        subject.runs().find(|run| run.probe.purpose != Purpose::Subfolder && run.probe.given == moved.probe.given)?;
    let complains = |stderr| symptom::runtime_error(stderr).or(symptom::missing_file(stderr)).is_some();
    let breaks = !at_home.failed()
        && !complains(&at_home.capture.stderr)
        && (moved.failed() || complains(&moved.capture.stderr));
    // A hook that speaks only once, or that takes the command's paths from the folder, is right to answer differently.
    let later_held_back = subject.runs().any(|run| run.probe.purpose == Purpose::Awkward && run.holds_back());
    let stops_guarding = at_home.holds_back()
        && !moved.holds_back()
        && later_held_back
        && !subject.analysis.mentions("cwd")
        && !subject.is_recipe();
    let message = match () {
        _ if stops_guarding || (breaks && subject.is_guard() && !moved.holds_back()) => {
            "this guard lets everything through once Claude changes folder"
        }
        _ if breaks => "this hook fails once Claude changes folder",
        _ => return None,
    };
    let finding = subject.finding(Severity::Warning, moved, message);
    Some(
        finding
            .advice(
                "build its paths from CLAUDE_PROJECT_DIR, or start the command with `cd \"$CLAUDE_PROJECT_DIR\" &&`",
            )
            .fix(from_project(subject)),
    )
}

fn from_project(subject: &Subject) -> Vec<crate::diagnostic::FileEdit> {
    let entry = subject
        .analysis
        .codes
        .first()
        .filter(|code| code.source().is_none() && code.language == crate::shell::interpreter::Language::Sh);
    let is_one_command = |code: &&crate::workspace::code::Code| code.script().commands.len() == 1;
    entry.filter(is_one_command).map(|code| code.edit(0..0, "cd \"$CLAUDE_PROJECT_DIR\" && ")).unwrap_or_default()
}
