//! Takes the difference between two versions of a settings file out of a third, later one.

use anyhow::Result;
use serde_json::Value;

use crate::json::edit::{Edit, Editor};
use crate::json::{Object, Pointer};

pub fn revert(current: &mut Editor, before: &Editor, after: &Value) -> Result<()> {
    Reverter { current, before }.value(Pointer::root(), Some(Pointer::root()), Some(after))
}

struct Reverter<'a> {
    current: &'a mut Editor,
    before: &'a Editor,
}

impl Reverter<'_> {
    /// `at` is the value's place now, and `was_at` its place before the change, if it had one.
    fn value(&mut self, at: &Pointer, was_at: Option<&Pointer>, new: Option<&Value>) -> Result<()> {
        let before = self.before;
        let old = was_at.and_then(|was_at| before.get(was_at));
        let now = self.current.get(at).cloned();
        if old == new {
            return Ok(());
        }
        if now.as_ref() != new {
            // Someone has changed it since, so only the parts that are still ours are taken out.
            match (new, &now) {
                (Some(Value::Object(new)), Some(Value::Object(_))) => self.members(at, was_at, new)?,
                (Some(Value::Array(new)), Some(Value::Array(_))) => self.elements(at, was_at, new)?,
                (None, Some(Value::Object(_))) if old.is_some_and(Value::is_object) => {
                    self.members(at, was_at, &Object::new())?
                }
                (None, Some(Value::Array(_))) if old.is_some_and(Value::is_array) => self.elements(at, was_at, &[])?,
                _ => return Ok(()),
            }
            let is_emptied = self.current.get(at).is_some_and(is_empty_container) && old.is_none_or(is_empty_container);
            if !is_emptied || at.is_root() {
                return Ok(());
            }
        }
        match (old, was_at.and_then(|was_at| before.written(was_at))) {
            (Some(old), Some(written)) => {
                if now.is_none() {
                    self.current.apply(&Edit::Add(at.to_buf(), old.clone()))?;
                }
                self.current.apply(&Edit::Restore(at.to_buf(), written.to_owned()))
            }
            _ => self.current.apply(&Edit::Remove(at.to_buf())),
        }
    }

    fn members(&mut self, at: &Pointer, was_at: Option<&Pointer>, new: &Object) -> Result<()> {
        let before = self.before;
        let old = was_at.and_then(|was_at| before.get(was_at)?.as_object()).into_iter().flat_map(Object::keys);
        for key in new.keys().chain(old.filter(|key| !new.contains_key(*key))) {
            let was_at = was_at.map(|was_at| was_at.with_trailing_token(key));
            self.value(&at.with_trailing_token(key), was_at.as_deref(), new.get(key))?;
        }
        Ok(())
    }

    fn elements(&mut self, at: &Pointer, was_at: Option<&Pointer>, new: &[Value]) -> Result<()> {
        let before = self.before;
        let old = was_at.and_then(|was_at| before.get(was_at)?.as_array()).map_or(&[][..], Vec::as_slice);
        let mut replaced = Vec::new();
        for (index, item) in new.iter().enumerate().filter(|(_, item)| !old.contains(item)) {
            let is_gone = |position: &usize| !new.contains(&old[*position]);
            let in_place = Some(index).filter(|_| old.len() == new.len());
            let earlier =
                (0..old.len()).filter(is_gone).find(|&it| is_same_entry(&old[it], item)).or(in_place.filter(is_gone));
            replaced.extend(earlier);
            let Some(position) = self.position_of(at, item) else { continue };
            let item_at = at.with_trailing_token(position);
            match earlier.zip(was_at) {
                Some((earlier, was_at)) => {
                    self.value(&item_at, Some(&was_at.with_trailing_token(earlier)), Some(item))?
                }
                None => self.added_entry(&item_at, item)?,
            }
        }
        for (index, item) in
            old.iter().enumerate().filter(|(index, item)| !new.contains(item) && !replaced.contains(index))
        {
            if self.position_of(at, item).is_none() {
                let length = self.current.get(at).and_then(Value::as_array).map_or(0, Vec::len);
                self.current.apply(&Edit::Add(at.with_trailing_token(index.min(length)), item.clone()))?;
            }
        }
        Ok(())
    }

    /// A group that was added stays, with its matcher, if someone has put a handler of their own in it.
    fn added_entry(&mut self, at: &Pointer, item: &Value) -> Result<()> {
        let handlers_at = at.with_trailing_token("hooks");
        if let Some(handlers) = item["hooks"].as_array() {
            self.elements(&handlers_at, None, handlers)?;
        }
        match self.current.get(&handlers_at).is_none_or(is_empty_container) {
            true => self.current.apply(&Edit::Remove(at.to_buf())),
            false => Ok(()),
        }
    }

    fn position_of(&self, at: &Pointer, item: &Value) -> Option<usize> {
        let now = self.current.get(at)?.as_array()?;
        now.iter().rposition(|it| it == item).or_else(|| now.iter().rposition(|it| is_same_entry(it, item)))
    }
}

fn is_empty_container(value: &Value) -> bool {
    value.as_array().is_some_and(Vec::is_empty) || value.as_object().is_some_and(Object::is_empty)
}

/// A handler is known by what it runs, whatever its timeout, and a group by its handlers.
fn is_same_entry(one: &Value, other: &Value) -> bool {
    match (one["hooks"].as_array(), other["hooks"].as_array()) {
        (Some(ours), Some(theirs)) => ours.iter().any(|one| theirs.iter().any(|other| is_same_entry(one, other))),
        _ => {
            one["type"].is_string()
                && ["command", "args", "url", "prompt", "tool"].iter().all(|key| one[key] == other[key])
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn reverted(before: Value, after: Value, current: Value) -> Value {
        let mut editor = Editor::new(&current.to_string()).unwrap();
        revert(&mut editor, &Editor::new(&before.to_string()).unwrap(), &after).unwrap();
        editor.value().clone()
    }

    fn settings(handlers: Value) -> Value {
        json!({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": handlers}]}})
    }

    #[test]
    fn an_added_handler_goes_even_when_it_was_tuned() {
        let after = settings(json!([{"type": "command", "command": "ours"}]));
        let current = settings(json!([{"type": "command", "command": "ours", "timeout": 5}]));
        assert_eq!(reverted(json!({}), after, current), json!({}));
    }

    #[test]
    fn a_handler_put_into_an_added_group_keeps_its_matcher() {
        let (ours, theirs) =
            (json!({"type": "command", "command": "ours"}), json!({"type": "command", "command": "theirs"}));
        assert_eq!(
            reverted(json!({}), settings(json!([ours])), settings(json!([ours, theirs]))),
            settings(json!([theirs]))
        );
    }

    #[test]
    fn a_removed_hook_comes_back_beside_newer_ones() {
        let before = settings(json!([{"type": "command", "command": "ours"}]));
        let result = reverted(before.clone(), json!({}), json!({"model": "opus", "hooks": {"Stop": []}}));
        assert_eq!(
            result,
            json!({"model": "opus", "hooks": {"Stop": [], "PreToolUse": before["hooks"]["PreToolUse"]}})
        );
    }

    #[test]
    fn a_value_changed_again_is_left() {
        let result = reverted(json!({"a": 1, "b": 1}), json!({"a": 2, "b": 2}), json!({"a": 3, "b": 2}));
        assert_eq!(result, json!({"a": 3, "b": 1}));
    }
}
