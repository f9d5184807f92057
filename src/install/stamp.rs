//! The last line of every file that hookkit writes, by which any version can tell whether the user has edited it.

const PREFIX: &str = "# Written by hookkit, which leaves it alone once you edit it. Checksum ";

#[derive(Debug, PartialEq)]
pub enum State {
    Pristine,
    Edited,
    Foreign,
}

/// 64-bit FNV-1a, blind to the line ends that git or an editor may have changed. Stored, so it must never change.
fn checksum(text: &str) -> String {
    let bytes = text.bytes().filter(|&byte| byte != b'\r');
    format!(
        "{:016x}",
        bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
    )
}

pub fn sign(text: &str) -> String {
    format!("{text}{PREFIX}{}\n", checksum(text))
}

pub fn state(text: &str) -> State {
    match text.rsplit_once(PREFIX) {
        Some((body, recorded)) if recorded.trim_end() == checksum(body) => State::Pristine,
        Some(_) => State::Edited,
        None => State::Foreign,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_real_edits_count() {
        let signed = sign("a\n");
        assert!(signed.ends_with("089bdc07b544e7b2\n"), "{signed}");
        assert_eq!(state(&signed.replace('\n', "\r\n")), State::Pristine);
        assert_eq!(state(&format!("b{signed}")), State::Edited);
        assert_eq!(state(&format!("{signed}exit 0\n")), State::Edited);
        assert_eq!(state("a\n"), State::Foreign);
    }
}
