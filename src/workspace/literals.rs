//! The strings and regular expressions in a piece of code, and the code without its comments.
//!
//! One tolerant lexer serves Python, JavaScript, Ruby and Perl. A mistake costs a probe or a hint, never a verdict.

use crate::host::source::Span;
use crate::shell::interpreter::Language;
use crate::shell::{PartKind, Script, Word};

#[derive(Clone, Debug)]
pub struct Literal {
    /// With its escapes resolved. Those that the language leaves alone, such as `\s`, stay.
    pub text: String,
    pub span: Span,
}

pub struct Lexed {
    pub literals: Vec<Literal>,
    pub bare: String,
}

pub fn lex(text: &str, language: Language, script: &Script) -> Lexed {
    if language.dialect().is_none() {
        let mut lexer = Lexer { text, language, at: 0, lexed: Lexed { literals: Vec::new(), bare: text.to_owned() } };
        while lexer.step().is_some() {}
        return lexer.lexed;
    }
    let blank = |line: &str| match line.trim_start().starts_with('#') {
        true => line.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect(),
        false => line.to_owned(),
    };
    let words = script.commands.iter().flat_map(|command| {
        let values = command.assignments.iter().map(|(_, value)| value);
        command.words.iter().skip(1).chain(values).chain(command.redirects.iter().map(|redirect| &redirect.target))
    });
    let patterns = script.patterns.iter().map(|(text, span)| Literal { text: text.clone(), span: span.clone() });
    let mut literals: Vec<Literal> =
        words.map(text_of).chain(patterns).filter(|literal| !literal.text.is_empty()).collect();
    literals.sort_by_key(|literal| literal.span.start);
    Lexed { literals, bare: text.split_inclusive('\n').map(blank).collect() }
}

/// The parts of a word that are known.
fn text_of(word: &Word) -> Literal {
    let known = word
        .parts
        .iter()
        .filter_map(|part| if let PartKind::Text(text) = &part.kind { Some(text.as_str()) } else { None });
    Literal { text: known.collect(), span: word.span.clone() }
}

struct Lexer<'a> {
    text: &'a str,
    language: Language,
    at: usize,
    lexed: Lexed,
}

impl Lexer<'_> {
    fn step(&mut self) -> Option<()> {
        let (before, rest) = self.text.split_at(self.at);
        let c = rest.chars().next()?;
        let is_javascript = self.language == Language::JavaScript;
        let through = |end: &str, skip: usize| rest[skip..].find(end).map_or(rest.len(), |at| skip + at + end.len());
        match c {
            '#' if !is_javascript || self.at == 0 => self.blank(rest.find('\n').unwrap_or(rest.len())),
            '/' if is_javascript && rest.starts_with("//") => self.blank(rest.find('\n').unwrap_or(rest.len())),
            '/' if is_javascript && rest.starts_with("/*") => self.blank(through("*/", 2)),
            '"' | '\'' if self.language == Language::Python && rest[1..].starts_with(&format!("{c}{c}")) => {
                let is_docstring = before.rsplit('\n').next().is_some_and(|line| line.trim().is_empty());
                let is_operand = before.trim_end().ends_with(['(', ',', '[', '=']);
                if is_docstring && !is_operand {
                    self.blank(through(&rest[..3], 3))
                } else {
                    self.string(&rest[..3], before)
                }
            }
            '"' | '\'' => self.string(&rest[..1], before),
            '`' if is_javascript => self.string("`", before),
            '/' if self.language != Language::Python && starts_operand(before) => self.regex(),
            _ => self.at += c.len_utf8(),
        }
        Some(())
    }

    fn blank(&mut self, length: usize) {
        let span = self.at..self.at + length;
        let blanks: String =
            self.text[span.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
        self.lexed.bare.replace_range(span, &blanks);
        self.at += length;
    }

    fn string(&mut self, quote: &str, before: &str) {
        let prefix = before.rsplit(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
        let is_raw = self.language == Language::Python && prefix.len() <= 2 && prefix.contains(['r', 'R']);
        let is_raw = is_raw || (self.language == Language::Other && quote == "'");
        let start = self.at;
        let mut text = String::new();
        let mut chars = self.text[start + quote.len()..].chars();
        while !chars.as_str().starts_with(quote) {
            match chars.next() {
                None => break,
                // An apostrophe in something that is no string must not swallow the rest of the file.
                Some('\n') if quote == "'" || quote == "\"" => break,
                Some('\\') => match (chars.next().unwrap_or('\\'), is_raw) {
                    ('n', false) => text.push('\n'),
                    ('t', false) => text.push('\t'),
                    ('b', false) => text.push('\u{8}'),
                    (escaped @ ('\\' | '"' | '\'' | '`'), false) => text.push(escaped),
                    (other, _) => text.extend(['\\', other]),
                },
                Some(c) => text.push(c),
            }
        }
        self.at = self.text.len() - chars.as_str().strip_prefix(quote).unwrap_or(chars.as_str()).len();
        self.lexed.literals.push(Literal { text, span: start..self.at });
    }

    fn regex(&mut self) {
        let line = self.text[self.at + 1..].lines().next().unwrap_or_default();
        let (mut in_class, mut escaped) = (false, false);
        let end = line.find(|c: char| {
            let ends = c == '/' && !in_class && !escaped;
            in_class = if escaped { in_class } else { c == '[' || (in_class && c != ']') };
            escaped = c == '\\' && !escaped;
            ends
        });
        let span = self.at..self.at + end.map_or(1, |end| end + 2);
        self.lexed.literals.extend(end.map(|end| Literal { text: line[..end].to_owned(), span: span.clone() }));
        self.at = span.end;
    }
}

/// Whether a slash here begins a regular expression, not a division.
fn starts_operand(before: &str) -> bool {
    let before = before.trim_end();
    before.ends_with(['(', ',', '=', ':', '[', '!', '&', '|', '?', '{', ';', '~', '>'])
        || ["return", "when", "if"].iter().any(|word| before.ends_with(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(code: &str, language: Language) -> Vec<String> {
        let script = language.dialect().map(|dialect| Script::parse(code, dialect)).unwrap_or_default();
        let lexed = lex(code, language, &script);
        assert_eq!(lexed.bare.len(), code.len());
        assert!(!lexed.bare.contains("comment"), "{}", lexed.bare);
        lexed.literals.into_iter().map(|literal| literal.text).collect()
    }

    #[test]
    fn literals_are_found_and_comments_are_not() {
        assert_eq!(
            texts("\"\"\"a comment\"\"\"\nx = r'\\bA#' + \"\\b\\s\" # 注 comment 'no'", Language::Python),
            [r"\bA#", "\u{8}\\s"]
        );
        assert_eq!(
            texts("a = 4 / 2; /* comment */ if (/[/]x\\//.test(`t`)) f('//') // comment", Language::JavaScript),
            [r"[/]x\/", "t", "//"]
        );
        assert_eq!(
            texts("# comment\ncase $1 in *'a b'*|c) ;; esac\n[[ $x =~ ^d\\.e ]] && grep \"f$y\"", Language::Bash),
            ["*a b*", "c", r"^d\.e", "f"]
        );
    }
}
