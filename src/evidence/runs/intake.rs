//! Sorts scanned files into logs and attachments, which are audit logs and dumps. Skips what `--evidence`
//! leaves out.

use super::logs::selection::LogFile;
use super::path_info;
use super::path_info::PathInfo;
use super::skipped::{SkipReason, Skipped, what_it_is};
use crate::evidence::attach::attachment::Attachment;
use crate::evidence::attach::facts::{StreamSummary, separate};
use crate::evidence::log::messages::event::Event;
use crate::evidence::log::summary::Summary;
use crate::input;
use crate::input::{Location, NamedProgram, NonLog};
use crate::model::{Evidence, EvidenceSet};

/// One file, or one member of an archive, as it was read.
pub(crate) type FileFacts = input::ScannedFile<StreamSummary>;

/// A scanned file, with the argument that led to it.
pub(super) struct InputFile {
    pub text: FileFacts,
    pub argument: usize,
    /// The argument names this file or its archive, and not a folder.
    pub is_named: bool,
}

#[derive(Default)]
pub(super) struct SortedFiles {
    pub logs: Vec<LogFile>,
    /// Each attachment with the index of its argument.
    pub attachments: Vec<(usize, Attachment)>,
    pub skipped: Vec<Skipped>,
}

impl SortedFiles {
    pub fn new(texts: Vec<InputFile>, wanted: EvidenceSet) -> Self {
        let mut intake = Self::default();
        texts.into_iter().for_each(|text| intake.add(text, wanted));
        intake
    }

    fn add(&mut self, InputFile { text, argument, is_named }: InputFile, wanted: EvidenceSet) {
        let (text, mut attachments) = separate(text);
        let is_argument = is_named && !text.location.is_in_archive();
        if attachments.is_empty()
            && !is_argument
            && let Some(failed) = failed_collection(&text).filter(|it| wanted.contains(it.evidence()))
        {
            return self.attachments.push((argument, failed));
        }
        let mut may_be_log = attachments.is_empty() || !text.streams.is_empty();
        if let Some(cause) = &text.failure
            && let Some(evidence) = evidence_in(&text.location, text.non_log)
        {
            attachments.push(Attachment::damaged(text.location.clone(), evidence, cause.clone()));
            may_be_log = false;
        }
        // With `--evidence log`, a dump or an audit log is not parsed, and only its first bytes show what it is.
        let unparsed = looks_like(text.non_log).filter(|&evidence| !wanted.contains(evidence));
        if unparsed.is_some() && text.failure.is_none() {
            may_be_log &= text.streams.iter().any(|(_, log)| log.records > 0);
        }
        let held = attachments.first().map(Attachment::evidence).or(unparsed).unwrap_or(Evidence::Log);
        attachments.retain(|it| wanted.contains(it.evidence()));
        // An archive that cannot be read may hold anything.
        let may_be_wanted = || {
            text.failure.is_some()
                && PathInfo::from_location(&text.location).named_program != NamedProgram::Apiserver
        };
        if may_be_log && (wanted.contains(Evidence::Log) || may_be_wanted()) {
            self.logs.push(LogFile { text, argument, is_argument });
        } else if attachments.is_empty() {
            let is_nothing = held == Evidence::Log && text.streams.is_empty();
            let reason = if is_nothing { SkipReason::Unrelated } else { SkipReason::Unwanted(held) };
            self.skipped.push(Skipped { location: text.location, reason, argument });
        }
        self.attachments.extend(attachments.into_iter().map(|it| (argument, it)));
    }
}

/// A file whose name has one of these words is meant as a dump.
const DUMP_WORDS: [&str; 12] = [
    "all",
    "cluster",
    "crds",
    "deployments",
    "dump",
    "helm",
    "nodes",
    "objects",
    "pods",
    "resources",
    "services",
    "workloads",
];

/// A file that is named as a dump or an audit log, and is empty or has only the error of kubectl or helm.
fn failed_collection(text: &input::ScannedFile<Summary>) -> Option<Attachment> {
    let has_only_an_error =
        |log: &Summary| log.records == 0 && log.has(|event| event == Event::HeaderlessError);
    let instead = match (text.non_log, &text.streams[..]) {
        _ if text.failure.is_some() => return None,
        (Some(NonLog::Empty), []) => NonLog::Empty,
        (Some(NonLog::ClientError), _) => NonLog::ClientError,
        (None, [(_, log)]) if has_only_an_error(log) => NonLog::ClientError,
        _ => return None,
    };
    let file = text.location.steps().pop()?.to_lowercase();
    let (stem, extension) = path_info::uncompressed(&file).rsplit_once('.')?;
    let has_word = |words: &[&str]| stem.split(['-', '_', '.']).any(|word| words.contains(&word));
    let evidence = match extension {
        _ if PathInfo::from_location(&text.location).named_program == NamedProgram::Apiserver => return None,
        "log" | "json" | "jsonl" if has_word(&["audit"]) => Evidence::Audit,
        "json" | "yaml" | "yml" if has_word(&DUMP_WORDS) => Evidence::Objects,
        "txt" if has_word(&["dump"]) => Evidence::Objects,
        _ => return None,
    };
    Some(Attachment::not_collected(text.location.clone(), evidence, what_it_is(instead)))
}

/// Whether an unreadable file is known to be an audit log or a dump. Returns `None` if it may hold a log.
fn evidence_in(location: &Location, non_log: Option<NonLog>) -> Option<Evidence> {
    let file = location.steps().pop()?;
    let name = path_info::uncompressed(&file);
    match non_log {
        _ if PathInfo::from_location(location).named_program == NamedProgram::Apiserver => None,
        _ if looks_like(non_log).is_some() => looks_like(non_log),
        _ if name.contains("audit") && name.contains(".log") && !name.ends_with(".tar") => {
            Some(Evidence::Audit)
        }
        _ if name.ends_with(".yaml") => Some(Evidence::Objects),
        _ => None,
    }
}

fn looks_like(non_log: Option<NonLog>) -> Option<Evidence> {
    match non_log? {
        NonLog::AuditLog => Some(Evidence::Audit),
        NonLog::Dump => Some(Evidence::Objects),
        _ => None,
    }
}
