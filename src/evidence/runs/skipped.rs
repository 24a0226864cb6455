//! The files that gave no run: why each was skipped, and whether that is an error.

use super::path_info::{self, PathInfo};
use crate::error::Error;
use crate::evidence::log::messages::event::Event;
use crate::evidence::log::summary::Summary;
use crate::input::{Exclusion, Location, NamedProgram, NonLog, ScannedFile};
use crate::model::{Evidence, ProblemKind, words};

#[derive(Debug, Clone)]
pub(crate) struct Skipped {
    pub location: Location,
    pub reason: SkipReason,
    pub(super) argument: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum SkipReason {
    /// The file is nothing that bootdiff knows.
    Unrelated,
    Excluded,
    /// The file holds only this kind of evidence, which `--evidence` leaves out.
    Unwanted(Evidence),
    Unreadable {
        cause: String,
        is_argument: bool,
    },
    NotALog(NonLog),
    /// The file is named as an apiserver's log, but is empty or has only an error. `key` is its
    /// [`PathInfo::key`].
    NotCollected {
        instead: NonLog,
        key: String,
    },
    /// All of the file's records are in the file or run of this name.
    Duplicate(String),
    TerminationLog,
    /// The file is named as the log of an operator, a sidecar or an extension server.
    NamedAsRelatedProgram,
    /// The file is the log of this component.
    OtherComponent(String),
    /// The file has only this error, and nothing says which program printed it.
    UnattributedError(String),
}

impl Skipped {
    /// Works out why a file is skipped, in case none of its streams turns out to be an apiserver's.
    pub(super) fn new(
        text: &ScannedFile<Summary>,
        path_info: &PathInfo,
        argument: usize,
        is_argument: bool,
    ) -> Self {
        let is_surely_apiserver = text.streams.iter().any(|(_, summary)| summary.is_surely_apiserver);
        let reason = match (&text.failure, text.non_log) {
            (Some(cause), _) => SkipReason::Unreadable { cause: cause.clone(), is_argument },
            (_, Some(instead @ (NonLog::Empty | NonLog::ClientError)))
                if instead == NonLog::ClientError || text.streams.is_empty() =>
            {
                if !is_argument && should_be_log(&text.location, path_info, instead) {
                    SkipReason::NotCollected { instead, key: path_info.key.clone() }
                } else {
                    SkipReason::NotALog(instead)
                }
            }
            _ if path_info.is_termination_log && !is_argument && !text.streams.is_empty() => {
                SkipReason::TerminationLog
            }
            _ if path_info.named_program == NamedProgram::RelatedProgram && is_surely_apiserver => {
                SkipReason::NamedAsRelatedProgram
            }
            _ if is_surely_apiserver => SkipReason::Unrelated,
            (_, Some(non_log)) if non_log != NonLog::Empty => SkipReason::NotALog(non_log),
            _ => reason_from_records(text),
        };
        Self { location: text.location.clone(), reason, argument }
    }

    /// Whether the user named this very file. `names` are the arguments.
    pub(super) fn is_argument(&self, names: &[String]) -> bool {
        names[self.argument] == self.location.to_string()
    }

    /// Whether the file's streams are worth examining. kubectl's errors are not, though they are klog records.
    pub(super) fn may_be_log(&self) -> bool {
        !matches!(
            self.reason,
            SkipReason::TerminationLog
                | SkipReason::NotCollected { .. }
                | SkipReason::NotALog(NonLog::ClientError)
        )
    }

    /// An empty log is no error if its pod has another log. `has_other_log` is given the file's
    /// [`PathInfo::key`].
    pub(super) fn ignore_if_pod_has_log(&mut self, has_other_log: impl Fn(&str) -> bool) {
        if let SkipReason::NotCollected { instead, key } = &self.reason
            && has_other_log(key)
        {
            self.reason = SkipReason::NotALog(*instead);
        }
    }

    /// An error, if skipping this file may lose a run.
    pub(super) fn error(&self) -> Option<Error> {
        let offer = match self.reason {
            SkipReason::Unreadable { is_argument: true, .. } => String::new(),
            SkipReason::Unreadable { .. } | SkipReason::NotCollected { .. } => {
                format!(", or leave it out with --exclude {}", words::shell(&self.glob()))
            }
            _ => return None,
        };
        Some(Error::log(&self.location.to_string(), format!("{}{offer}", self.why())))
    }

    /// A notice for a copy, which the user may have meant as a further run.
    pub(super) fn notice(&self) -> Option<String> {
        matches!(self.reason, SkipReason::Duplicate(_))
            .then(|| format!("{} is not judged again: {}", self.location, self.why()))
    }

    /// A glob for `--exclude`. For a log it includes the folder, since other apiservers' logs may have the same
    /// name.
    fn glob(&self) -> String {
        let is_named_log = PathInfo::from_location(&self.location).named_program == NamedProgram::Apiserver;
        Exclusion::glob_for(&self.location, if is_named_log { 2 } else { 1 })
    }

