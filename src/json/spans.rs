//! Where each value of a JSON text is written.

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;

use super::Pointer;
use crate::host::source::Span;

#[derive(Debug)]
pub struct Spans {
    /// The name and its place, for a member of an object.
    pub key: Option<(String, Span)>,
    pub value: Span,
    /// Elements or members as written, repeated keys included.
    pub children: Vec<Spans>,
}

impl Spans {
    /// Accepts comments and trailing commas too, so that a broken file can still be pointed into.
    pub fn parse(text: &str) -> Option<Spans> {
        let text = super::without_lone_surrogates(text);
        let parsed = jsonc_parser::parse_to_ast(&text, &Default::default(), &Default::default()).ok()?;
        Some(Spans::of(None, &parsed.value?))
    }

    fn of(key: Option<(String, Span)>, value: &ast::Value) -> Spans {
        let member = |member: &ast::ObjectProp| {
            Spans::of(Some((member.name.as_str().to_owned(), member.name.start()..member.name.end())), &member.value)
        };
        let children = match value {
            ast::Value::Object(object) => object.properties.iter().map(member).collect(),
            ast::Value::Array(array) => array.elements.iter().map(|element| Spans::of(None, element)).collect(),
            _ => Vec::new(),
        };
        Spans { key, value: value.start()..value.end(), children }
    }

    /// From the key, if there is one, to the end of the value.
    pub fn whole(&self) -> Span {
        self.key.as_ref().map_or(self.value.start, |(_, span)| span.start)..self.value.end
    }

    /// The position among `children` of a key or an index. Of a repeated key, the client reads the last.
    pub fn position(&self, token: &str) -> Option<usize> {
        match self.children.first()?.key {
            Some(_) => self.children.iter().rposition(|child| child.key.as_ref().is_some_and(|(key, _)| key == token)),
            None => token.parse().ok().filter(|&index| index < self.children.len()),
        }
    }

    fn child(&self, token: &str) -> Option<&Spans> {
        self.position(token).map(|position| &self.children[position])
    }

    pub fn get(&self, at: &Pointer) -> Option<&Spans> {
        at.tokens().try_fold(self, |node, token| node.child(&token.decoded()))
    }

    pub fn nearest(&self, at: &Pointer) -> &Spans {
        let step = |(token, rest): (json_patch::jsonptr::Token, _)| Some(self.child(&token.decoded())?.nearest(rest));
        at.split_front().and_then(step).unwrap_or(self)
    }
}
