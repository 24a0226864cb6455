//! Strips the wrappers from each line, however they nest, and gives its records to their lane.

use std::borrow::Cow;
use std::{io, mem};

use hashbrown::HashMap;
use memchr::memmem;

use super::clean::clean;
use super::entry::{Content, Entry, Role};
use super::json::{self, Sink, Stack};
use super::klog::{self, Header};
use super::lane::Lane;
use super::layout::{self, Layout};
use super::record::MAX_RECORD;
use super::streams::{self, Scanned};
use super::{Fold, Level, Origin, Record, Stamp, cri, logfmt, prefix, section};

/// Wrappers within wrappers, as in a CRI line in a JSON export.
const MAX_WRAPPERS: u8 = 6;
/// A trace's further lines add nothing to its first.
const TRACE_STEP: &[u8] = b"Trace[";
/// How a process says that it dies, when it does not use klog.
const LAST_WORDS: [&str; 3] = ["Error: ", "panic: ", "fatal error: "];

/// What the wrappers around a text have told about it.
#[derive(Clone, Copy, Default)]
pub(super) struct Context<'a> {
    line: u64,
    time: &'a [u8],
    labelled_by: Option<&'a Entry>,
    wrappers: u8,
}

impl Context<'_> {
    pub fn at(line: u64) -> Self {
        Self { line, ..Self::default() }
    }
}

/// The ways in which a line can be in pieces, each joined apart from the others.
#[derive(Clone, Copy)]
enum Split {
    Stdout,
    Stderr,
    Terminal,
}

#[derive(Default)]
struct Pieces {
    text: Vec<u8>,
    line: u64,
}

pub(super) struct Scanner<'a, F> {
    layout: &'a Layout,
    lanes: Vec<(Option<Origin>, Origin, Lane<F>)>,
    lane_of: HashMap<(Option<Origin>, Origin), usize>,
    section: Option<Origin>,
    /// The last lane, and the labels and prefix that chose it.
    current: Option<usize>,
    chosen_by: [Vec<u8>; 4],
    is_unlabelled: bool,
    shape: prefix::Shape,
    is_logfmt: bool,
    pieces: [Pieces; 3],
    stacks: Vec<Stack>,
    message: Vec<u8>,
    failure: Option<String>,
}

impl<'a, F: Fold> Scanner<'a, F> {
    pub fn new(layout: &'a Layout) -> Self {
        Self {
            layout,
            lanes: Vec::new(),
            lane_of: HashMap::new(),
            section: None,
            current: None,
            chosen_by: Default::default(),
            is_unlabelled: false,
            shape: prefix::Shape::default(),
            is_logfmt: false,
            pieces: Default::default(),
            stacks: Vec::new(),
            message: Vec::new(),
            failure: None,
        }
    }

    pub fn block(&mut self, block: &[u8], first_line: u64) {
        let (mut start, mut number, mut is_clean) = (0, first_line, true);
        for end in memchr::memchr3_iter(b'\n', 0x1b, 0, block).chain([block.len()]) {
            if block.get(end).is_some_and(|&byte| byte != b'\n') {
                is_clean = false;
                continue;
            }
            let line = &block[start..end];
            let line =
                if is_clean && !self.layout.no_break_spaces { Cow::Borrowed(line) } else { clean(line) };
            match self.layout.wrap {
                None => self.line(trim_return(&line), &Context::at(number)),
                Some(width) => self.folded(trim_return(&line), width, &Context::at(number)),
            }
            (start, number, is_clean) = (end + 1, number + 1, true);
        }
    }

    /// Fails once a limit is passed.
    pub fn check(&self) -> io::Result<()> {
        let overflow = || self.lanes[self.current?].2.fold().overflow();
        self.failure.clone().or_else(overflow).map_or(Ok(()), |failure| Err(io::Error::other(failure)))
    }

    pub fn has_records(&self) -> bool {
        self.lanes.iter().any(|(.., lane)| lane.has_records())
    }

    pub fn finish(mut self) -> Scanned<F> {
        for split in [Split::Terminal, Split::Stdout, Split::Stderr] {
            self.flush(split, &Context::default());
        }
        let lanes =
            self.lanes.into_iter().map(|(section, label, lane)| (section, label, lane.finish())).collect();
        Scanned { lanes, last_section: self.section, failure: self.failure }
    }

