//! Opens compressed files and archives, down to the texts in them. Formats are recognised by content, and
//! nothing is unpacked to disk.
//!
//! A [`Reader`] holds the settings, and makes an [`Unpacker`] for each file.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::path::Path;
use std::sync::atomic::AtomicU64;

use super::counter::{ByteCounter, MAX_DEPTH};
use super::exclusion::Exclusion;
use super::failure::{describe, explained, is_explained};
use super::format::{ContainerFormat, is_encrypted};
use super::listing::STDIN;
use super::{gzip, zip};
use crate::error::Error;
use crate::input::cut::blocks;
use crate::input::cut::text::{self, ScannedFile};
use crate::input::location::Location;
use crate::input::record::Summarize;
use crate::input::unwrap::layout::HEAD;
use crate::input::unwrap::non_log::NonLog;
use crate::input::utf8::lossy_text;

/// Enough for `xz -9`.
const MAX_XZ_KIB: u32 = 200 << 10;

/// Reads files and streams.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Reader<'a> {
    /// Counts the bytes read.
    progress: &'a AtomicU64,
    exclusions: &'a [Exclusion],
}

impl<'a> Reader<'a> {
    pub fn new(progress: &'a AtomicU64) -> Self {
        Self { progress, exclusions: &[] }
    }

    /// Skips the members of archives that these globs name.
    pub fn excluding(self, exclusions: &'a [Exclusion]) -> Self {
        Self { exclusions, ..self }
    }

    /// Reads a file, or standard input for `-`. A file or member that cannot be read to its end is returned
    /// with a [`ScannedFile::failure`].
    pub fn path<F: Summarize>(self, path: &Path) -> Vec<ScannedFile<F>> {
        if path.as_os_str() == STDIN {
            return self.read(&Location::new("stdin"), &mut io::stdin().lock(), None);
        }
        match File::open(path) {
            Ok(file) => self.read(&Location::new(path), &mut &file, Some(&file)),
            Err(error) => vec![ScannedFile::failed(Location::new(path), describe(&error), None)],
        }
    }

    /// Like [`Self::path`], but fails if the stream as a whole does.
    pub fn stream<F: Summarize>(
        self,
        name: &str,
        reader: &mut dyn Read,
    ) -> Result<Vec<ScannedFile<F>>, Error> {
        let texts = self.read(&Location::new(name), reader, None);
        match &texts[..] {
            [ScannedFile { location, failure: Some(cause), .. }] if !location.is_in_archive() => {
                Err(Error::log(name, cause))
            }
            _ => Ok(texts),
        }
    }

    fn read<F: Summarize>(
        self,
        location: &Location,
        reader: &mut dyn Read,
        file: Option<&File>,
    ) -> Vec<ScannedFile<F>> {
        let about = file.and_then(|file| file.metadata().ok()).filter(|about| about.is_file());
        let counter = ByteCounter::new(self.progress, about.as_ref().map(|about| about.len()));
        let mut unpacker =
            Unpacker { settings: self, counter: &counter, texts: Vec::new(), current_text: None };
        if let Err(error) = unpacker.open(location, reader, about.and(file), 0) {
            unpacker.fail(location, 0, &error);
        }
        unpacker.texts
    }
}

struct Unpacker<'a, F> {
    settings: Reader<'a>,
    counter: &'a ByteCounter<'a>,
    texts: Vec<ScannedFile<F>>,
    /// The location and first bytes of the text that is being read. If it fails, the bytes tell what kind of
    /// file it was.
    current_text: Option<(Location, Vec<u8>)>,
}

