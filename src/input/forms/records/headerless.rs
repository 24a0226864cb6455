//! Recognises what an apiserver prints without a klog header: start-up errors, crashes and the etcd client's
//! lines.

use memchr::memmem;

use crate::input::forms::wrappers::prefix;

/// The beginnings of fatal messages that do not go through klog.
const FATAL_MESSAGES: [&str; 3] = ["Error: ", "panic: ", "fatal error: "];

pub(crate) fn is_fatal_message(text: &[u8]) -> bool {
    FATAL_MESSAGES.iter().any(|words| text.starts_with(words.as_bytes()))
}

/// Whether a klog header that follows `before` is only quoted within a fatal message of logrus.
pub(crate) fn quotes_a_record(before: &[u8]) -> bool {
    const OPENING: &[u8] = b"level=fatal msg=\"";
    before.len() > OPENING.len()
        && memchr::memchr_iter(b'=', before).any(|at| {
            at >= 5 && before[at - 5..].strip_prefix(OPENING).is_some_and(|words| !words.is_empty())
        })
}

/// Where a fatal message begins in a line with a prefix. This is for logs in which no record has shown the
/// prefix's form yet.
pub(crate) fn after_prefix(line: &[u8]) -> Option<usize> {
    let at = FATAL_MESSAGES.iter().find_map(|words| memmem::find(line, words.as_bytes()))?;
    (prefix::untimed(&line[..at]).is_empty() || !prefix::origin(&line[..at]).is_empty()).then_some(at)
}

/// In a log without line ends, splits a message from an etcd client's line or a crash that follows it.
pub(crate) fn split(message: &[u8]) -> (&[u8], &[u8]) {
    let etcd = memchr::memchr_iter(b'{', message).find(|&at| message[at..].starts_with(b"{\"level\":"));
    let crash = || {
        let stack = memchr::memchr_iter(b'[', message).find(|&at| message[at..].starts_with(b"[running]"))?;
        FATAL_MESSAGES[1..].iter().find_map(|words| memmem::find(&message[..stack], words.as_bytes()))
    };
    let (message, trailing) = message.split_at(etcd.or_else(crash).unwrap_or(message.len()));
    (message.trim_ascii_end(), trailing)
}
