//! Programs that only start another one, such as `sudo` and `timeout`.

struct Wrapper {
    name: &'static str,
    /// Options whose value is the next word.
    valued: &'static [&'static str],
    /// Operands before the command.
    operands: usize,
}

const fn wrapper(name: &'static str, valued: &'static [&'static str]) -> Wrapper {
    Wrapper { name, valued, operands: 0 }
}

const WRAPPERS: &[Wrapper] = &[
    wrapper("command", &[]),
    wrapper("builtin", &[]),
    wrapper("exec", &["-a"]),
    wrapper("nohup", &[]),
    wrapper("setsid", &[]),
    wrapper("watch", &["-n", "--interval"]),
    wrapper("time", &["-f", "-o"]),
    wrapper("env", &["-u", "-C", "--unset", "--chdir"]),
    wrapper("nice", &["-n", "--adjustment"]),
    wrapper("ionice", &["-c", "-n"]),
    wrapper("stdbuf", &["-i", "-o", "-e"]),
    wrapper("doas", &["-u", "-C"]),
    wrapper("sudo", &["-u", "-g", "-h", "-p", "-C", "-D", "-R", "-T", "-U", "--user", "--group", "--chdir"]),
    wrapper("xargs", &["-a", "-d", "-E", "-I", "-L", "-n", "-P", "-s", "--max-args", "--max-procs", "--delimiter"]),
    Wrapper { name: "timeout", valued: &["-k", "-s", "--kill-after", "--signal"], operands: 1 },
];

/// Where the wrapped command starts, if the first word is a wrapper that has one.
pub fn wrapped_start(words: &[impl AsRef<str>]) -> Option<usize> {
    let name = super::program_name(words.first()?.as_ref());
    let wrapper = WRAPPERS.iter().find(|wrapper| wrapper.name == name)?;
    let mut at = 1;
    loop {
        match words.get(at)?.as_ref() {
            // These look a command up without running it.
            "-v" | "-V" if name == "command" => return None,
            option if wrapper.valued.contains(&option) => at += 2,
            option if option.starts_with('-') => at += 1,
            setting if matches!(name, "env" | "sudo") && setting.contains('=') => at += 1,
            _ => return Some(at + wrapper.operands).filter(|&start| start < words.len()),
        }
    }
}

/// Where the real command starts, behind any number of wrappers.
pub fn innermost_start(words: &[impl AsRef<str>]) -> usize {
    let mut start = 0;
    while let Some(skipped) = wrapped_start(&words[start..]) {
        start += skipped;
    }
    start
}
