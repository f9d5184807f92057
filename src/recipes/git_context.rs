//! `git-context`: the state of the repository, for the start of a session.

use std::thread;

use anyhow::{Result, bail};
use serde::Deserialize;

use super::run::{Reply, Request};
use crate::config::GitContext;
use crate::host::git::Repository;
use crate::host::process::{Ending, Launch};
use crate::protocol::output::{MAX_CONTEXT, utf16_length};

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Limits {
    max_files: usize,
    commits: usize,
    max_line: usize,
}

pub fn respond(request: &Request) -> Result<Reply> {
    if Repository::containing(request.cwd()).is_none() {
        return Ok(Reply::Context(String::new()));
    }
    let limits: Limits = request.recipe.manifest().data();
    let option = |get: fn(&GitContext) -> Option<usize>| {
        request.configs.iter().rev().find_map(|it| get(&it.recipes.git_context))
    };
    let commits = format!("--max-count={}", option(|it| it.commits).unwrap_or(limits.commits));
    // Without quotepath=off, names outside ASCII arrive as octal escapes.
    let git = |args: &[&str]| {
        Launch::query("git", &[&["--no-optional-locks", "-c", "core.quotepath=off"], args].concat(), request.cwd())
    };
    let (status, log) = thread::scope(|scope| {
        let log = scope.spawn(|| git(&["log", "--no-show-signature", "--format=%h %s", &commits]).answer());
        (git(&["status", "--porcelain", "--branch"]).run(), log.join().unwrap_or_default().unwrap_or_default())
    });
    match status.ending {
        Ending::Exited(0) | Ending::Flooded => {}
        Ending::NotStarted(why) => bail!("cannot start {why}"),
        _ => bail!("git status failed: {}", status.stderr.lines().next().unwrap_or("it took too long")),
    }

    let mut files = status.stdout.lines();
    let mut lines = vec![format!("Git branch: {}", files.next().unwrap_or_default().trim_start_matches("## "))];
    let (count, shown) = (files.clone().count(), option(|it| it.max_files).unwrap_or(limits.max_files));
    lines.push(if count == 0 {
        "No uncommitted changes.".to_owned()
    } else {
        format!("Uncommitted changes ({count}):")
    });
    lines.extend(files.take(shown).map(str::to_owned));
    lines.extend((count > shown).then(|| format!("... and {} more", count - shown)));
    lines.extend(
        (!log.is_empty()).then(|| "Latest commits:".to_owned()).into_iter().chain(log.lines().map(str::to_owned)),
    );

    let mut length = 0;
    let lines = lines.iter().map(|line| line.chars().take(limits.max_line).collect::<String>()).take_while(|line| {
        length += utf16_length(line) + 1;
        length <= MAX_CONTEXT
    });
    Ok(Reply::Context(lines.collect::<Vec<_>>().join("\n")))
}
