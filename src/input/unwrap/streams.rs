//! Merges the summaries of a file's blocks into one summary for each origin.

use std::io;

use hashbrown::hash_map::{Entry, HashMap};

use crate::input::origin::Origin;
use crate::input::record::Summarize;

/// The most origins in one file. More than this means that a label differs on every line.
pub(crate) const MAX_STREAMS: usize = 20_000;

/// The result of scanning one block. Each summary comes with the origins from its section and its label. A
/// section of `None` is the one in which the previous block ended.
pub(crate) struct ScannedBlock<F> {
    pub summaries: Vec<(Option<Origin>, Origin, F)>,
    /// The number of line feeds in the block.
    pub lines: u64,
    pub last_section: Option<Origin>,
    pub failure: Option<String>,
    pub has_records: bool,
    pub damage: Option<JsonDamage>,
}

/// Where a JSON document is invalid. Before any record this is no error, since the text may only have looked
/// like JSON.
pub(crate) struct JsonDamage {
    pub line: u64,
    pub is_cut_short: bool,
    /// Records came before the damage in the same block.
    pub follows_records: bool,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Streams<F> {
    summaries: HashMap<Origin, F>,
    section: Origin,
    lines: u64,
    has_records: bool,
}

impl<F: Summarize> Streams<F> {
    pub fn append(&mut self, block: ScannedBlock<F>) -> io::Result<()> {
        if let Some(failure) = block.failure {
            return Err(io::Error::other(failure));
        }
        if let Some(damage) = block.damage.filter(|damage| damage.follows_records || self.has_records) {
            let (kind, what) = match damage.is_cut_short {
                true => (io::ErrorKind::UnexpectedEof, "cut short"),
                false => (io::ErrorKind::InvalidData, "damaged"),
            };
            let line = self.lines + damage.line;
            return Err(io::Error::new(kind, format!("its JSON is {what} at line {line}; export it again")));
        }
        self.has_records |= block.has_records;
        for (section, label, mut later) in block.summaries {
            later.shift_lines(self.lines);
            let section = section.as_ref().unwrap_or(&self.section);
            let label_wins = section.is_empty() || label.is_apiserver() || label.is_other_component();
            let summary = match self.summaries.entry(if label_wins { label } else { section.clone() }) {
                Entry::Vacant(free) => free.insert(later),
                Entry::Occupied(taken) => {
                    let summary = taken.into_mut();
                    summary.merge(later);
                    summary
                }
            };
            if let Some(overflow) = summary.overflow().or_else(|| too_many_streams(self.summaries.len())) {
                return Err(io::Error::other(overflow));
            }
        }
        self.lines += block.lines;
        if let Some(section) = block.last_section {
            self.section = section;
        }
        Ok(())
    }

    /// Adds a result whose line numbers already count from the beginning of the file.
    pub fn add_numbered(&mut self, scanned: ScannedBlock<F>) -> io::Result<()> {
        (self.lines, self.section) = (0, Origin::default());
        self.append(scanned)
    }

    pub fn into_sorted(self) -> Vec<(Origin, F)> {
        let mut streams: Vec<_> = self.summaries.into_iter().collect();
        streams.sort_by(|a, b| a.0.cmp(&b.0));
        streams
    }
}

pub(crate) fn too_many_streams(streams: usize) -> Option<String> {
    (streams > MAX_STREAMS)
        .then(|| format!("it interleaves more than {MAX_STREAMS} logs; export only the apiserver's"))
}
