//! The `hooks` object of a settings file, a plugin or frontmatter: events, their groups, and the groups' handlers.

use serde_json::Value;

use super::event::Event;
use super::handler::Handler;
use super::matcher::Matcher;
use crate::json::shape::{Mismatch, Shape, optional, required};
use crate::json::{Object, Pointer, PointerBuf};

/// A handler with the event and matcher that it stands under.
#[derive(Clone, Debug)]
pub struct Registration {
    pub event: &'static Event,
    pub matcher: Matcher,
    pub handler: Handler,
    /// The handler's place in its file.
    pub at: PointerBuf,
}

impl Registration {
    pub fn group_at(&self) -> &Pointer {
        self.at.parent().and_then(Pointer::parent).unwrap_or(&self.at)
    }

    pub fn event_at(&self) -> &Pointer {
        self.group_at().parent().unwrap_or(&self.at)
    }
}

/// Something in a file that the client does not load.
#[derive(Clone, Debug)]
pub struct Defect {
    pub kind: DefectKind,
    pub at: PointerBuf,
    pub loss: Loss,
}

#[derive(Clone, Debug)]
pub enum DefectKind {
    /// A value of the wrong shape under `hooks`.
    Entry(Box<Mismatch>),
    /// An unrelated setting of the wrong type.
    Setting(Box<Mismatch>),
    /// An event, or a group of handlers, outside its place.
    Misplaced,
    UnknownEvent,
}

/// How much a defect takes with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Loss {
    Handler,
    Group,
    Event,
    Hooks,
    File,
}

#[derive(Debug, Default)]
pub struct Loaded {
    /// Every well-formed handler, even in a rejected file, so that one fault does not hide the others.
    pub registrations: Vec<Registration>,
    pub defects: Vec<Defect>,
}

const GROUP: Shape = Shape::Object(&[optional("matcher", Shape::Text), required("hooks", Shape::List(&Shape::Any))]);

impl Loaded {
    pub fn is_rejected(&self) -> bool {
        self.defects.iter().any(|defect| defect.loss == Loss::File)
    }

    /// Reads the value of a `hooks` key.
    pub fn read_hooks(&mut self, hooks: &Value, at: &Pointer) {
        match hooks {
            Value::Object(events) => self.read_events(events, at),
            Value::Null => {}
            Value::Array(entries) if entries.is_empty() => {}
            other => {
                let holds_entries = other.as_array().is_some_and(|entries| entries.iter().any(Value::is_object));
                let loss = if holds_entries { Loss::File } else { Loss::Hooks };
                self.check(other, &Shape::Map(&Shape::Any), at, loss);
            }
        }
    }

    fn read_events(&mut self, events: &Object, at: &Pointer) {
        if events.contains_key("matcher") && is_group(events) {
            return self.defects.push(Defect {
                kind: DefectKind::Misplaced,
                at: at.with_trailing_token("hooks"),
                loss: Loss::File,
            });
        }
        for (name, groups) in events {
            let at = at.with_trailing_token(name);
            let event = Event::named(name);
            let is_misplaced = self.find_misplaced(groups, &at, event.is_none() && !groups.is_array());
            match event {
                Some(event) if !groups.is_null() => self.read_groups(event, groups, &at),
                None if !is_misplaced => {
                    self.defects.push(Defect { kind: DefectKind::UnknownEvent, at, loss: Loss::Event })
                }
                _ => {}
            }
        }
    }

    fn read_groups(&mut self, event: &'static Event, groups: &Value, at: &Pointer) {
        let loss = |ordinary: Loss| if event.is_guard { Loss::File } else { ordinary };
        self.check(groups, &Shape::List(&Shape::Any), at, loss(Loss::Event));
        for (index, group) in groups.as_array().into_iter().flatten().enumerate() {
            let at = at.with_trailing_token(index);
            if !self.check(group, &GROUP, &at, loss(Loss::Group)) {
                continue;
            }
            let matcher = Matcher::new(group["matcher"].as_str().unwrap_or_default(), event);
            for (index, handler) in group["hooks"].as_array().into_iter().flatten().enumerate() {
                let at = at.with_trailing_token("hooks").with_trailing_token(index);
                match Handler::read(handler, &at) {
                    Ok(handler) => {
                        self.registrations.push(Registration { event, matcher: matcher.clone(), handler, at })
                    }
                    Err(mismatch) => {
                        self.defects.push(Defect { kind: DefectKind::Entry(mismatch), at, loss: loss(Loss::Handler) })
                    }
                }
            }
        }
    }

    fn check(&mut self, value: &Value, shape: &Shape, at: &Pointer, loss: Loss) -> bool {
        let mismatch = shape.check(value, at).err();
        let fits = mismatch.is_none();
        self.defects.extend(mismatch.map(|mismatch| Defect {
            kind: DefectKind::Entry(mismatch),
            at: at.to_buf(),
            loss,
        }));
        fits
    }

    /// The client would rather reject a file than run it without a guard that seems to have slipped out of place.
    /// `groups_count` says whether a group that stands under no event at all is taken for such a guard.
    pub(super) fn find_misplaced(&mut self, value: &Value, at: &Pointer, groups_count: bool) -> bool {
        const SEARCHED_LEVELS: usize = 4;
        let found = misplaced(value, at, groups_count, SEARCHED_LEVELS);
        let is_found = found.is_some();
        self.defects.extend(found.map(|at| Defect { kind: DefectKind::Misplaced, at, loss: Loss::File }));
        is_found
    }
}

pub(super) fn is_guard_entry(key: &str, value: &Value) -> bool {
    Event::named(key).is_some_and(|event| event.is_guard)
        && !value.is_null()
        && value.as_array().is_none_or(|it| !it.is_empty())
}

fn is_group(object: &Object) -> bool {
    object
        .get("hooks")
        .is_some_and(|hooks| hooks.as_array().is_some_and(|it| !it.is_empty()) || hooks["type"].is_string())
}

fn misplaced(value: &Value, at: &Pointer, groups_count: bool, levels: usize) -> Option<PointerBuf> {
    let levels = levels.checked_sub(1)?;
    let is_container = |value: &Value| value.is_object() || value.is_array();
    match value {
        Value::Array(items) => (items.iter().enumerate().filter(|(_, item)| is_container(item)))
            .find_map(|(index, item)| misplaced(item, &at.with_trailing_token(index), groups_count, levels)),
        Value::Object(members) => {
            if let Some((key, _)) = members.iter().find(|(key, value)| is_guard_entry(key, value)) {
                return Some(at.with_trailing_token(key));
            }
            if groups_count && is_group(members) {
                return Some(at.to_buf());
            }
            members.iter().filter(|(_, value)| is_container(value)).find_map(|(key, value)| {
                misplaced(value, &at.with_trailing_token(key), groups_count && Event::named(key).is_none(), levels)
            })
        }
        _ => None,
    }
}
