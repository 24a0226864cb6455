//! `key="value"` pairs, as logfmt and klog's structured text write them.

use std::borrow::Cow;

/// Reads the Go string whose opening quote came just before `text`; returns it and what follows it.
/// A string that is cut short runs to the end.
pub(crate) fn unquote(text: &[u8]) -> (Cow<'_, [u8]>, &[u8]) {
    let mut value = Vec::new();
    let mut rest = text;
    loop {
        let stop = memchr::memchr2(b'"', b'\\', rest).unwrap_or(rest.len());
        let (plain, tail) = rest.split_at(stop);
        let [b'\\', escaped, after @ ..] = tail else {
            let after = tail.get(1..).unwrap_or_default();
            if rest.len() == text.len() {
                return (Cow::Borrowed(plain), after);
            }
            value.extend_from_slice(plain);
            return (Cow::Owned(value), after);
        };
        value.reserve(if value.is_empty() { text.len().min(1000) } else { 0 });
        value.extend_from_slice(plain);
        rest = after;
        match escaped {
            b'n' => value.push(b'\n'),
            b't' => value.push(b'\t'),
            b'r' => {}
            b'"' | b'\\' => value.push(*escaped),
            _ => value.extend([b'\\', *escaped]),
        }
    }
}

/// The pairs of a line. Words that are not pairs are passed over.
pub(crate) fn pairs(mut line: &[u8]) -> impl Iterator<Item = (&[u8], Cow<'_, [u8]>)> {
    std::iter::from_fn(move || {
        let equals = memchr::memchr(b'=', line)?;
        let key = line[..equals].rsplit(u8::is_ascii_whitespace).next()?;
        let value;
        (value, line) = match &line[equals + 1..] {
            [b'"', quoted @ ..] => unquote(quoted),
            bare => {
                let (word, rest) = bare.split_at(memchr::memchr(b' ', bare).unwrap_or(bare.len()));
                (Cow::Borrowed(word), rest)
            }
        };
        Some((key, value))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::utf8::lossy_text;

    #[test]
    fn quoted_and_bare_values_are_read() {
        let found: Vec<_> = pairs(br#"host k0s[1]: level=info msg="a \"b=c\"\n" component=x"#)
            .map(|(key, value)| format!("{}:{}", key.escape_ascii(), lossy_text(&value)))
            .collect();
        assert_eq!(found, ["level:info", "msg:a \"b=c\"\n", "component:x"]);
    }
}
