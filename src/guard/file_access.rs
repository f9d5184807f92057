//! The files that a call writes or shows, for the commands that are commonly used to do so.

use super::walk::Call;

const POWERSHELL_VALUED: &[&str] = &["-Value", "-Encoding", "-ItemType", "-InputObject", "-ErrorAction"];

/// Files that are created, changed, moved away or deleted.
pub fn written(call: &Call) -> Vec<String> {
    let all = |valued: &[&str]| call.operands(valued).into_iter().map(str::to_owned).collect::<Vec<_>>();
    let mut files = match call.name.as_str() {
        "tee" | "touch" | "rm" | "unlink" | "del" | "erase" | "remove-item" | "ri" | "sponge" => all(POWERSHELL_VALUED),
        "truncate" | "shred" => all(&["-s", "-n"]),
        "dd" => call.args.iter().filter_map(|arg| Some(arg.strip_prefix("of=")?.to_owned())).collect(),
        "sed" | "perl" if call.has_short("i") || call.has_long("in-place") => {
            let has_script_option = call.has_short("ef");
            all(&["-e", "-f", "-pe", "-ne"]).into_iter().skip(usize::from(!has_script_option)).collect()
        }
        "cp" | "install" | "ln" | "copy" | "copy-item" | "cpi" => destinations(call),
        "mv" | "move" | "move-item" | "mi" | "ren" | "rename-item" => [all(&[]), destinations(call)].concat(),
        "set-content" | "add-content" | "ac" | "clear-content" | "out-file" | "new-item" | "ni" | "tee-object" => {
            all(POWERSHELL_VALUED).into_iter().take(1).collect()
        }
        _ => Vec::new(),
    };
    files.extend(call.writes.iter().cloned());
    files
}

/// The last operand, and what each source would be called if that is a folder.
fn destinations(call: &Call) -> Vec<String> {
    let operands = call.operands(&["-m", "-o", "-g"]);
    let Some((&last, sources)) = operands.split_last().filter(|(_, sources)| !sources.is_empty()) else {
        return Vec::new();
    };
    let is_folder = sources.len() > 1 || last.ends_with(['/', '\\']) || matches!(last, "." | "..");
    let inside = |source: &&str| format!("{last}/{}", source.rsplit(['/', '\\']).next().unwrap_or_default());
    if is_folder { sources.iter().map(inside).collect() } else { vec![last.to_owned()] }
}

/// Files whose content would end up in the conversation.
pub fn shown(call: &Call) -> Vec<String> {
    let operands = match call.name.as_str() {
        "cat" | "tac" | "less" | "more" | "head" | "tail" | "bat" | "nl" | "strings" | "xxd" | "od" | "base64"
        | "type" | "get-content" | "gc" => call.operands(&[]),
        "grep" | "rg" if call.has_short("qlc") => Vec::new(),
        "grep" | "rg" | "sed" | "awk" => {
            call.operands(&["-A", "-B", "-C", "-g", "--exclude", "--include"]).into_iter().skip(1).collect()
        }
        _ => return Vec::new(),
    };
    operands.into_iter().map(str::to_owned).chain(call.reads.iter().cloned()).collect()
}
