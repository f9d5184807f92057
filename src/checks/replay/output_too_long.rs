use crate::checks::Example::Command;
use crate::checks::{Check, Rule, Subject};
use crate::diagnostic::{Finding, Severity};
use crate::protocol::output::{MAX_CONTEXT, PREVIEW, utf16_length};
use crate::replay::Purpose;

pub static RULE: Rule = Rule {
    id: "output-too-long",
    explanation: "Context of more than 10,000 characters, of which Claude gets only a preview.

Past that limit the client passes on the first 2,000 characters and the path of a file. It counts UTF-16 units, so a
CJK character is 1 and an emoji 2.",
    check: Check::Symptom(check),
    bad: &[Command("SessionStart", "seq 3000")],
    good: &[Command("SessionStart", "seq 3000 | tail -n 100")],
};

fn check(subject: &Subject) -> Option<Finding> {
    subject.runs().filter(|run| run.probe.purpose != Purpose::Awkward).find_map(|run| {
        let length = run.reading.context.iter().map(|text| utf16_length(text)).find(|&length| length > MAX_CONTEXT)?;
        let finding = subject.finding(
            Severity::Warning,
            run,
            format!("Claude gets only the first {PREVIEW} of this hook's {length} characters"),
        );
        Some(finding.advice(format!("keep it to {MAX_CONTEXT}")))
    })
}
