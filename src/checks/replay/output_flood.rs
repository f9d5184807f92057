use crate::checks::Example::Command;
use crate::checks::{Check, Rule, Subject};
use crate::diagnostic::{Finding, Severity};
use crate::host::process::{Ending, MAX_OUTPUT};

pub static RULE: Rule = Rule {
    id: "output-flood",
    explanation:
        "A hook that writes megabytes of output.

hookkit ends it after 8 MB on one stream. The client would keep it all in memory, and pass on 2,000 characters at most.",
    check: Check::Symptom(check),
    bad: &[Command("Stop", "yes"), Command("Stop", "cat /dev/zero >&2")],
    good: &[Command("Stop", "yes | head -n 1 >/dev/null")],
};

fn check(subject: &Subject) -> Option<Finding> {
    let run = subject.runs().find(|run| run.capture.ending == Ending::Flooded)?;
    Some(
        subject
            .finding(Severity::Error, run, format!("this hook writes more than {} MB", MAX_OUTPUT >> 20))
            .advice("send that output to a file, or limit it"),
    )
}
