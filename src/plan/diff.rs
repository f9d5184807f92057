//! A plan as a unified diff.

use similar::TextDiff;

use super::{Change, Content};
use crate::secrets;

impl Change {
    /// `name` is how the file is called in the header. Secrets in the context lines are masked.
    pub fn diff(&self, name: &str) -> String {
        let side = |content: &Option<Content>, prefix: &str| match content {
            Some(content) => (content.text(), format!("{prefix}/{name}")),
            None => (String::new(), "/dev/null".to_owned()),
        };
        let ((old, old_name), (new, new_name)) = (side(&self.before, "a"), side(&self.after, "b"));
        if let (true, Some(before), Some(after)) = (old == new, &self.before, &self.after) {
            let what = match (before.executable, after.executable) {
                (false, true) => "made executable",
                (true, false) => "no longer executable",
                _ => "the same text in another encoding",
            };
            return format!("--- {old_name}\n+++ {new_name}\n({what})\n");
        }
        secrets::mask(
            &TextDiff::from_lines(&old, &new).unified_diff().context_radius(2).header(&old_name, &new_name).to_string(),
        )
    }
}
