//! The small schema language in which the client's expectations of settings and hook output are written down.

use std::fmt;

use serde_json::Value;

use super::{Pointer, PointerBuf};

#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Any,
    Bool,
    Text,
    Url,
    Number,
    Positive,
    /// A whole number from 1.
    Count,
    /// From 0 to 1.
    Fraction,
    OneOf(&'static [&'static str]),
    List(&'static Shape),
    Map(&'static Shape),
    /// Members that are not listed are ignored.
    Object(&'static [Field]),
    Either(&'static Shape, &'static Shape),
}

pub const TEXTS: Shape = Shape::List(&Shape::Text);
pub const ANY_OBJECT: Shape = Shape::Object(&[]);

#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub name: &'static str,
    pub shape: Shape,
    pub required: bool,
}

pub const fn required(name: &'static str, shape: Shape) -> Field {
    Field { name, shape, required: true }
}

pub const fn optional(name: &'static str, shape: Shape) -> Field {
    Field { name, shape, required: false }
}

/// The first place where a value departs from its shape.
#[derive(Clone, Debug)]
pub struct Mismatch {
    pub at: PointerBuf,
    pub expected: Shape,
    /// `None` when a required member is absent.
    pub found: Option<Value>,
}

impl Shape {
    /// `at` is where `value` is, for the report.
    pub fn check(&self, value: &Value, at: &Pointer) -> Result<(), Box<Mismatch>> {
        let fits = match (self, value) {
            (Shape::Any, _) | (Shape::Bool, Value::Bool(_)) | (Shape::Text, Value::String(_)) => true,
            (Shape::Url, Value::String(text)) => url::Url::parse(text).is_ok(),
            (Shape::Number, Value::Number(_)) => true,
            (Shape::Positive, _) => value.as_f64().is_some_and(|number| number > 0.0),
            (Shape::Count, _) => value.as_f64().is_some_and(|number| number >= 1.0 && number.fract() == 0.0),
            (Shape::Fraction, _) => value.as_f64().is_some_and(|number| (0.0..=1.0).contains(&number)),
            (Shape::OneOf(choices), Value::String(text)) => choices.contains(&text.as_str()),
            (Shape::List(shape), Value::Array(items)) => {
                return items
                    .iter()
                    .enumerate()
                    .try_for_each(|(i, item)| shape.check(item, &at.with_trailing_token(i)));
            }
            (Shape::Map(shape), Value::Object(members)) => {
                return members.iter().try_for_each(|(key, item)| shape.check(item, &at.with_trailing_token(key)));
            }
            (Shape::Object(fields), Value::Object(_)) => {
                return fields.iter().try_for_each(|field| field.check(value, at));
            }
            (Shape::Either(first, second), _) if value.is_object() => {
                return first.check(value, at).or_else(|_| second.check(value, at));
            }
            (Shape::Either(first, second), _) => first.check(value, at).is_ok() || second.check(value, at).is_ok(),
            _ => false,
        };
        if fits {
            Ok(())
        } else {
            Err(Box::new(Mismatch { at: at.to_buf(), expected: *self, found: Some(value.clone()) }))
        }
    }
}

impl Field {
    fn check(&self, object: &Value, at: &Pointer) -> Result<(), Box<Mismatch>> {
        match object.get(self.name) {
            Some(value) => self.shape.check(value, &at.with_trailing_token(self.name)),
            None if self.required => {
                Err(Box::new(Mismatch { at: at.with_trailing_token(self.name), expected: self.shape, found: None }))
            }
            None => Ok(()),
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Shape::Any => "anything",
            Shape::Bool => "true or false",
            Shape::Text => "a string",
            Shape::Url => "a full URL",
            Shape::Number => "a number",
            Shape::Positive => "a number above 0",
            Shape::Count => "a whole number above 0",
            Shape::Fraction => "a number from 0 to 1",
            Shape::List(_) => "a list",
            Shape::Map(_) | Shape::Object(_) => "an object",
            Shape::OneOf([only]) => return write!(f, "\"{only}\""),
            Shape::OneOf(choices) => return write!(f, "one of \"{}\"", choices.join("\", \"")),
            Shape::Either(first, second) => return write!(f, "{first}, or {second}"),
        })
    }
}

impl Mismatch {
    /// The member's name, or `None` for an entry of a list.
    pub fn key(&self) -> Option<String> {
        self.at.last().filter(|token| token.to_index().is_err()).map(|token| token.decoded().into_owned())
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        /// Longer strings are not quoted back: they are unreadable in a sentence, and may be secrets.
        const MAX_QUOTED: usize = 24;
        let subject = self.key().map_or("this entry".to_owned(), |key| format!("`{key}`"));
        let found = match &self.found {
            None => return write!(f, "{subject} is missing (it must be {})", self.expected),
            Some(Value::Array(_)) => "a list".to_owned(),
            Some(Value::Object(_)) => "an object".to_owned(),
            Some(Value::String(text)) if text.len() > MAX_QUOTED => "this string".to_owned(),
            Some(value) => value.to_string(),
        };
        write!(f, "{subject} must be {}, not {found}", self.expected)
    }
}
