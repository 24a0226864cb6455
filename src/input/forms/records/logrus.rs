//! Reads the logrus lines of k3s, which runs the apiserver in its own process.

use std::borrow::Cow;

use memchr::memmem;

use crate::input::forms::fields::logfmt;
use crate::input::record::Level;
use crate::input::stamp::Stamp;

/// Many programs log with logrus, so only fatal lines and those that begin like this count as records.
const WANTED: [&str; 9] = [
    "Starting k3s v",
    "Running kube-apiserver ",
    "Failed to test data store connection",
    "Failed to test etcd connection",
    "Waiting for API server",
    "Waiting for etcd server",
    "Slow SQL",
    "signal received: ",
    "Shutdown request received: ",
];

pub(crate) struct LogrusLine<'a> {
    pub prefix: &'a [u8],
    pub level: Level,
    pub stamp: Option<Stamp>,
    pub message: Cow<'a, [u8]>,
}

/// Reads `time="…" level=fatal msg="…"`, or as a terminal gets it, `FATA[0003] …`.
pub(crate) fn wanted(line: &[u8]) -> Option<LogrusLine<'_>> {
    let found = pairs(line).or_else(|| terminal(line))?;
    let is_wanted =
        found.level == Level::Fatal || WANTED.iter().any(|words| found.message.starts_with(words.as_bytes()));
    is_wanted.then_some(found)
}

fn pairs(line: &[u8]) -> Option<LogrusLine<'_>> {
    let (prefix, text) = line.split_at(memmem::find(line, b"time=\"")?);
    let mut pairs = logfmt::pairs(text);
    let ((_, time), (b"level", level), (b"msg", message)) = (pairs.next()?, pairs.next()?, pairs.next()?)
    else {
        return None;
    };
    let level = if *level == *b"fatal" { Level::Fatal } else { Level::Info };
    Some(LogrusLine { prefix, level, stamp: Stamp::from_wall_clock(&time), message })
}

fn terminal(line: &[u8]) -> Option<LogrusLine<'_>> {
    let (level, rest) = match line.split_first_chunk::<5>()? {
        (b"FATA[", rest) => (Level::Fatal, rest),
        (b"INFO[" | b"ERRO[", rest) => (Level::Info, rest),
        _ => return None,
    };
    let (time, message) = rest.split_at(memchr::memchr(b']', rest)?);
    Some(LogrusLine {
        prefix: &[],
        level,
        stamp: Stamp::from_wall_clock(time),
        message: message[1..].trim_ascii().into(),
    })
}
