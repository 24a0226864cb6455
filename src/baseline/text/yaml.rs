//! Baselines as YAML text. This is the only module that names `serde_yaml`, which is no longer maintained.

use std::fs::File;
use std::io::Read;
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;

use encoding_rs::UTF_8;
use serde::de;
use serde::{Deserialize, Serialize};
pub(super) use serde_yaml::Value;

use super::lines::LineIndex;
use crate::baseline::format::baseline::Baseline;
use crate::baseline::format::document::{Document, SCHEMA};
use crate::baseline::format::origins::Origins;
use crate::baseline::format::validate::wrong_schema;
use crate::error::Error;
use crate::input::describe;
use crate::input::yaml_limits::{self, Excess};

/// Enough for a million settings. Reading a baseline takes about twenty times its size in memory.
const MAX_SIZE: usize = 64 << 20;
const TOO_LARGE: &str = "it is over 64 MiB";

/// One file of a baseline, as it is written.
#[derive(Debug, Clone, Default)]
pub(crate) struct Layer {
    pub path: String,
    /// The path with symbolic links resolved.
    pub real_path: Option<PathBuf>,
    pub text: Arc<str>,
    pub document: Arc<Document>,
    pub origins: Arc<Origins>,
}

impl Layer {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let name = path.to_string_lossy().into_owned();
        if path.is_dir() {
            return Err(Error::baseline(
                &name,
                None,
                "it is a folder; name one baseline, and let the logs follow it",
            ));
        }
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(MAX_SIZE as u64 + 1).read_to_end(&mut bytes));
        read.map_err(|error| Error::baseline(&name, None, describe(&error)))?;
        let (text, _, is_damaged) = UTF_8.decode(&bytes);
        if is_damaged || bytes.len() > MAX_SIZE {
            let cause = if bytes.len() > MAX_SIZE { TOO_LARGE } else { "it is not UTF-8 text" };
            return Err(Error::baseline(
                &name,
                None,
                format!("{cause}, so not a baseline; -b takes a file that `bootdiff learn` wrote"),
            ));
        }
        let mark = if bytes.starts_with("\u{feff}".as_bytes()) { "\u{feff}" } else { "" };
        Ok(Self { real_path: path.canonicalize().ok(), ..Self::parse(&name, format!("{mark}{text}"))? })
    }

    pub(super) fn parse(name: &str, text: String) -> Result<Self, Error> {
        let mut layer = Self { path: name.to_owned(), text: text.into(), ..Self::default() };
        let text = layer.text.trim_start_matches('\u{feff}');
        within_limits(text).map_err(|cause| Error::baseline(name, None, cause))?;
        // Not `rayon::join`: while it waits it may run another job, which may wait for this stock baseline.
        let (lines, document) = thread::scope(|scope| {
            let lines = scope.spawn(|| layer.lines());
            let document = serde_yaml::from_str(text);
            (lines.join().unwrap_or_else(|panic| resume_unwind(panic)), document)
        });
        if let Some((line, cause)) =
            lines.unreadable_key().filter(|_| lines.line_of_key("schema", None).is_some())
        {
            return Err(Error::baseline(name, Some(line), cause));
        }
        layer.document = document.map_err(|error| parse_error(name, text, &error))?;
        layer.document.validate().map_err(|(key, index, cause)| layer.error(key, index, cause))?;
        // A built-in baseline has no file that a report could point to.
        if layer.document.stock.is_none() {
            layer.origins = Arc::new(lines.origins(&layer.document));
        }
        Ok(layer)
    }

    fn lines(&self) -> LineIndex {
        LineIndex::parse(&self.path, self.text.trim_start_matches('\u{feff}'))
    }

    pub fn has_key(&self, key: &str) -> bool {
        self.lines().line_of_key(key, None).is_some()
    }

    /// An error at a top-level key, or at an item in its list.
    pub fn error(&self, key: &str, index: Option<usize>, cause: impl ToString) -> Error {
        Error::baseline(&self.path, self.lines().line_of_key(key, index), cause)
    }
}

/// Refuses to let a baseline be written that could not be read again.
pub(crate) fn ensure_readable_size(name: &str, text: &str) -> Result<(), Error> {
    let cause =
        format!("{TOO_LARGE}, which is more than bootdiff reads; learn from a dump of fewer namespaces");
    if text.len() > MAX_SIZE { Err(Error::baseline(name, None, cause)) } else { Ok(()) }
}

