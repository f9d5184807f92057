use crate::checks::Example::{Handler, Script};
use crate::checks::{Check, Rule, Subject};
use crate::diagnostic::{FileEdit, Finding, Severity};
use crate::host::source::Span;
use crate::protocol::event::OnBlock;
use crate::regex;
use crate::replay::{Purpose, Run, symptom};
use crate::workspace::code::Code;

pub static RULE: Rule = Rule {
    id: "exit-1-does-not-block",
    explanation: "A hook that refuses with an exit code other than 2.

Only 2 blocks, and only with 2 does stderr reach Claude. Any other code is a hook error: the user sees a notice and the
call goes on. Python's `sys.exit(\"text\")` and Perl's `die` do not exit with 2.",
    check: Check::Symptom(check),
    bad: &[
        Script("PreToolUse Bash", "guard.sh", "if grep -q 'git clean'; then\n  echo 'Stash instead' >&2\n  exit 1\nfi"),
        Script(
            "UserPromptSubmit",
            "guard.js",
            "const { prompt } = JSON.parse(require('fs').readFileSync(0, 'utf8'));\nif (/sk-live-\\w+/.test(prompt)) {\n  console.error('That holds a key');\n  process.exitCode = 3;\n}",
        ),
        Script(
            "PreToolUse Edit|Write",
            "guard.pl",
            "if (<STDIN> =~ /\\.min\\.js/) {\n  print STDERR \"Edit the source\\n\";\n  exit 1;\n}",
        ),
        Script(
            "PreToolUse WebFetch",
            "guard.js",
            "const { url } = JSON.parse(require('fs').readFileSync(0, 'utf8')).tool_input;\nif (new URL(url).hostname.endsWith('.corp')) {\n  console.error('Not that host');\n  process.exit(1);\n}",
        ),
        Script(
            "PreToolUse mcp__db__.*",
            "guard.py",
            "import json, sys\nif 'truncate' in json.load(sys.stdin)['tool_input'].get('sql', ''):\n    print('Keep the rows', file=sys.stderr)\n    sys.exit(1)",
        ),
    ],
    good: &[
        Script("PreToolUse Bash", "guard.sh", "if grep -q 'git clean'; then\n  echo 'Stash instead' >&2\n  exit 2\nfi"),
        Handler(
            "PreToolUse Bash",
            r#"{"type": "command", "command": "if grep -q 'git clean'; then echo 'Stash instead' >&2; exit 1; fi", "onFailure": "block"}"#,
        ),
    ],
};

fn check(subject: &Subject) -> Option<Finding> {
    let event = subject.event;
    if event.on_block == OnBlock::Nothing || subject.hook.handler().is_async {
        return None;
    }
    let minds_everything = subject.runs_for(Purpose::Ordinary).any(Run::failed);
    let is_refusal = |run: &&Run| {
        let is_deliberate = run.capture.exit_code().is_some_and(|code| !matches!(code, 126 | 127))
            && symptom::runtime_error(&run.capture.stderr).is_none();
        let said = said(run);
        // When every call draws it, only the wording tells a refusal from a complaint about the set-up.
        let is_refusing = if minds_everything || !event.can_block() {
            sounds_like_refusal(said) && subject.origin_of(said).is_some()
        } else {
            run.probe.purpose == Purpose::Trigger
        };
        run.failed()
            && !run.holds_back()
            && is_deliberate
            && is_refusing
            && (said.is_empty() || subject.origin_of(said).is_some() || symptom::missing_file(said).is_none())
    };
    let run = subject.runs().find(is_refusal)?;
    let code = run.capture.exit_code()?;
    let message = if event.can_block() {
        format!("this hook means to block, but exit code {code} lets it through")
    } else {
        format!("with exit code {code}, Claude never reads this feedback")
    };
    let finding = subject.finding(Severity::Error, run, message).advice("print the reason to stderr, and exit 2");
    Some(match exit_statement(subject, run) {
        Some((location, fix)) => Finding { location, ..finding.label("only exit code 2 blocks").fix(fix) },
        None => finding,
    })
}

fn said(run: &Run) -> &str {
    [&run.capture.stderr, &run.capture.stdout]
        .into_iter()
        .find_map(|text| text.trim().lines().next())
        .unwrap_or_default()
}

pub fn sounds_like_refusal(text: &str) -> bool {
    regex!(r"(?i:block|den(y|ied)|refus|reject|forbid|prohibit|not (be )?(allowed|permitted)|must not|may not|never|do not|don't|read-only|protected|off.limits)|禁止|不允许|拒绝").is_in(text)
}

/// The exit that follows the message in the code, or the only one with that code.
fn exit_statement(subject: &Subject, run: &Run) -> Option<(crate::diagnostic::Location, Vec<FileEdit>)> {
    let exit_code = run.capture.exit_code()?.to_string();
    let origin = subject.origin_of(said(run));
    if let Some((code, at)) = origin {
        let line = code.line_at(at);
        if let Some(found) = regex!(r"^(?:sys\.exit|raise SystemExit)\((.*)\)$")
            .find(&code.text()[line.clone()])
            .filter(|_| code.bare().contains("sys"))
        {
            return Some((
                code.location(line.clone()),
                code.edit(line, format!("print({}, file=sys.stderr); sys.exit(2)", found.capture())),
            ));
        }
    }
    let pattern = regex!(r"(?:\bexit[ (]+|exitCode *= *|SystemExit\()(\d+)");
    let exits =
        subject.analysis.codes.iter().flat_map(|code| {
            pattern.find_all(code.bare()).map(move |found| (code, found.span(), found.capture_span()))
        });
    let exits: Vec<_> = exits.filter(|(code, _, number)| code.text()[number.clone()] == exit_code).collect();
    let follows = |(code, span, _): &&(&Code, Span, Span)| {
        origin.is_some_and(|(origin, at)| {
            std::ptr::eq(origin, *code)
                && origin.text().get(at..span.start).is_some_and(|between| between.lines().count() <= 4)
        })
    };
    let (code, span, number) = exits.iter().find(follows).or(exits.first().filter(|_| exits.len() == 1))?;
    Some((code.location(span.clone()), code.edit(number.clone(), "2")))
}