    fn line(&mut self, line: &[u8], cx: &Context<'_>) {
        match klog::header(line) {
            Some(header) => self.records(&[], header, cx),
            None => self.wrapped_line(line, cx),
        }
    }

    #[inline(never)]
    fn wrapped_line(&mut self, line: &[u8], cx: &Context<'_>) {
        if line.is_empty() || cx.wrappers > MAX_WRAPPERS {
            return;
        }
        if line.starts_with(TRACE_STEP) && !self.layout.flat {
            return;
        }
        if let Some(cri) = cri::split(line) {
            let split = if cri.is_stderr { Split::Stderr } else { Split::Stdout };
            let cx = Context { time: cri.time, wrappers: cx.wrappers + 1, ..*cx };
            let is_whole = !cri.is_partial && self.pieces[split as usize].text.is_empty();
            return if is_whole {
                self.line(cri.text, &cx)
            } else {
                self.piece(split, cri.text, cri.is_partial, &cx)
            };
        }
        let found = if line[0] == b'{' { None } else { klog::find(line) };
        let before = found.map_or(line, |(at, _)| &line[..at]);
        let object =
            memchr::memchr(b'{', before).filter(|&at| line[at + 1..].trim_ascii_start().starts_with(b"\""));
        if let Some(at) = object {
            if self.json(&line[..at], &line[at..], cx) {
                return;
            }
            // What is left of an object that was cut short.
            if let Some((_, header)) = klog::find(line) {
                return self.records(&[], header, cx);
            }
        }
        match found {
            Some(_) if before.ends_with(b"=\"") => self.logfmt(line, cx),
            // A string out of JSON or YAML that a tool printed among other text.
            Some((at, _)) if before.ends_with(b"\"") && !self.layout.flat => {
                self.unwrapped(
                    &logfmt::unquote(&line[at..]).0,
                    &Context { wrappers: cx.wrappers + 1, ..*cx },
                );
            }
            Some((_, header)) => self.records(before, header, cx),
            None if self.is_logfmt && cx.labelled_by.is_none() && memmem::find(line, b"=\"").is_some() => {
                self.logfmt(line, cx)
            }
            None => self.headerless(line, cx),
        }
    }

    #[inline(always)]
    fn records(&mut self, prefix: &[u8], first: Header<'_>, cx: &Context<'_>) {
        self.shape.set(prefix);
        let (flat, lane) = (self.layout.flat, self.lane(prefix, cx));
        let mut next = Some(first);
        while let Some(Header { level, stamp, source, rest }) = next {
            let found = next_header(rest, flat);
            let message = found.map_or(rest, |(at, _)| &rest[..at]).trim_ascii_end();
            next = found.map(|(_, header)| header);
            let (message, strays) = if flat { split_strays(message) } else { (message, &[][..]) };
            self.lanes[lane].2.record(&Record::new(level, stamp, source, message, cx.line));
            if !strays.is_empty() {
                self.line(strays, &Context { wrappers: cx.wrappers + 1, ..*cx });
            }
        }
    }

    fn headerless(&mut self, line: &[u8], cx: &Context<'_>) {
        let (mut prefix, mut text) = self.shape.split(line);
        if self.current.is_none()
            && let Some(at) = LAST_WORDS.iter().find_map(|words| memmem::find(line, words.as_bytes()))
            && (prefix::untimed(&line[..at]).is_empty() || !prefix::origin(&line[..at]).is_empty())
        {
            (prefix, text) = line.split_at(at);
        }
        if text.starts_with(TRACE_STEP) {
            return;
        }
        if let Some(words) = last_words(text) {
            let stamp = Stamp::from_text(cx.time).unwrap_or(Stamp::UNKNOWN);
            let lane = self.lane(prefix, cx);
            self.lanes[lane].2.stray(&Record::new(Level::Bare, stamp, &[], &words, cx.line));
        } else if let Some(origin) = section::heading(line) {
            (self.section, self.current) = (Some(origin), None);
            self.shape.set(&[]);
        } else if self.layout.newest_first
            || self.lanes.len() > 1
            || self.lanes.iter().any(|(.., lane)| lane.awaits_lines())
        {
            let lane = self.lane(prefix, cx);
            self.lanes[lane].2.continuation(text);
        }
    }

