//! Finds the innermost error of a message, and masks its variable parts so that repeats count as one problem.

const MAX_LENGTH: usize = 160;

/// Innermost errors that mean that a caller gave up, or that a retry is routine.
const HARMLESS: [&str; 11] = [
    "operation was canceled",
    "context canceled",
    "use of closed network connection",
    "required revision has been compacted",
    "namespaces \"kube-system\" not found",
    "is not allocated; repairing",
    "apply your changes to the latest version and try again",
    "client disconnected",
    "stream closed",
    "broken pipe",
    "the client connection is closing",
];

pub(crate) fn is_harmless(error: &[u8]) -> bool {
    let error = error.strip_suffix(b"\"").unwrap_or(error);
    HARMLESS
        .iter()
        .map(|cause| cause.as_bytes())
        .any(|cause| error.last_chunk::<4>() == cause.last_chunk() && error.ends_with(cause))
}

/// The last part of a chain of wrapped Go errors, such as `connection refused` in `dial tcp …: connect:
/// connection refused`.
pub(crate) fn innermost(error: &[u8]) -> &[u8] {
    let mut error = error[..memchr::memchr(b'\n', error).unwrap_or(error.len())].trim_ascii_end();
    for ending in [". Reconnecting...", "; reinitializing..."] {
        error = error.strip_suffix(ending.as_bytes()).unwrap_or(error);
    }
    let mut end = error.len();
    let mut last = None;
    for at in memchr::memrchr2_iter(b':', b'=', error).filter(|&at| error.get(at + 1) == Some(&b' ')).take(12)
    {
        let link = &error[at + 2..end.max(at + 2)];
        // After `x509: reason` come details, and after `Body: reason` come headers. The reason is what counts.
        if error[..at].ends_with(b"x509") || error[..at].ends_with(b"Body") {
            last = Some(link.strip_suffix(b" , Header").unwrap_or(link));
            break;
        }
        last = last.or(Some(link));
        end = at;
    }
    let link = last.unwrap_or(error);
    let link = link.strip_prefix(b"\"").unwrap_or(link);
    let is_unbalanced = memchr::memchr_iter(b'"', link).count() % 2 == 1;
    if is_unbalanced { &link[..memchr::memrchr(b'"', link).unwrap_or(link.len())] } else { link }
}

/// What [`mask`] replaces with `*`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Hide {
    Numbers,
    /// Numbers, quoted text and paths.
    Names,
}

/// Appends `text` with `*` for the parts that differ from one occurrence to the next.
pub(crate) fn mask(text: &[u8], hide: Hide, out: &mut Vec<u8>) {
    let text = &text[..text.len().min(MAX_LENGTH)];
    let is_mark =
        |byte: &u8| byte.is_ascii_digit() | (*byte == b'"') | (*byte == b'/' && hide == Hide::Names);
    let is_break =
        |byte: &u8| matches!(byte, b' ' | b'"' | b'=' | b',' | b'(' | b')' | b'[' | b']' | b'{' | b'}');
    let mut from = 0;
    while let Some(occurrence) = text[from..].iter().position(is_mark).map(|at| from + at) {
        let (start, end, is_variable) = if text[occurrence] == b'"' {
            let end = memchr::memchr(b'"', &text[occurrence + 1..])
                .map_or(text.len(), |close| occurrence + close + 2);
            (occurrence, end, hide == Hide::Names)
        } else {
            let start = text[from..occurrence].iter().rposition(is_break).map_or(from, |at| from + at + 1);
            let word = text[start..].split(is_break).next().unwrap_or_default();
            let digits = word.iter().filter(|byte| byte.is_ascii_digit()).count();
            let is_status = word.len() == 3 && digits == 3 && hide == Hide::Numbers;
            let is_number = (digits > 1 || digits == word.len()) && !is_status && !word.starts_with(b"x509");
            (start, start + word.len(), is_number || (hide == Hide::Names && word.contains(&b'/')))
        };
        out.extend_from_slice(&text[from..start]);
        out.extend_from_slice(if is_variable { b"*" } else { &text[start..end] });
        from = end;
    }
    out.extend_from_slice(&text[from..]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_innermost_error_is_the_last_link() {
        for (error, expected) in [
            (
                r#"Post "https://a.b.svc": dial tcp 10.0.0.1:443: connect: connection refused"#,
                "connection refused",
            ),
            (r#"Post "https://a.b.svc": service "a" not found"#, r#"service "a" not found"#),
            (
                r#"desc = "transport: x509: certificate has expired: current time 10:00 is after 09:00""#,
                "certificate has expired",
            ),
            (
                "rpc error: code = DeadlineExceeded desc = context deadline exceeded",
                "context deadline exceeded",
            ),
            ("key: no matching prefix found; reinitializing...", "no matching prefix found"),
            ("ResponseCode: 503, Body: service unavailable , Header: map[A:[b]]", "service unavailable"),
        ] {
            assert_eq!(String::from_utf8_lossy(innermost(error.as_bytes())), expected);
        }
    }

    #[test]
    fn variable_parts_are_masked() {
        let mut out = Vec::new();
        mask(br#"sync "web" of ns/web-7d4f after 12 tries (v1)"#, Hide::Names, &mut out);
        assert_eq!(String::from_utf8_lossy(&out), "sync * of * after * tries (v1)");
    }
}
