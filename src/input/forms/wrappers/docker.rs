//! The fast path for a line of Docker's json-file driver. Its keys have a fixed order, so only its text need be
//! decoded.

use jiter::Jiter;

pub(crate) struct DockerLine<'a> {
    /// The text ends in a line feed, unless the next line continues it.
    pub text: &'a [u8],
    pub stream: &'a [u8],
    pub time: &'a [u8],
}

/// `None` for any other JSON, such as a line to which a collector has added labels.
#[inline]
pub(crate) fn split<'a>(line: &'a [u8], unescaped: &'a mut Vec<u8>) -> Option<DockerLine<'a>> {
    let rest = line.strip_prefix(b"{\"log\":")?.strip_suffix(b"\"}")?;
    let (rest, time) = rest.split_at(memchr::memrchr(b'"', rest)? + 1);
    let (rest, stream) = rest.strip_suffix(b"\",\"time\":\"")?.split_last_chunk::<6>()?;
    let quoted = rest.strip_suffix(b",\"stream\":\"")?;

    let mut json = Jiter::with_tape(quoted, std::mem::take(unescaped));
    let length = json.next_str().map(str::len).ok().filter(|_| json.current_index() == quoted.len());
    // Only a string with an escape is copied.
    *unescaped = json.into_tape();
    let text = if length? + 2 == quoted.len() { &quoted[1..quoted.len() - 1] } else { &unescaped[..] };
    Some(DockerLine { text, stream, time })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_line_with_nothing_added_is_split() {
        let text = |start: &str| {
            let line = format!(r#"{{"log":{start},"stream":"stderr","time":"2025-06-01T10:00:00Z"}}"#);
            split(line.as_bytes(), &mut b"stale".to_vec()).map(|line| line.text.to_vec())
        };
        assert_eq!(text(r#""a \"b\" \u003c\n""#).unwrap(), b"a \"b\" <\n");
        assert_eq!(text(r#""a piece""#).unwrap(), b"a piece");
        assert_eq!(text(r#""a\n","pod":"kube-apiserver-a""#), None);
    }
}