    /// Returns whether the text was JSON.
    fn json(&mut self, prefix: &[u8], text: &[u8], cx: &Context<'_>) -> bool {
        struct Entries<'s, 'a, F>(&'s mut Scanner<'a, F>, &'s [u8], &'s Context<'s>);
        impl<F: Fold> Sink for Entries<'_, '_, F> {
            fn entry(&mut self, entry: &Entry) {
                self.0.prefixed_entry(self.1, entry, self.2);
            }
        }

        let (text, _) = encoding_rs::UTF_8.decode_without_bom_handling(text);
        let mut stack = self.stacks.pop().unwrap_or_default();
        let mut values = serde_json::Deserializer::from_str(&text);
        let outcome = stack.walk(&mut values, &mut Entries(self, prefix, cx));
        while outcome.is_ok()
            && values.end().is_err()
            && stack.walk(&mut values, &mut Entries(self, prefix, cx)).is_ok()
        {}
        self.stacks.push(stack);
        if outcome.as_ref().is_err_and(json::is_too_deep) {
            self.failure = Some(json::TOO_DEEP.to_owned());
        }
        outcome.is_ok()
    }

    fn logfmt(&mut self, line: &[u8], cx: &Context<'_>) {
        let mut entry = Entry::default();
        for (key, value) in logfmt::pairs(line) {
            entry.set(Role::of(Role::Unknown, key), &value);
        }
        self.is_logfmt = true;
        let first_key = memchr::memchr(b'=', line).and_then(|equals| memchr::memrchr(b' ', &line[..equals]));
        self.prefixed_entry(&line[..first_key.unwrap_or(0)], &entry, cx);
    }

    pub fn entry(&mut self, entry: &Entry, cx: &Context<'_>) {
        self.prefixed_entry(&[], entry, cx);
    }

    fn prefixed_entry(&mut self, prefix: &[u8], entry: &Entry, outer: &Context<'_>) {
        let is_labelled = entry.labels().iter().any(|label| !label.is_empty());
        let labelled_by = if is_labelled { Some(entry) } else { outer.labelled_by };
        let cx = Context {
            line: outer.line,
            time: entry.get(Role::Time),
            labelled_by,
            wrappers: outer.wrappers + 1,
        };
        let (level, stamp, source, is_stray) = match entry.content(self.layout.has_headers) {
            Content::Record { level, stamp, source } => (level, stamp, source, false),
            Content::EtcdClient(stamp) => (Level::Warning, stamp.unwrap_or(Stamp::UNKNOWN), &[][..], true),
            Content::Text => {
                let split = if entry.get(Role::Stream) == b"stdout" { Split::Stdout } else { Split::Stderr };
                return self.piece(split, entry.get(Role::Message), entry.is_partial(), &cx);
            }
        };
        let lane = self.lane(prefix, &cx);
        entry.write_message(&mut self.message);
        let record = Record::new(level, stamp, source, &self.message, cx.line);
        if is_stray { self.lanes[lane].2.stray(&record) } else { self.lanes[lane].2.record(&record) }
    }

    fn folded(&mut self, line: &[u8], width: usize, cx: &Context<'_>) {
        match width.saturating_sub(layout::width(line)) {
            // Terminals drop a space at the end of a row.
            1 => self.piece(Split::Terminal, &[line, b" "].concat(), true, cx),
            short_by => self.piece(Split::Terminal, line, short_by == 0, cx),
        }
    }

    /// Takes text that may be only a piece of a line.
    #[inline]
    fn piece(&mut self, split: Split, text: &[u8], is_partial: bool, cx: &Context<'_>) {
        if !self.pieces[split as usize].text.is_empty()
            && (klog::header(text).is_some() || text.starts_with(b"{\"ts\":"))
        {
            self.flush(split, cx);
        }
        let pieces = &mut self.pieces[split as usize];
        if pieces.text.is_empty() {
            if !is_partial {
                return self.unwrapped(text, cx);
            }
            pieces.line = cx.line;
        }
        if pieces.text.len() <= 2 * MAX_RECORD {
            pieces.text.extend_from_slice(text);
        }
        if !is_partial {
            self.flush(split, cx);
        }
    }

    fn flush(&mut self, split: Split, cx: &Context<'_>) {
        let Pieces { text, line } = mem::take(&mut self.pieces[split as usize]);
        self.unwrapped(&text, &Context { line, ..*cx });
    }

    /// Takes what a wrapper held. Out of a field, that can be several lines, and coloured.
    #[inline]
    fn unwrapped(&mut self, text: &[u8], cx: &Context<'_>) {
        let text = text.strip_suffix(b"\n").unwrap_or(text);
        if memchr::memchr2(b'\n', 0x1b, text).is_none() {
            return self.line(trim_return(text), cx);
        }
        let text = clean(text);
        let mut lines: Vec<_> = text.split(|&byte| byte == b'\n').collect();
        if self.layout.newest_first {
            lines.reverse();
        }
        for line in lines {
            self.line(trim_return(line), cx);
        }
    }

    #[inline]
    fn lane(&mut self, prefix: &[u8], cx: &Context<'_>) -> usize {
        if let (Some(lane), [], None, true) = (self.current, prefix, cx.labelled_by, self.is_unlabelled) {
            return lane;
        }
        let [cluster, instance, component] = cx.labelled_by.map_or([&[][..]; 3], Entry::labels);
        let names = [cluster, instance, component, prefix::untimed(prefix)];
        match self.current {
            Some(lane)
                if names
                    .iter()
                    .zip(&self.chosen_by)
                    .all(|(a, b)| a.len() == b.len() && (a.is_empty() || a == b)) =>
            {
                lane
            }
            _ => self.choose_lane(names, cx),
        }
    }

    fn choose_lane(&mut self, names: [&[u8]; 4], cx: &Context<'_>) -> usize {
        for (kept, name) in self.chosen_by.iter_mut().zip(names) {
            kept.clear();
            kept.extend_from_slice(name);
        }
        let label = cx.labelled_by.map_or_else(|| prefix::origin(names[3]), Entry::origin);
        let key = (self.section.clone(), label);
        let lane = self.lane_of.get(&key).copied().unwrap_or_else(|| {
            if let Some(failure) = streams::too_many(self.lanes.len()) {
                self.failure = Some(failure);
                return 0;
            }
            self.lanes.push((key.0.clone(), key.1.clone(), Lane::new(self.layout.newest_first)));
            self.lane_of.insert(key, self.lanes.len() - 1);
            self.lanes.len() - 1
        });
        (self.current, self.is_unlabelled) = (Some(lane), names.iter().all(|name| name.is_empty()));
        lane
    }
}

/// What a line says, if it is how a process dies.
fn last_words(text: &[u8]) -> Option<Cow<'_, [u8]>> {
    if LAST_WORDS.iter().any(|words| text.starts_with(words.as_bytes())) {
        return Some(Cow::Borrowed(text));
    }
    // k3s and its like run the apiserver within themselves, and report its death in their own log.
    let mut pairs = logfmt::pairs(text.strip_prefix(b"time=")?);
    pairs.find(|(key, value)| *key == b"level" && **value == *b"fatal")?;
    pairs
        .find(|(key, value)| *key == b"msg" && memmem::find(value, b"apiserver").is_some())
        .map(|(_, message)| message)
}

