use crate::checks::Example::Script;
use crate::checks::{Check, Rule, Subject};
use crate::diagnostic::Finding;
use crate::regex;
use crate::shell::interpreter::Language;

pub static RULE: Rule = Rule {
    id: "unfinished-work",
    explanation: "A hook that exits while its own work is still under way.

A daemon thread dies with its script, and `process.exit` cuts off a write or a request that nobody awaited. To keep the
client from waiting, do the work in the foreground and set `\"async\": true`.",
    check: Check::Hook(check),
    bad: &[
        Script(
            "Stop",
            "stop.py",
            "import threading, time\nworker = threading.Thread(target=time.sleep, args=[1])\nworker.daemon = True\nworker.start()",
        ),
        Script(
            "Stop",
            "stop.js",
            "const fs = require('fs');\nfs.appendFile(`${process.env.CLAUDE_PROJECT_DIR}/stops.log`, 'x', () => {});\nprocess.exit(0);",
        ),
        Script(
            "Stop",
            "stop.mjs",
            "import { appendFile } from 'fs/promises';\nappendFile('/tmp/stops.log', 'x');\nprocess.exit(0);",
        ),
    ],
    good: &[
        Script(
            "Stop",
            "stop.py",
            "import threading, time\nworker = threading.Thread(target=time.sleep, args=[0], daemon=True)\nworker.start()\nworker.join(5)",
        ),
        Script(
            "Stop",
            "stop.js",
            "const fs = require('fs');\nfs.appendFile(`${process.env.CLAUDE_PROJECT_DIR}/stops.log`, 'x', () => {\n  process.exit(0);\n});",
        ),
    ],
};

fn check(subject: &Subject) -> Option<Finding> {
    subject.analysis.codes.iter().take(2).find_map(|code| {
        let bare = code.bare();
        let finding = |span, cause: &str| Finding::warning(code.location(span), "the hook exits before this work is done").label(cause);
        match code.language {
            Language::Python if bare.contains("daemon") => {
                let found = regex!(r"daemon *= *(True)").find(bare)?;
                // A watchdog or a reader is meant to be abandoned.
                let is_waited_for = regex!(r"(?<![\x22'h])\.join\(|\.wait\(|\.get\(.*timeout|\.result\(|Timer|_exit\(|serve_forever").is_in(bare);
                (!is_waited_for).then(|| finding(found.span(), "a daemon thread dies with its script").advice("join the thread").fix(code.edit(found.capture_span(), "False")))
            }
            Language::JavaScript if bare.contains("process.exit") => {
                let started = regex!(r"^([ \t]*)((?:fsp?\.|require\(\S+?\)\.)?(?:promises\.)?(?:append|write)File|fetch|axios\.\w+)\(.*;\s*\n(?:\1(?:console\.|process\.std).*\n)*\1(process\.exit\(0?\);?)");
                let found = started.find(bare)?;
                let (start, exit) = (found.span().start + found.group(1).len(), found.span().end - found.group(3).len()..found.span().end);
                // Elsewhere the code after it would start to run.
                let fix = if bare[exit.end..].trim().is_empty() { code.edit(exit, "process.exitCode = 0;") } else { Vec::new() };
                Some(finding(start..start + found.group(2).len(), "nothing awaits this before `process.exit`").advice("await it, or use the synchronous form").fix(fix))
            }
            _ => None,
        }
    })
}
