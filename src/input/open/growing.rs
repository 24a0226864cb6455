//! Reads a text piece by piece, as it is written.

use std::io;

use encoding_rs::{Encoding, UTF_8};

use super::format::ContainerFormat;
use crate::input::cut::blocks::BLOCK;
use crate::input::cut::lines::{boundary, scan_block};
use crate::input::cut::text::{ScannedFile, read};
use crate::input::location::Location;
use crate::input::record::Summarize;
use crate::input::unwrap::layout::{Framing, HEAD, Layout};
use crate::input::unwrap::streams::Streams;

/// A file that is still being written. At any moment, it gives the same result as a finished file with the same
/// bytes.
#[derive(Debug)]
pub(crate) struct GrowingFile<F> {
    location: Location,
    /// The layout is detected once there is a whole block.
    layout: Option<Layout>,
    streams: Streams<F>,
    pending: Vec<u8>,
}

impl<F: Summarize> GrowingFile<F> {
    pub fn new(location: Location) -> Self {
        Self { location, layout: None, streams: Streams::default(), pending: Vec::new() }
    }

    /// Whether a file that begins with `head` can be read before it is complete. An archive or a JSON document
    /// cannot.
    pub fn can_read_incrementally(head: &[u8]) -> bool {
        let is_whole_line = || head.contains(&b'\n') || head.len() >= HEAD;
        ContainerFormat::detect(head).is_none()
            && Encoding::for_bom(head).is_none_or(|(encoding, _)| encoding == UTF_8)
            && !(is_whole_line() && Layout::detect(head).framing != Framing::Lines)
    }

    pub fn push(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.pending.extend_from_slice(bytes);
        if self.pending.len() < BLOCK {
            return Ok(());
        }
        let layout = self.layout.get_or_insert_with(|| Layout::detect(&self.pending));
        let end = boundary(&self.pending, layout).unwrap_or(0);
        self.streams.append(scan_block(self.pending.drain(..end).as_slice(), layout))
    }

    pub fn so_far(&self) -> io::Result<ScannedFile<F>> {
        let Some(layout) = &self.layout else {
            return read(self.location.clone(), &mut &self.pending[..]).or_else(|error| {
                match error.kind() {
                    // The first line of JSON is still being written.
                    io::ErrorKind::UnexpectedEof => read(self.location.clone(), &mut io::empty()),
                    _ => Err(error),
                }
            });
        };
        let mut streams = self.streams.clone();
        streams.append(scan_block(&self.pending, layout))?;
        Ok(ScannedFile {
            location: self.location.clone(),
            streams: streams.into_sorted(),
            non_log: None,
            failure: None,
        })
    }
}
