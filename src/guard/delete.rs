//! Recursive deletion: `rm`, `Remove-Item`, `rd`, `del` and `find -delete`.

use super::site::{Site, Zone};
use super::walk::Call;
use super::{Verdict, ask, deny};
use crate::shell::Dialect;

pub fn judge(call: &Call, site: &Site) -> Verdict {
    let verdict = |target: &&str| match site.zone(&call.resolve(without_everything_glob(target))) {
        Zone::Root => deny("deletes the whole disk"),
        Zone::System => deny("deletes a system folder"),
        Zone::Home => deny("deletes a home folder"),
        Zone::Project => deny("deletes the whole project"),
        Zone::GitHistory => ask("deletes the repository's history"),
        Zone::Outside => ask("deletes a folder outside the project"),
        Zone::Unknown => ask("deletes a folder that is only known when it runs"),
        Zone::InProject | Zone::Temporary => Verdict::Pass,
    };
    targets(call).iter().filter(|target| !target.is_empty()).map(verdict).max().unwrap_or_default()
}

fn targets(call: &Call) -> Vec<&str> {
    let is_cmd_switch = |arg: &&str| arg.len() == 2 && arg.starts_with('/') && arg.ends_with(char::is_alphabetic);
    let is_windows = call.dialect == Dialect::PowerShell;
    match call.name.as_str() {
        "rm" if !is_windows && (call.has_short("rR") || call.has_long("recursive")) => call.operands(&[]),
        "rimraf" => call.operands(&[]),
        "remove-item" | "ri" | "rm" | "rmdir" | "rd" | "del" | "erase" if is_windows && !call.has_switch("whatif") => {
            let mut operands = call.operands(&["-ErrorAction", "-ea", "-Exclude", "-Include", "-Filter"]);
            let has_cmd_recursion = operands.iter().any(|arg| arg.eq_ignore_ascii_case("/s"));
            let has_unix_recursion = call.options().any(|option| matches!(option, "-rf" | "-fr" | "-Rf"));
            operands.retain(|arg| !is_cmd_switch(arg));
            if call.has_switch("recurse") || has_cmd_recursion || has_unix_recursion { operands } else { Vec::new() }
        }
        "find" if deletes_all_it_finds(call) => {
            let starts: Vec<&str> =
                call.args.iter().map(String::as_str).take_while(|arg| !arg.starts_with('-')).collect();
            if starts.is_empty() { vec!["."] } else { starts }
        }
        _ => Vec::new(),
    }
}

fn deletes_all_it_finds(call: &Call) -> bool {
    const BROAD: &[&str] = &[
        "-delete",
        "-exec",
        "-execdir",
        "-type",
        "-depth",
        "-mindepth",
        "-maxdepth",
        "-xdev",
        "-rf",
        "-fr",
        "-r",
        "-f",
    ];
    let runs_rm = call.args.windows(2).any(|pair| pair[0].starts_with("-exec") && pair[1] == "rm");
    (runs_rm || call.options().any(|option| option == "-delete"))
        && call.options().all(|option| BROAD.contains(&option))
}

/// Deleting everything in a folder is as bad as deleting the folder.
fn without_everything_glob(target: &str) -> &str {
    let name_start = target.rfind(['/', '\\']).map_or(0, |slash| slash + 1);
    match &target[name_start..] {
        "*" | "**" | ".*" | "*.*" | ".[!.]*" if name_start == 0 => ".",
        "*" | "**" | ".*" | "*.*" | ".[!.]*" => &target[..name_start],
        _ => target,
    }
}
