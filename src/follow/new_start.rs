//! Skips what a file holds from before the apiserver's next start, for `--new-start`.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

use crate::error::Error;
use crate::evidence::{FileFacts, ReadOptions, gather_texts};
use crate::input::Summarize;

/// The beginning of a file, up to the new start.
pub(super) struct SkippedPrefix {
    phase: FollowPhase,
    bytes: u64,
    /// The skipped lines are counted, so that a report's line numbers match the file.
    lines: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FollowPhase {
    /// Nothing is left out, since no new start was asked for.
    KeepingAll,
    /// The file was there when the watch began, and has not been looked at.
    NotYetRead,
    /// New lines may still be from the old process.
    AwaitingStart,
    StartSeen,
}

impl SkippedPrefix {
    pub fn new(phase: FollowPhase) -> Self {
        Self { phase, bytes: 0, lines: 0 }
    }

    pub fn is_awaiting(&self) -> bool {
        self.phase == FollowPhase::AwaitingStart
    }

    pub fn has_ended(&self) -> bool {
        self.phase == FollowPhase::StartSeen
    }

    pub fn truncate(&mut self) {
        *self = Self::new(self.phase);
    }

    /// Skips what the file held when the watch began, and returns the offset to read from.
    pub fn skip_existing(&mut self, file: &File, length: u64) -> io::Result<u64> {
        if self.phase == FollowPhase::NotYetRead {
            self.skip(file, length, u64::MAX)?;
            self.phase = FollowPhase::AwaitingStart;
        }
        Ok(self.bytes)
    }

    /// Skips up to the new start, and returns its offset. `line` counts from the end of what was skipped
    /// before.
    pub fn end_at(&mut self, file: &File, line: u64) -> io::Result<u64> {
        self.skip(file, u64::MAX, line.saturating_sub(1))?;
        self.phase = FollowPhase::StartSeen;
        Ok(self.bytes)
    }

    fn skip(&mut self, mut file: &File, most_bytes: u64, most_lines: u64) -> io::Result<()> {
        file.seek(SeekFrom::Start(self.bytes))?;
        let mut reader = BufReader::new(file.take(most_bytes));
        for _ in 0..most_lines {
            match reader.skip_until(b'\n')? {
                0 => break,
                length => self.bytes += length as u64,
            }
            self.lines += 1;
        }
        Ok(())
    }

    /// Corrects the line numbers in `text`. Returns `None` if its records are still from the old process.
    pub fn keep_if_new(&self, mut text: FileFacts) -> Option<FileFacts> {
        text.streams.iter_mut().for_each(|(_, summary)| summary.shift_lines(self.lines));
        Some(text).filter(|text| !(self.is_awaiting() && has_records(text)))
    }

    /// Filters a file that is read as a whole. Logs in it are left out, since a compressed log is a rotated
    /// copy of old records. A dump counts once it has changed.
    pub fn keep_new_documents(
        &mut self,
        texts: Result<Vec<FileFacts>, Error>,
    ) -> Result<Vec<FileFacts>, Error> {
        match self.phase {
            FollowPhase::KeepingAll => texts,
            FollowPhase::NotYetRead => {
                self.phase = FollowPhase::AwaitingStart;
                Ok(Vec::new())
            }
            FollowPhase::AwaitingStart | FollowPhase::StartSeen => {
                Ok(texts?.into_iter().filter(|text| !has_records(text)).collect())
            }
        }
    }
}

pub(super) fn has_records(text: &FileFacts) -> bool {
    text.streams.iter().any(|(_, facts)| facts.has_records())
}

/// The line on which an apiserver first starts.
pub(super) fn first_start(text: &FileFacts) -> Option<u64> {
    let runs = gather_texts(vec![(String::new(), vec![text.clone()])], ReadOptions::default()).runs;
    runs.iter().flat_map(|run| run.each_start()).filter_map(|start| Some(start.place.as_ref()?.line)).min()
}
