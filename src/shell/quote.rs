//! Text as a literal in each shell.

use super::powershell::is_single_quote;

pub fn posix(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

pub fn powershell(text: &str) -> String {
    let doubled: String =
        text.chars().flat_map(|c| std::iter::repeat_n(c, 1 + usize::from(is_single_quote(c)))).collect();
    format!("'{doubled}'")
}

/// For display: quoted only where a reader could mistake the word's extent.
pub fn if_needed(text: &str) -> String {
    if !text.is_empty() && !text.contains(|c: char| c.is_whitespace() || c == '\'' || c == '"') {
        text.to_owned()
    } else {
        posix(text)
    }
}
