//! Reads standard input or a named pipe on a thread of its own, since a read can block for ever.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;
use std::sync::atomic::AtomicU64;
use std::sync::mpsc::SyncSender;

use crate::error::Error;
use crate::evidence::{FileFacts, StreamSummary};
use crate::input::{GrowingFile, Reader, STDIN, describe};

/// What a pipe's thread sends.
pub(super) enum PipeMessage {
    Bytes(Vec<u8>),
    End,
    /// The result for input that must be read as a whole, such as an archive, or the error that ended the
    /// reading.
    Whole(Result<Vec<FileFacts>, Error>),
}

pub(super) fn spawn(index: usize, path: &Path, name: String, messages: SyncSender<(usize, PipeMessage)>) {
    let path = path.to_owned();
    std::thread::spawn(move || {
        let send = |bytes: &[u8]| messages.send((index, PipeMessage::Bytes(bytes.to_vec()))).is_ok();
        let outcome = if path.as_os_str() == STDIN {
            relay(&name, &mut io::stdin().lock(), send)
        } else {
            File::open(&path)
                .map_err(|error| Error::log(&name, describe(&error)))
                .and_then(|mut pipe| relay(&name, &mut pipe, send))
        };
        _ = messages.send((index, outcome.transpose().map_or(PipeMessage::End, PipeMessage::Whole)));
    });
}

fn relay(
    name: &str,
    pipe: &mut dyn Read,
    send: impl Fn(&[u8]) -> bool,
) -> Result<Option<Vec<FileFacts>>, Error> {
    let (mut buffer, mut is_first) = (vec![0; 1 << 16], true);
    loop {
        let bytes = match pipe.read(&mut buffer) {
            Ok(count) => &buffer[..count],
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Err(error) => return Err(Error::log(name, describe(&error))),
        };
        if std::mem::take(&mut is_first) && !GrowingFile::<StreamSummary>::can_read_incrementally(bytes) {
            return Reader::new(&AtomicU64::new(0))
                .stream(name, &mut Cursor::new(bytes).chain(pipe))
                .map(Some);
        }
        if bytes.is_empty() || !send(bytes) {
            return Ok(None);
        }
    }
}