/// Whether a file is meant as a baseline, valid or not, rather than as a log.
pub(crate) fn looks_like_baseline(path: &Path) -> bool {
    let mut head = Vec::new();
    if !path.is_file() || File::open(path).and_then(|file| file.take(1 << 16).read_to_end(&mut head)).is_err()
    {
        return false;
    }
    let text = UTF_8.decode(&head).0;
    let has_key = |key: &str, value: fn(&str) -> bool| {
        text.lines().any(|line| {
            let rest = line.trim_start_matches(['{', ' ', '-', '"', '\'']).strip_prefix(key);
            let rest = rest.and_then(|rest| rest.trim_start_matches(['"', '\'']).strip_prefix(':'));
            rest.is_some_and(|rest| value(rest.trim_start_matches([' ', '"', '\''])))
        })
    };
    // A dump is YAML too, and the CRDs in it have a `schema`.
    let is_dump = ["apiVersion", "protoPayload", "app_version"].iter().any(|key| has_key(key, |_| true));
    let is_yaml = path.extension().is_some_and(|extension| extension == "yaml" || extension == "yml");
    !is_dump && (is_yaml || has_key("schema", |value| value.starts_with(|c: char| c.is_ascii_digit())))
}

impl Baseline {
    /// Reads a baseline. `name` stands for it in errors.
    ///
    /// # Errors
    ///
    /// If the text is not YAML, has an unknown key or a wrong value, is of a newer `schema`, or `extends` a file.
    pub fn from_yaml(name: &str, text: &str) -> Result<Self, Error> {
        let layer = Layer::parse(name, text.to_owned())?;
        let mut baseline = Self::new(layer.document.clone())
            .map_err(|(key, index, cause)| layer.error(key, index, cause))?;
        baseline.origins = layer.origins;
        Ok(baseline)
    }

    /// Writes the baseline as YAML, with one entry per line and a blank line between sections and stages.
    pub fn to_yaml(&self) -> String {
        Document::to_yaml(self)
    }
}

/// This cannot fail, since a baseline holds nothing that YAML cannot write.
pub(super) fn to_text(value: &Value) -> String {
    serde_yaml::to_string(value).unwrap_or_default()
}

pub(super) fn to_value(value: &impl Serialize) -> Value {
    serde_yaml::to_value(value).unwrap_or_default()
}

fn parse_error(name: &str, text: &str, error: &serde_yaml::Error) -> Error {
    #[derive(Deserialize)]
    struct Versioned {
        #[serde(default, deserialize_with = "crate::model::values::some_number")]
        schema: Option<u32>,
    }

    let (mut line, message) = (error.location().map(|location| location.line()), error.to_string());
    let message = message.split(" at line ").next().unwrap_or(&message);
    let is_log = ["Adding GroupVersion", ".go:"]
        .iter()
        .any(|mark| text.lines().take(20).any(|line| !line.starts_with('#') && line.contains(mark)));
    let cause = match (serde_yaml::from_str::<Versioned>(text), message.split_once("unknown field `")) {
        // A newer format may have keys that this one does not know.
        (Ok(Versioned { schema: Some(schema) }), _) if schema != SCHEMA => {
            line = LineIndex::parse(name, text).line_of_key("schema", None);
            wrong_schema(schema)
        }
        _ if is_log => {
            return Error::baseline(
                name,
                None,
                "it is a log, not a baseline; -b takes a file that `bootdiff learn LOG -o FILE` wrote, and the logs follow it",
            );
        }
        _ if text.trim().is_empty() => {
            return Error::baseline(name, None, "it is empty; write a baseline with `bootdiff learn`");
        }
        (Ok(_), Some((_, keys))) => unknown_key(keys),
        (Ok(_), None) => message.chars().take(300).collect(),
        (Err(_), _) => match serde_yaml::from_str::<de::IgnoredAny>(text) {
            Ok(_) if text.contains("schema") => message.chars().take(300).collect(),
            Ok(_) => "it is not a baseline, which begins with `schema: 1`; write one with `bootdiff learn`"
                .to_owned(),
            Err(syntax) => {
                line = syntax.location().map(|location| location.line());
                format!("it is not valid YAML: {syntax}")
            }
        },
    };
    Error::baseline(name, line, cause)
}

/// Rewords serde's "x`, expected one of `a`, `b`".
fn unknown_key(keys: &str) -> String {
    let (key, valid) = keys.split_once("`, expected").unwrap_or((keys, ""));
    let key: String = key.chars().take(80).collect();
    let likeness = |valid: &&str| strsim::jaro_winkler(&key.to_lowercase(), valid);
    match valid.split('`').skip(1).step_by(2).max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(nearest) => format!("unknown key `{key}`; the nearest valid key is `{nearest}`"),
        None => format!("unknown key `{key}`"),
    }
}

fn within_limits(text: &str) -> Result<(), &'static str> {
    if text.len() > MAX_SIZE {
        return Err(TOO_LARGE);
    }
    yaml_limits::check(text).map_err(|excess| match excess {
        Excess::Brackets => "its brackets are nested more than 128 deep",
        Excess::Aliases => "its aliases expand far beyond its own size, as in an alias bomb",
    })
}
