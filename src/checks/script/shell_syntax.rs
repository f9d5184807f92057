use crate::checks::Example::{Command, Script};
use crate::checks::{Check, Rule, Subject};
use crate::diagnostic::{Finding, Severity};
use crate::shell::Dialect;
use crate::workspace::code::Home;

pub static RULE: Rule = Rule {
    id: "shell-syntax",
    explanation: "Shell code that does not parse.

A shell's syntax error has exit code 2, so on most events the hook blocks every time. `doctor` reports this only when
the real shell agrees; `check`, which runs nothing, gives a warning.",
    check: Check::Hook(check),
    bad: &[Command("Stop", "echo \"unfinished"), Script("Stop", "stop.sh", "if true; then\n  true\n")],
    good: &[Script("Stop", "stop.sh", "if true; then\n  true\nfi")],
};

fn check(subject: &Subject) -> Option<Finding> {
    let is_confirmed =
        subject.runs().any(|run| crate::regex!(r"(?i:syntax error)|unexpected EOF").is_in(&run.capture.stderr));
    if !is_confirmed && !subject.all_runs.is_empty() {
        return None;
    }
    // Code that is of another language, or has CRLF, is explained by other rules. So is a file that only starts as a script.
    let is_plainly_shell = |code: &&crate::workspace::code::Code| match &code.home {
        Home::File(source) => {
            !source.text.contains('\r')
                && !source.bom
                && source.path.extension().is_none_or(|it| it == "sh" || it == "bash")
        }
        Home::Entry { .. } => true,
        Home::Argument { .. } => is_confirmed,
    };
    let mut codes = subject
        .analysis
        .codes
        .iter()
        .filter(|code| code.language.dialect() == Some(Dialect::Bash))
        .filter(is_plainly_shell);
    codes.find_map(|code| {
        let error = code.script().error.as_ref().filter(|error| !error.message.contains("too "))?;
        let (severity, message) = match is_confirmed {
            true => (Severity::Error, format!("the shell cannot read this, so {}", subject.consequence())),
            false => (Severity::Warning, "this does not parse as shell code".to_owned()),
        };
        let at = code.text().floor_char_boundary(error.offset.min(code.text().trim_end().len().saturating_sub(1)));
        Some(
            Finding::new(severity, code.location(at..code.line_at(at).end.max(at)), message)
                .label(&error.message)
                .advice("correct the syntax"),
        )
    })
}
