//! Follows one file through renaming, rotation and truncation.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;
use std::time::{Duration, Instant, SystemTime};

use super::new_start::{self, SkippedPrefix};
use crate::error::Error;
use crate::evidence::{FileFacts, StreamSummary};
use crate::input::{GrowingFile, Location, Reader, describe};

const CHUNK: u64 = 1 << 18;
/// This many bytes of a file's beginning are kept, to notice when the file is overwritten.
const SIGNATURE: usize = 256;
/// How long a rotated file stays open after its last write. A writer goes on using it until told to reopen.
const ROTATION_GRACE: Duration = Duration::from_secs(1);

pub(super) struct Tail {
    path: PathBuf,
    /// The file stays open, so that it is read to its end even if it is moved away or removed.
    file: Option<File>,
    /// When the file was rotated, or when it last grew after that.
    rotated: Option<Instant>,
    /// The file's size and modification time when it was last read.
    state: Option<(u64, Option<SystemTime>)>,
    /// The file's size and modification time at the last poll.
    last_seen: Option<(u64, Option<SystemTime>)>,
    offset: u64,
    signature: Vec<u8>,
    /// `None` for an archive or a document, which is read again whenever it changes.
    growing: Option<Box<GrowingFile<StreamSummary>>>,
    skipped: SkippedPrefix,
    texts: Result<Vec<FileFacts>, Error>,
    /// What the file held before each truncation.
    earlier: Vec<FileFacts>,
}

impl Tail {
    pub fn new(path: &Path, skipped: SkippedPrefix) -> Self {
        Self {
            path: path.to_owned(),
            file: None,
            rotated: None,
            state: None,
            last_seen: None,
            offset: 0,
            signature: Vec::new(),
            growing: None,
            skipped,
            texts: Ok(Vec::new()),
            earlier: Vec::new(),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn move_to(&mut self, path: &Path) {
        self.path = path.to_owned();
        self.texts.iter_mut().flatten().filter(|text| !text.location.is_in_archive()).for_each(|text| {
            text.location = Location::new(path);
        });
        self.rotate();
    }

    /// Marks the file to be closed once nothing more is written to it.
    pub fn rotate(&mut self) {
        self.rotated.get_or_insert_with(Instant::now);
    }

    pub fn close(&mut self) {
        self.file = None;
    }

    /// When the file was last written, or `None` if it is closed.
    pub fn open_since(&self) -> Option<SystemTime> {
        self.file.as_ref().map(|_| self.written().unwrap_or(SystemTime::UNIX_EPOCH))
    }

    pub fn written(&self) -> Option<SystemTime> {
        self.state?.1
    }

    pub fn has_new_start(&self) -> bool {
        self.skipped.has_ended()
    }

    /// Reads what is new, and says whether anything was.
    pub fn poll(&mut self) -> io::Result<bool> {
        let about = self.file.as_ref().map_or_else(|| self.path.metadata(), File::metadata)?;
        let state = Some((about.len(), about.modified().ok()));
        if self.state == state {
            if self.rotated.is_some_and(|since| since.elapsed() >= ROTATION_GRACE) {
                self.close();
            }
            return Ok(false);
        }
        // A dump is emptied and then rewritten. The previous content counts until the file has stopped
        // changing.
        let is_being_written = self.last_seen != state || about.len() == 0;
        self.last_seen = state;
        if self.is_dump() && is_being_written {
            return Ok(false);
        }
        let file = self.file.take().map_or_else(|| File::open(&self.path), Ok)?;
        self.state = state;
        self.rotated = self.rotated.map(|_| Instant::now());
        let name = self.path.to_string_lossy().into_owned();
        self.texts =
            self.read(&file, about.len()).unwrap_or_else(|error| Err(Error::log(&name, describe(&error))));
        self.file = self.growing.is_some().then_some(file);
        Ok(true)
    }

    /// Reads the file up to `length`. The outer error is one of I/O, and the inner one is about the content.
    fn read(&mut self, mut file: &File, length: u64) -> io::Result<Result<Vec<FileFacts>, Error>> {
        // While the file is short, more of it may yet show that it is an archive or a document.
        let is_short = self.offset < CHUNK;
        let head = bytes(file, 0, if is_short { CHUNK } else { SIGNATURE as u64 })?;
        let is_whole = is_short && !GrowingFile::<StreamSummary>::can_read_incrementally(&head);
        let was_rewritten = length < self.offset || !head.starts_with(&self.signature);
        if was_rewritten || (is_whole && self.growing.is_some()) {
            if !is_whole {
                self.earlier = self.texts();
            }
            self.offset = 0;
            self.signature.clear();
            self.growing = None;
            self.skipped.truncate();
            return self.read(file, length);
        }
        if is_whole {
            file.rewind()?;
            let texts = Reader::new(&AtomicU64::new(0)).stream(&self.path.to_string_lossy(), &mut file);
            return Ok(self.skipped.keep_new_documents(texts));
        }
        self.signature = head[..head.len().min(SIGNATURE)].to_vec();
        if head.is_empty() {
            // Nothing tells yet what kind of file it will be.
            self.skipped.skip_existing(file, 0)?;
            return Ok(Ok(Vec::new()));
        }
        Ok(Ok(self.read_lines(file, length)?.into_iter().collect()))
    }

    /// Reads the new lines of a log. Returns `None` while they are from before the start that is awaited.
    fn read_lines(&mut self, file: &File, length: u64) -> io::Result<Option<FileFacts>> {
        if self.growing.is_none() {
            self.offset = self.skipped.skip_existing(file, length)?;
        }
        let mut text = self.grow(file, length)?;
        if let Some(line) = self.skipped.is_awaiting().then(|| new_start::first_start(&text)).flatten() {
            self.offset = self.skipped.end_at(file, line)?;
            self.growing = None;
            text = self.grow(file, length)?;
        }
        Ok(self.skipped.keep_if_new(text))
    }

    fn grow(&mut self, file: &File, length: u64) -> io::Result<FileFacts> {
        let location = Location::new(&self.path);
        let growing = self.growing.get_or_insert_with(|| Box::new(GrowingFile::new(location.clone())));
        while self.offset < length {
            let chunk = bytes(file, self.offset, CHUNK)?;
            if chunk.is_empty() {
                break;
            }
            self.offset += chunk.len() as u64;
            growing.push(&chunk)?;
        }
        Ok(FileFacts { location, ..growing.so_far()? })
    }

    pub fn failure(&self) -> Option<Error> {
        self.texts.as_ref().err().cloned()
    }

    /// What the file holds, and held before any truncation. An unreadable file gives nothing.
    pub fn texts(&self) -> Vec<FileFacts> {
        self.texts.iter().flat_map(|texts| self.earlier.iter().chain(texts)).cloned().collect()
    }

    /// Whether the file is a dump. New content replaces a dump, but adds to a log.
    pub fn is_dump(&self) -> bool {
        self.texts.iter().flatten().flat_map(|text| &text.streams).any(|(_, facts)| facts.has_dump())
    }

    /// Whether the file is an audit log or a dump.
    pub fn has_objects(&self) -> bool {
        self.texts.iter().flatten().flat_map(|text| &text.streams).any(|(_, facts)| facts.has_objects())
    }

    pub fn forget(&mut self) {
        self.texts = Ok(Vec::new());
    }

    pub fn has_records(&self) -> bool {
        self.earlier.iter().chain(self.texts.iter().flatten()).any(new_start::has_records)
    }
}

fn bytes(mut file: &File, from: u64, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(from))?;
    file.take(most).read_to_end(&mut bytes).map(|_| bytes)
}
