//! Git commands that discard work or overwrite what others rely on.

use super::site::Site;
use super::walk::Call;
use super::{Verdict, ask, deny};

const DISCARDS_CHANGES: &str = "discards uncommitted changes";
const GLOBAL_VALUED: &[&str] = &["-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env"];

pub fn judge(call: &Call, _: &Site) -> Verdict {
    let Some(call) = subcommand(call).filter(|call| !call.has_long("help")) else { return Verdict::Pass };
    let forced = call.has_short("f") || call.options().any(|option| option == "--force");
    let dry_run = call.has_short("n") || call.has_long("dry-run");
    let operands = call.operands(&[]);
    match (call.name.as_str(), operands.first().copied()) {
        ("reset", _) if call.has_long("hard") || call.has_long("merge") => ask(DISCARDS_CHANGES),
        ("clean", _) if forced && !dry_run => ask("deletes untracked files"),
        ("checkout", _) if forced || checks_out_paths(&call) => ask(DISCARDS_CHANGES),
        ("switch", _) if forced || call.has_long("discard-changes") => ask(DISCARDS_CHANGES),
        ("restore", Some(_)) if restores_work_tree(&call) => ask(DISCARDS_CHANGES),
        ("stash", Some("drop" | "clear")) => ask("discards stashed work"),
        ("branch", _) if call.has_short("D") || (forced && (call.has_short("d") || call.has_long("delete"))) => {
            ask("deletes a branch that may not be merged")
        }
        ("worktree", Some("remove")) if forced => ask("removes a work tree with its uncommitted changes"),
        ("reflog", Some("expire" | "delete")) if !dry_run => {
            ask("erases the record that lost commits are recovered from")
        }
        ("filter-branch" | "filter-repo", _) if !dry_run => ask("rewrites the whole history"),
        ("push", _) if !dry_run => judge_push(&call, forced),
        _ => Verdict::Pass,
    }
}

/// The call as if the subcommand were the program.
fn subcommand(call: &Call) -> Option<Call> {
    let mut args = call.args.iter().filter(|_| call.name == "git");
    loop {
        match args.next()? {
            option if GLOBAL_VALUED.contains(&option.as_str()) => _ = args.next(),
            option if option.starts_with('-') => {}
            name => return Some(Call { name: name.clone(), args: args.cloned().collect(), ..call.clone() }),
        }
    }
}

fn checks_out_paths(call: &Call) -> bool {
    let names_paths = call.args.iter().rev().skip(1).any(|arg| arg == "--");
    let operands = call.operands(&["-b", "--orphan"]);
    let resolves_conflict = call.has_long("ours") || call.has_long("theirs");
    !resolves_conflict
        && (names_paths || operands.len() > 1 || operands.iter().any(|it| matches!(*it, "." | "./" | "*" | ":/")))
}

fn restores_work_tree(call: &Call) -> bool {
    call.has_short("W") || call.has_long("worktree") || !(call.has_short("S") || call.has_long("staged"))
}

fn judge_push(call: &Call, forced: bool) -> Verdict {
    let operands = call.operands(&["-o", "--push-option", "--repo"]);
    let refspecs = operands.get(1..).unwrap_or_default();
    let is_main = |refspec: &&str| {
        matches!(
            refspec.rsplit([':', '+']).next().map(|it| it.trim_start_matches("refs/heads/")),
            Some("main" | "master")
        )
    };
    let overwritten: Vec<&str> =
        refspecs.iter().copied().filter(|refspec| forced || refspec.starts_with('+')).collect();
    let deletes =
        call.has_short("d") || call.has_long("delete") || refspecs.iter().any(|refspec| refspec.starts_with(':'));
    if overwritten.iter().any(is_main) {
        deny("overwrites the history of the main branch")
    } else if forced || !overwritten.is_empty() || call.has_long("mirror") {
        ask("overwrites remote history; --force-with-lease is safer")
    } else if deletes {
        ask("deletes a remote branch")
    } else {
        Verdict::Pass
    }
}