fn trim_return(mut line: &[u8]) -> &[u8] {
    while let [rest @ .., b'\r'] = line {
        line = rest;
    }
    line
}

/// The next record in the same line. Where line ends survive, a header within quotes is a quotation.
#[inline(always)]
fn next_header(rest: &[u8], flat: bool) -> Option<(usize, Header<'_>)> {
    let (at, header) = klog::find_in_message(rest)?;
    let is_quoted = || {
        let quotes = memchr::memchr_iter(b'"', &rest[..at]);
        quotes.filter(|&quote| quote == 0 || rest[quote - 1] != b'\\').count() % 2 == 1
    };
    (flat || !is_quoted()).then_some((at, header))
}

/// Without line ends, what the etcd client or a crash printed trails the record before it.
fn split_strays(message: &[u8]) -> (&[u8], &[u8]) {
    let etcd = memchr::memchr_iter(b'{', message).find(|&at| message[at..].starts_with(b"{\"level\":"));
    let crash = || {
        let stack = memchr::memchr_iter(b'[', message).find(|&at| message[at..].starts_with(b"[running]"))?;
        LAST_WORDS[1..].iter().find_map(|words| memmem::find(&message[..stack], words.as_bytes()))
    };
    let (message, strays) = message.split_at(etcd.or_else(crash).unwrap_or(message.len()));
    (message.trim_ascii_end(), strays)
}