    pub fn why(&self) -> String {
        match &self.reason {
            SkipReason::Unrelated => "it has no kube-apiserver records".to_owned(),
            SkipReason::Excluded => "--exclude names it".to_owned(),
            SkipReason::Unwanted(evidence) => format!("it holds `{evidence}`, which --evidence leaves out"),
            SkipReason::Unreadable { cause, .. } => cause.clone(),
            SkipReason::NotALog(non_log) => what_it_is(*non_log).to_owned(),
            SkipReason::NotCollected { instead, .. } => {
                format!("it is named as an apiserver's log, but {}", what_it_is(*instead))
            }
            SkipReason::Duplicate(original) => format!("all of its records are in {original}"),
            SkipReason::TerminationLog => {
                "a termination log repeats what the apiserver's pod logged; to judge it, pass it by name"
                    .to_owned()
            }
            SkipReason::NamedAsRelatedProgram => {
                "its name says that another program wrote it; if it is kube-apiserver's, pass it by name"
                    .to_owned()
            }
            SkipReason::OtherComponent(component) => {
                format!("it looks like {component}'s log; pass kube-apiserver's")
            }
            SkipReason::UnattributedError(error) => format!(
                "it has only an error, `{error}`, and does not say which program's; if that is kube-apiserver, name the file kube-apiserver.log"
            ),
        }
    }
}

/// Why a log that shows no sign of kube-apiserver is left out.
fn reason_from_records(text: &ScannedFile<Summary>) -> SkipReason {
    let find = |wanted: fn(Event) -> bool| text.streams.iter().find_map(|(_, summary)| summary.any(wanted));
    if let Some((component, _)) = find(|event| event == Event::OtherComponent) {
        return SkipReason::OtherComponent(component);
    }
    let fatal = find(|event| matches!(event, Event::HeaderlessError | Event::Problem(ProblemKind::Fatal, _)));
    fatal.map_or(SkipReason::Unrelated, |(_, error)| SkipReason::UnattributedError(error))
}

/// Whether a file with no records was meant as an apiserver's log. A manifest, a key or a lock may have the
/// apiserver's name too.
fn should_be_log(location: &Location, path_info: &PathInfo, instead: NonLog) -> bool {
    let file = location.steps().pop().unwrap_or_default();
    let plain = path_info::uncompressed(&file);
    let has_ending = |endings: &[&str]| endings.iter().any(|ending| plain.ends_with(ending));
    let is_log = path_info::stem(&file) != plain
        || has_ending(&[".json", ".jsonl", ".csv"])
        || (instead == NonLog::ClientError && !has_ending(&[".yaml", ".yml"]));
    is_log
        && path_info.named_program == NamedProgram::Apiserver
        && !path_info.is_previous
        && !path_info.is_termination_log
}

pub(super) fn what_it_is(non_log: NonLog) -> &'static str {
    match non_log {
        NonLog::Empty => "it is empty; check the command that saved it",
        NonLog::ClientError => {
            "it holds only an error from the command that should have saved it; collect it again"
        }
        NonLog::AuditLog => "it looks like an audit log, but has no whole event",
        NonLog::Baseline => "it is a baseline, not a log; `check` and `accept` take one after -b",
        NonLog::Dump => {
            "it has Kubernetes objects, but none that the apiserver stored and that bootdiff compares"
        }
        NonLog::Table => {
            "it is a table for people to read; run that `kubectl get` or `helm list` again with `-o json`"
        }
        NonLog::BinaryJournal => "it is a binary journal; pass what `journalctl --file` prints for it",
    }
}

/// A notice that names what `--exclude` left out, if anything.
pub(super) fn exclusion_notice(skipped: &[Skipped]) -> Option<String> {
    let excluded =
        skipped.iter().filter(|file| file.reason == SkipReason::Excluded).map(|file| &file.location);
    excluded.clone().next().map(|_| format!("--exclude leaves out {}", words::some(excluded, 3)))
}

/// The error for an argument that gave nothing but these files.
pub(super) fn nothing_found(name: &str, skipped: &[&Skipped]) -> Error {
    const LOOKED_FOR: &str = "looked for its klog records, such as `Version:`, `Adding GroupVersion` and `allocated clusterIPs`, as text or JSON";
    let cause = match skipped {
        [] => "it holds no files".to_owned(),
        [only] if only.location.to_string() == name => match only.reason {
            SkipReason::Unrelated => format!("it is not a kube-apiserver log: {LOOKED_FOR}"),
            _ => only.why(),
        },
        files => {
            let known = files.iter().find(|file| file.reason != SkipReason::Unrelated);
            let hint =
                known.map(|file| format!(". Of {}: {}", file.location, file.why())).unwrap_or_default();
            let count = if files.len() == 1 {
                "its one file".to_owned()
            } else {
                format!("its {} files", files.len())
            };
            format!("no kube-apiserver log is in {count}: {LOOKED_FOR}{hint}")
        }
    };
    Error::log(name, cause)
}
