use crate::checks::Example::{Command, Script, With};
use crate::checks::{Check, Rule, Subject};
use crate::diagnostic::Finding;
use crate::shell::interpreter::{self, Language};
use crate::workspace::code::Start;

pub static RULE: Rule = Rule {
    id: "wrong-interpreter",
    explanation: "A script that is started with the interpreter of another language.

The script's `#!` line, or else its extension, says one language and the command another. A shell's syntax error has
exit code 2, which blocks every call.",
    check: Check::Hook(check),
    bad: &[
        With(&Command("Stop", "bash \"$CLAUDE_PROJECT_DIR/stop.py\""), &[("stop.py", "import sys\nsys.exit(0)")]),
        With(&Command("Stop", "python3 \"$CLAUDE_PROJECT_DIR/stop\""), &[("stop", "#!/bin/sh\nexit 0")]),
    ],
    good: &[Script("Stop", "stop.py", "import sys\nsys.exit(0)")],
};

fn check(subject: &Subject) -> Option<Finding> {
    let analysis = subject.analysis;
    analysis.scripts().filter(|_| !subject.is_recipe()).find_map(|(call, script)| {
        let Start::Interpreted(used) = script.start else { return None };
        let declared =
            interpreter::shebang(analysis.codes[script.code?].text()).and_then(|words| Language::of_program(words[0]));
        let by_extension = script.path.extension().and_then(|extension| Language::of_extension(extension.to_str()?));
        let is_same = |language: Language| {
            language == used || (language.dialect().is_some() && language.dialect() == used.dialect())
        };
        // A file that starts as a shell script and goes on in another language is written for both.
        if declared.into_iter().chain(by_extension).any(is_same) {
            return None;
        }
        let (name, program) = match declared.or(by_extension)? {
            Language::Sh | Language::Bash => ("a shell", "bash"),
            Language::Python => ("a Python", "python3"),
            Language::JavaScript => ("a JavaScript", "node"),
            Language::PowerShell | Language::Other => return None,
        };
        let finding = Finding::error(
            analysis.locate(&call.program),
            format!("the script cannot run, so {}", subject.consequence()),
        );
        Some(
            finding
                .label(format!("this is given {name} script"))
                .advice(format!("start it with {program}"))
                .safe_fix(analysis.replace(&call.program, program)),
        )
    })
}
