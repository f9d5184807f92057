use super::edits::print_to_stderr;
use super::exit_1_does_not_block::sounds_like_refusal;
use crate::checks::Example::{Command, Script};
use crate::checks::{Check, Rule, Subject};
use crate::diagnostic::{Finding, Severity};
use crate::json;
use crate::protocol::event::OnBlock;
use crate::protocol::output::{self, Output};
use crate::regex;
use crate::replay::{Purpose, Run};

pub static RULE: Rule = Rule {
    id: "unread-message",
    explanation: "A message on a channel that nobody reads.

With exit code 2 the reason is taken from stderr, never from plain stdout. With exit code 0, stderr is ignored, and
plain stdout reaches Claude only on `SessionStart`, `UserPromptSubmit` and a few others. Elsewhere, use
`additionalContext` for Claude and `systemMessage` for the user. Progress lines are not reported.",
    check: Check::Symptom(check),
    bad: &[
        Script("PreToolUse Bash", "guard.sh", "if grep -q 'git clean'; then\n  echo 'Stash instead'\n  exit 2\nfi"),
        Command("PostToolUse Edit", "echo 'Remember to run the tests'"),
        Script(
            "PreToolUse Bash",
            "guard.js",
            "if (require('fs').readFileSync(0, 'utf8').includes('git clean')) {\n  console.error(JSON.stringify({ decision: 'block', reason: 'Stash instead' }));\n}",
        ),
        Script("PreToolUse Bash", "guard.sh", "if grep -q 'git clean'; then\n  echo 'BLOCKED: stash instead' >&2\nfi"),
        Command("SessionStart", "echo 'Always use pnpm in this project' >&2"),
    ],
    good: &[
        Script("PreToolUse Bash", "guard.sh", "if grep -q 'git clean'; then\n  echo 'Stash instead' >&2\n  exit 2\nfi"),
        Command("PostToolUse Edit", "echo 'Formatted the file that was edited'"),
    ],
};

fn check(subject: &Subject) -> Option<Finding> {
    subject.runs().find_map(|run| {
        lost_reason(subject, run).or_else(|| answer_on_stderr(subject, run)).or_else(|| lost_advice(subject, run))
    })
}

fn lost_reason(subject: &Subject, run: &Run) -> Option<Finding> {
    let Output::Text(text) = &run.reading.output else { return None };
    if run.capture.exit_code() != Some(2)
        || !run.reading.reason.is_empty()
        || subject.hook.handler().is_async
        || subject.event.on_block == OnBlock::Nothing
    {
        return None;
    }
    let finding = subject
        .finding(Severity::Warning, run, "this hook objects, but its reason is lost")
        .label("with exit code 2, only stderr is read")
        .advice("print the reason to stderr");
    let Some((code, at)) = subject.origin_of(text.lines().next()?) else { return Some(finding) };
    Some(Finding { location: code.location(code.line_at(at)), ..finding.safe_fix(print_to_stderr(code, at)) })
}

fn answer_on_stderr(subject: &Subject, run: &Run) -> Option<Finding> {
    let is_answer = json::parse(output::trim(&run.capture.stderr)).is_ok_and(|value| output::has_hook_field(&value));
    if !is_answer || run.capture.exit_code() != Some(0) || !matches!(run.reading.output, Output::Empty) {
        return None;
    }
    let finding = subject
        .finding(Severity::Error, run, "the client never reads this hook's JSON answer")
        .label("it goes to stderr")
        .advice("print it to stdout");
    let pattern = regex!(r"dumps\(.*\)(, *file=sys\.stderr)|(console\.error)\(JSON\.stringify|\}'?( *>&2)");
    let Some((code, found)) = subject.analysis.codes.iter().find_map(|code| Some((code, pattern.find(code.bare())?)))
    else {
        return Some(finding);
    };
    let instead = if found.capture() == "console.error" { "console.log" } else { "" };
    Some(Finding {
        location: code.location(found.capture_span()),
        ..finding.fix(code.edit(found.capture_span(), instead))
    })
}

/// Text of the hook's own that is addressed to someone, where nobody sees it.
fn lost_advice(subject: &Subject, run: &Run) -> Option<Finding> {
    let (event, reading) = (subject.event, &run.reading);
    let is_heard = !reading.context.is_empty()
        || !reading.to_user.is_empty()
        || run.holds_back()
        || matches!(reading.output, Output::Valid(_));
    let has_audience = event.delivers_context || event.is_guard;
    if run.capture.exit_code() != Some(0) || is_heard || !has_audience {
        return None;
    }
    let addresses_someone = regex!(
        r"(?i:\b(remember|reminder|please|must|should|make sure|be sure|don't|do not|always|never|consider|prefer|instead|avoid|need to|needs? an?)\b|(^\W*|[,:;.] )(run|use|update|add|keep|check|write|review|read|ask|record|commit|follow|note|tell|mention|document) \w)|请|记得|务必"
    );
    let (line, (code, at)) = [&run.capture.stdout, &run.capture.stderr].into_iter().flat_map(|text| text.lines().take(20)).find_map(|line| {
        // What the hook only repeats of its input is not its own wording.
        (run.probe.operand.is_empty() || !line.trim_end().ends_with(&run.probe.operand) || sounds_like_refusal(&line.replace(&run.probe.operand, ""))).then_some(())?;
        let is_a_refusal = event.is_guard && run.probe.purpose == Purpose::Trigger && sounds_like_refusal(line);
        // A note that the hook had nothing to do, or lacks something, is for whoever reads the debug log.
        let is_about_itself = regex!(r"(?i:skip|not (found|installed|set|configured|available)|install|missing|unavailable|disabled|\bno \w+)").is_in(line);
        ((addresses_someone.is_in(line) && !is_about_itself) || is_a_refusal).then(|| Some((line, subject.origin_of(line)?)))?
    })?;
    let (message, advice) = match () {
        _ if event.is_guard && sounds_like_refusal(line) => {
            ("this hook says no, but exits 0, so the call goes on", "print the reason to stderr, and exit 2")
        }
        _ if event.reads_plain_text && !subject.hook.handler().is_async => {
            ("nobody sees this message", "print it to stdout")
        }
        _ => (
            "nobody sees this message",
            "answer in JSON, with `additionalContext` for Claude or `systemMessage` for the user",
        ),
    };
    let finding = Finding::warning(code.location(code.line_at(at)), message)
        .label("with exit code 0 it goes only to the debug log");
    Some(finding.evidence(run.describe()).advice(advice))
}
