//! What has arrived for one argument: a pipe, a file or a folder.

use std::path::{Path, PathBuf};
use std::sync::mpsc::SyncSender;

use super::folder::{Folder, LastWrite};
use super::pipe;
use super::pipe::PipeMessage;
use crate::error::Error;
use crate::evidence::{FileFacts, StreamSummary};
use crate::input::{GrowingFile, Location, STDIN};

pub(super) struct Source {
    path: PathBuf,
    name: String,
    wants_new_start: bool,
    state: SourceState,
    /// A pipe has sent something since the last `poll`.
    has_unreported_input: bool,
}

enum SourceState {
    Open(Box<GrowingFile<StreamSummary>>),
    Closed(Result<Vec<FileFacts>, Error>),
    Files(Folder),
}

impl Source {
    pub fn new(path: &Path, wants_new_start: bool) -> Self {
        let name = if path == STDIN { "stdin".to_owned() } else { path.to_string_lossy().into_owned() };
        let state = SourceState::Files(Folder::new(path, wants_new_start));
        Self { path: path.to_owned(), name, wants_new_start, state, has_unreported_input: false }
    }

    /// Reads what is new, and says whether anything was. A pipe sends its bytes to `messages`, with `index`.
    pub fn poll(&mut self, index: usize, messages: &SyncSender<(usize, PipeMessage)>) -> bool {
        let SourceState::Files(folder) = &mut self.state else {
            return std::mem::take(&mut self.has_unreported_input);
        };
        let is_pipe = self.path == Path::new(STDIN)
            || self.path.metadata().is_ok_and(|about| !about.is_file() && !about.is_dir());
        if !(is_pipe && folder.has_seen_nothing()) {
            return folder.poll();
        }
        self.state = if self.wants_new_start {
            let cause =
                "--new-start cannot tell what in a pipe is old; have its writer send only what is new";
            SourceState::Closed(Err(Error::log(&self.name, cause)))
        } else {
            pipe::spawn(index, &self.path, self.name.clone(), messages.clone());
            SourceState::Open(Box::new(GrowingFile::new(Location::new(&self.name))))
        };
        false
    }

    pub fn receive(&mut self, message: PipeMessage) {
        let SourceState::Open(text) = &mut self.state else { return };
        self.has_unreported_input = true;
        let outcome = match message {
            PipeMessage::Bytes(bytes) => match text.push(&bytes) {
                Ok(()) => return,
                Err(error) => Err(Error::log(&self.name, error)),
            },
            PipeMessage::End => {
                text.so_far().map(|text| vec![text]).map_err(|error| Error::log(&self.name, error))
            }
            PipeMessage::Whole(texts) => texts,
        };
        self.state = SourceState::Closed(outcome);
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    fn folder(&self) -> Option<&Folder> {
        if let SourceState::Files(folder) = &self.state { Some(folder) } else { None }
    }

    pub fn is_pipe(&self) -> bool {
        self.folder().is_none()
    }

    pub fn last_write(&self) -> Option<LastWrite> {
        self.folder()?.last_write()
    }

    pub fn has_new_start(&self) -> bool {
        self.folder().is_some_and(Folder::has_new_start)
    }

    /// Whether `--new-start` has left out all of this source so far.
    pub fn has_nothing_new(&self) -> bool {
        self.wants_new_start && self.folder().is_some_and(|folder| folder.texts().is_empty())
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.state, SourceState::Closed(_))
    }

    /// Whether there is an error that waiting will not fix.
    pub fn has_failed(&self) -> bool {
        match &self.state {
            SourceState::Open(_) => false,
            SourceState::Closed(outcome) => outcome.is_err(),
            SourceState::Files(folder) => folder.has_failed(),
        }
    }

    pub fn failures(&self) -> Vec<Error> {
        match &self.state {
            SourceState::Open(text) => {
                text.so_far().err().map(|error| Error::log(&self.name, error)).into_iter().collect()
            }
            SourceState::Closed(outcome) => outcome.as_ref().err().cloned().into_iter().collect(),
            SourceState::Files(folder) => folder.failures(),
        }
    }

    pub fn texts(&self) -> (String, Vec<FileFacts>) {
        let texts = match &self.state {
            SourceState::Open(text) => text.so_far().into_iter().collect(),
            SourceState::Closed(outcome) => outcome.clone().unwrap_or_default(),
            SourceState::Files(folder) => folder.texts(),
        };
        (self.name.clone(), texts)
    }
}