impl<F: Summarize> Unpacker<'_, F> {
    /// Reads a text, or all texts in a container. `file` is the file behind `reader`, if there is one that can
    /// seek.
    fn open(
        &mut self,
        location: &Location,
        reader: &mut dyn Read,
        file: Option<&File>,
        depth: usize,
    ) -> io::Result<()> {
        if depth > MAX_DEPTH {
            let cause = "its containers are nested more than 4 deep; unpack the outer ones first";
            return Err(explained(cause));
        }
        let mut reader = self.counter.count_reads(reader, depth);
        // For a small file, one byte more than its size is enough to see its end.
        let size = self.counter.size.filter(|&size| depth == 0 && size > 0);
        let head_size = size.map_or(HEAD, |size| HEAD.min(size as usize + 1));
        let mut head = Vec::new();
        let filled = blocks::fill(&mut reader, &mut head, head_size);
        if let Some(format) = ContainerFormat::detect(&head) {
            filled?;
            let bytes = BufReader::with_capacity(HEAD, Cursor::new(head).chain(reader));
            return self
                .container(format, location, bytes, file, depth)
                .map_err(|error| self.explain_container_error(error, depth));
        }
        if is_encrypted(&head) {
            return Err(explained(
                "it is encrypted with age; decrypt it first, or if it is a Talos bundle, collect it again with --no-encryption",
            ));
        }
        self.current_text = Some((location.clone(), head[..head.len().min(NonLog::SAMPLE)].to_vec()));
        filled?;
        // A terminal would wait for more input if it were read again after its end.
        let rest_size = if reader.has_ended { 0 } else { u64::MAX };
        let mut bytes = Cursor::new(head).chain(reader.take(rest_size));
        let text = text::read(location.clone(), &mut bytes);
        self.texts.push(text.map_err(|error| self.explain_text_error(error, depth))?);
        Ok(())
    }

    fn container(
        &mut self,
        format: ContainerFormat,
        location: &Location,
        mut bytes: BufReader<impl Read>,
        file: Option<&File>,
        depth: usize,
    ) -> io::Result<()> {
        let counter = self.counter;
        let mut member =
            |name: &str, reader: &mut dyn Read| self.member(&location.member(name), reader, depth + 1);
        match (format, file) {
            (ContainerFormat::Zip, Some(file)) => {
                return zip::read_seekable(counter.count_reads(file, 0), &mut member);
            }
            (ContainerFormat::Zip, None) => zip::read_streamed(&mut bytes, &mut member)?,
            (ContainerFormat::Tar, _) => tar_members(&mut bytes, &mut member)?,
            (ContainerFormat::Gzip, _) => {
                self.open(location, &mut gzip::Members::new(&mut bytes), None, depth + 1)?
            }
            (ContainerFormat::Zstd, _) => {
                self.open(location, &mut zstd::Decoder::with_buffer(&mut bytes)?, None, depth + 1)?
            }
            (ContainerFormat::Xz, _) => {
                let mut plain = lzma_rust2::XzReader::new_mem_limit(&mut bytes, true, MAX_XZ_KIB);
                self.open(location, &mut plain, None, depth + 1)?
            }
            (ContainerFormat::Bzip2, _) => {
                self.open(location, &mut bzip2::bufread::MultiBzDecoder::new(&mut bytes), None, depth + 1)?
            }
        }
        // Reads to the end, because an enclosing container verifies its checksum only there.
        io::copy(&mut bytes, &mut io::sink()).map(drop)
    }

    /// One unreadable member does not keep the others from being read.
    fn member(&mut self, location: &Location, reader: &mut dyn Read, depth: usize) -> io::Result<()> {
        if self.settings.exclusions.iter().any(|exclusion| exclusion.covers(location)) {
            return io::copy(&mut self.counter.count_reads(reader, depth.min(MAX_DEPTH)), &mut io::sink())
                .map(drop);
        }
        let before = self.texts.len();
        let outcome = self.open(location, reader, None, depth);
        let is_only_this_member =
            depth <= MAX_DEPTH && !self.counter.has_failed_at(depth) && !self.counter.is_exceeded();
        match outcome {
            Err(error) if is_only_this_member => {
                self.fail(location, before, &error);
                self.counter.resume();
                io::copy(&mut self.counter.count_reads(reader, depth), &mut io::sink()).map(drop)
            }
            outcome => outcome,
        }
    }

    /// Replaces the results from index `first` on with one failure.
    fn fail(&mut self, location: &Location, first: usize, error: &io::Error) {
        let begun = self.current_text.take().filter(|(begun, _)| begun == location);
        let non_log = begun.and_then(|(_, head)| NonLog::detect(&head));
        self.texts.truncate(first);
        self.texts.push(ScannedFile::failed(location.clone(), describe(error), non_log));
    }

    /// Marks an error that is about a text itself, so that the archive around it is not called corrupt.
    fn explain_text_error(&self, error: io::Error, depth: usize) -> io::Error {
        if self.counter.has_failed_at(depth) { error } else { explained(describe(&error)) }
    }

    /// Calls the archive at this depth corrupt, unless a limit was passed or the error came from an outer one.
    fn explain_container_error(&self, error: io::Error, depth: usize) -> io::Error {
        if is_explained(&error) || self.counter.is_exceeded() || self.counter.has_failed_at(depth) {
            return error;
        }
        let cause = format!("the archive is corrupt or cut short ({}); fetch it again", describe(&error));
        explained(cause)
    }
}

fn tar_members(
    reader: &mut dyn Read,
    member: &mut dyn FnMut(&str, &mut dyn Read) -> io::Result<()>,
) -> io::Result<()> {
    let mut archive = tar::Archive::new(reader);
    for entry in archive.entries()? {
        let mut entry = entry?;
        let kind = entry.header().entry_type();
        if kind.is_file() || kind.is_gnu_sparse() {
            let path = lossy_text(&entry.path_bytes()).into_owned();
            member(&path, &mut entry)?;
        }
    }
    // An archive ends with two empty blocks, of which the first has been read.
    archive.into_inner().read_exact(&mut [0; 512]).map_err(|_| io::Error::other("the tar has no end"))
}
