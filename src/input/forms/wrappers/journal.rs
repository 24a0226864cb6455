//! `journalctl -o export`: a line for each field of an entry, as `NAME=value`.

pub(crate) fn is_export(head: &[u8]) -> bool {
    head.trim_ascii_start().starts_with(b"__CURSOR=") || head.starts_with(b"__REALTIME_TIMESTAMP=")
}

/// The part of a line that belongs to a message. Other fields give nothing. A message with a line feed or a
/// colour code is not written as `MESSAGE=`, but on lines of its own.
pub(crate) fn message(line: &[u8]) -> &[u8] {
    let is_in_name = |byte: &&u8| byte.is_ascii_uppercase() || byte.is_ascii_digit() || **byte == b'_';
    match line.split_at(line.iter().take_while(is_in_name).count()) {
        (b"MESSAGE", [b'=', message @ ..]) => message,
        ([_, ..], [b'=', ..] | []) => &[],
        _ => line,
    }
}
