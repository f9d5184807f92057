//! Short texts that a regular expression matches, one for each of its alternatives.
//!
//! It reads the syntax that grep, Python and JavaScript share. Anything else gives a sample that merely fails to match.

use std::iter::Peekable;
use std::str::Chars;

const MAX_SAMPLES: usize = 12;
const MAX_DEPTH: usize = 16;
const MAX_REPEATS: usize = 64;

pub fn samples(pattern: &str) -> Vec<String> {
    // In a basic regular expression, it is the escaped bar and brackets that are special.
    let is_basic = pattern.contains(r"\|") && !pattern.replace(r"\|", "").contains(['|', '+', '?']);
    let pattern =
        if is_basic { pattern.replace(r"\|", "|").replace(r"\(", "(").replace(r"\)", ")") } else { pattern.to_owned() };
    let mut samples = alternatives(&mut pattern.chars().peekable(), 0);
    samples.retain(|sample| !sample.trim().is_empty());
    samples.dedup();
    samples
}

type Input<'a> = Peekable<Chars<'a>>;

fn alternatives(input: &mut Input, depth: usize) -> Vec<String> {
    let mut all = Vec::new();
    let mut current = vec![String::new()];
    while let Some(c) = input.next().filter(|&c| c != ')' || depth == 0) {
        if c == '|' {
            all.append(&mut current);
            current.push(String::new());
            continue;
        }
        let choices = atom(c, input, depth);
        let (choices, count) = match repeats(input) {
            // `.*` between two words stands where a space would be.
            0 if c == '.' && input.peek().is_some() && !current[0].is_empty() => {
                (vec![" ".to_owned()], usize::from(!current[0].ends_with([' ', '/', '_'])))
            }
            count => (choices, count),
        };
        // Every choice appears once, rather than every combination of them.
        let length = current.len().max(if count == 0 { 1 } else { choices.len() }).min(MAX_SAMPLES);
        current = (0..length)
            .map(|index| format!("{}{}", current[index % current.len()], choices[index % choices.len()].repeat(count)))
            .collect();
        current.iter_mut().for_each(|sample| sample.truncate(sample.floor_char_boundary(400)));
    }
    all.append(&mut current);
    all.truncate(MAX_SAMPLES);
    all
}

fn atom(c: char, input: &mut Input, depth: usize) -> Vec<String> {
    let text = match c {
        '(' if depth < MAX_DEPTH => return group(input, depth),
        '[' => class(input).to_string(),
        '^' | '$' => String::new(),
        '.' => ".".to_owned(),
        '\\' => match input.next() {
            Some('s') => " ".to_owned(),
            Some('d') => "1".to_owned(),
            Some('w' | 'S' | 'D') => "x".to_owned(),
            Some('W') => "-".to_owned(),
            Some('n') => "\n".to_owned(),
            Some('b' | 'B' | 'A' | 'Z' | 'z' | '<' | '>') | None => String::new(),
            Some(other) => other.to_string(),
        },
        other => other.to_string(),
    };
    vec![text]
}

fn group(input: &mut Input, depth: usize) -> Vec<String> {
    let mut is_assertion = false;
    if input.next_if_eq(&'?').is_some() {
        // Flags, a name, or the mark of a look-around.
        while let Some(c) = input.next_if(|&c| c != ')') {
            is_assertion = matches!(c, '=' | '!');
            if is_assertion || matches!(c, ':' | '>') {
                break;
            }
        }
    }
    let mut choices = alternatives(input, depth + 1);
    // `(^|\s)` and the like only mark a boundary.
    if is_assertion
        || (choices.iter().any(String::is_empty)
            && choices.iter().all(|choice| !choice.contains(char::is_alphanumeric)))
    {
        choices = vec![String::new()];
    }
    choices
}

fn class(input: &mut Input) -> char {
    let is_negated = input.next_if_eq(&'^').is_some();
    let mut members = String::new();
    while let Some(c) = input.next() {
        let closes_named_class = members.matches("[:").count() > members.matches(":]").count();
        if c == ']' && !members.is_empty() && !closes_named_class {
            break;
        }
        members.push(c);
        members.extend(input.next_if(|_| c == '\\'));
    }
    match members.as_str() {
        _ if is_negated => {
            if members.contains("alnum") || members.contains("a-z") || members.contains(r"\w") {
                ' '
            } else {
                'x'
            }
        }
        named if named.starts_with("[:space:]") || named.starts_with("[:blank:]") || named.starts_with(r"\s") => ' ',
        named if named.starts_with("[:digit:]") || named.starts_with(r"\d") => '1',
        named if named.starts_with("[:upper:]") => 'X',
        named if named.starts_with("[:") || named.starts_with(r"\w") => 'x',
        listed => listed.chars().find(|&c| c != '\\').unwrap_or('x'),
    }
}

/// The fewest times that the quantifier here, if there is one, lets its atom appear.
fn repeats(input: &mut Input) -> usize {
    let is_count = || input.clone().nth(1).is_some_and(|c| c.is_ascii_digit());
    let count = match input.clone().next() {
        Some('*' | '?') => input.next().map_or(0, |_| 0),
        Some('+') => input.next().map_or(1, |_| 1),
        Some('{') if is_count() => {
            let bounds: String = input.by_ref().skip(1).take_while(|&c| c != '}').collect();
            bounds.split(',').next().and_then(|least| least.parse().ok()).unwrap_or(1).min(MAX_REPEATS)
        }
        _ => return 1,
    };
    input.next_if_eq(&'?');
    count
}

#[cfg(test)]
mod tests {
    use super::samples;

    #[test]
    fn each_alternative_gets_a_sample() {
        for (pattern, expected) in [
            (r"(^|[;&|] *)helm (uninstall|delete)", vec!["helm uninstall", "helm delete"]),
            (r"(?i)git\s+push\s.*--force\b", vec!["git push --force"]),
            (r"^rm[[:space:]]+-[a-z]*r|DROP.*TABLE", vec!["rm -r", "DROP TABLE"]),
            (r"AKIA[0-9A-Z]{4}(?!x)", vec!["AKIA0000"]),
            (r"\.pem$\|\.key$", vec![".pem", ".key"]),
            (r"mcp__.*__write", vec!["mcp____write"]),
        ] {
            assert_eq!(samples(pattern), expected, "{pattern}");
        }
    }
}
