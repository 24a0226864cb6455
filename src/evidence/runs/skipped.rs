//! The files that gave no run, why, and which of those are errors.

use super::identity::{self, Identity};
use crate::error::Error;
use crate::evidence::log::messages::event::Event;
use crate::evidence::log::summary::Summary;
use crate::input::{Exclusion, Location, Lookalike, Naming, Text};
use crate::model::{Evidence, ProblemKind, words};

#[derive(Debug, Clone)]
pub(crate) struct Skipped {
    pub location: Location,
    pub reason: Reason,
    pub(super) argument: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Reason {
    /// It is nothing that bootdiff knows.
    Unrelated,
    Excluded,
    /// It holds only this, which `--evidence` does not ask for.
    Unwanted(Evidence),
    Unreadable {
        cause: String,
        is_argument: bool,
    },
    Lookalike(Lookalike),
    /// It should be the log of the apiserver with this key, and has nothing.
    NotCollected {
        instead: Lookalike,
        key: String,
    },
    /// All of its records are in the file or run of this name.
    Duplicate(String),
    TerminationLog,
    /// Its name is that of a companion or of an extension server.
    NamedOtherwise,
    /// It is the log of this component.
    Foreign(String),
    /// It has only this error.
    Anonymous(String),
}

impl Skipped {
    /// Why a text is left out, should none of its streams be taken.
    pub(super) fn new(text: &Text<Summary>, identity: &Identity, argument: usize, is_argument: bool) -> Self {
        let any =
            |wanted: fn(Event) -> bool| text.streams.iter().find_map(|(_, summary)| summary.any(wanted));
        let is_proven = text.streams.iter().any(|(_, summary)| summary.is_proven);
        let reason = match (&text.failure, text.lookalike) {
            (Some(cause), _) => Reason::Unreadable { cause: cause.clone(), is_argument },
            (_, Some(instead @ (Lookalike::Empty | Lookalike::ClientError)))
                if instead == Lookalike::ClientError || text.streams.is_empty() =>
            {
                if !is_argument && should_be_log(&text.location, identity, instead) {
                    Reason::NotCollected { instead, key: identity.key.clone() }
                } else {
                    Reason::Lookalike(instead)
                }
            }
            _ if identity.is_termination_log && !is_argument && !text.streams.is_empty() => {
                Reason::TerminationLog
            }
            _ if identity.naming == Naming::Lookalike && is_proven => Reason::NamedOtherwise,
            _ if is_proven => Reason::Unrelated,
            (_, Some(lookalike)) if lookalike != Lookalike::Empty => Reason::Lookalike(lookalike),
            _ => {
                let component = any(|event| event == Event::Foreign).map(|(name, _)| Reason::Foreign(name));
                let error =
                    || any(|event| matches!(event, Event::BareError | Event::Problem(ProblemKind::Fatal, _)));
                component.or_else(|| Some(Reason::Anonymous(error()?.1))).unwrap_or(Reason::Unrelated)
            }
        };
        Self { location: text.location.clone(), reason, argument }
    }

    /// kubectl logs its own errors as klog records.
    pub(super) fn may_be_log(&self) -> bool {
        !matches!(
            self.reason,
            Reason::TerminationLog | Reason::NotCollected { .. } | Reason::Lookalike(Lookalike::ClientError)
        )
    }

    /// A file that was not collected does no harm if its pod has another log.
    pub(super) fn excuse_if(&mut self, has_other_log: impl Fn(&str) -> bool) {
        if let Reason::NotCollected { instead, key } = &self.reason
            && has_other_log(key)
        {
            self.reason = Reason::Lookalike(*instead);
        }
    }

    /// The error, if a run may be lost with this file.
    pub(super) fn error(&self) -> Option<Error> {
        let offer = match self.reason {
            Reason::Unreadable { is_argument: true, .. } => String::new(),
            Reason::Unreadable { .. } | Reason::NotCollected { .. } => {
                format!(", or leave it out with --exclude {}", words::shell(&self.glob()))
            }
            _ => return None,
        };
        Some(Error::log(&self.location.to_string(), format!("{}{offer}", self.why())))
    }

    /// What to tell of a copy that the user may take for another run.
    pub(super) fn notice(&self) -> Option<String> {
        matches!(self.reason, Reason::Duplicate(_))
            .then(|| format!("{} is not judged again: {}", self.location, self.why()))
    }

    /// With its folder, since other apiservers' logs may have the same name.
    fn glob(&self) -> String {
        let is_named_log = Identity::from_location(&self.location).naming == Naming::Apiserver;
        Exclusion::glob_for(&self.location, if is_named_log { 2 } else { 1 })
    }

    pub fn why(&self) -> String {
        match &self.reason {
            Reason::Unrelated => "it has no kube-apiserver records".to_owned(),
            Reason::Excluded => "--exclude names it".to_owned(),
            Reason::Unwanted(evidence) => format!("it holds `{evidence}`, which --evidence leaves out"),
            Reason::Unreadable { cause, .. } => cause.clone(),
            Reason::Lookalike(lookalike) => what_it_is(*lookalike).to_owned(),
            Reason::NotCollected { instead, .. } => {
                format!("it is named as an apiserver's log, but {}", what_it_is(*instead))
            }
            Reason::Duplicate(original) => format!("all of its records are in {original}"),
            Reason::TerminationLog => {
                "a termination log repeats what the apiserver's pod logged; to judge it, pass it by name"
                    .to_owned()
            }
            Reason::NamedOtherwise => {
                "its name says that another program wrote it; if it is kube-apiserver's, pass it by name"
                    .to_owned()
            }
            Reason::Foreign(component) => format!("it looks like {component}'s log; pass kube-apiserver's"),
            Reason::Anonymous(error) => format!(
                "it has only an error, `{error}`, and does not say which program's; if that is kube-apiserver, name the file kube-apiserver.log"
            ),
        }
    }
}

/// A manifest, a key or a lock may have the apiserver's name too.
fn should_be_log(location: &Location, identity: &Identity, instead: Lookalike) -> bool {
    let file = location.steps().pop().unwrap_or_default();
    let plain = identity::uncompressed(&file);
    let has_ending = |endings: &[&str]| endings.iter().any(|ending| plain.ends_with(ending));
    let is_log = identity::stem(&file) != plain
        || has_ending(&[".json", ".jsonl", ".csv"])
        || (instead == Lookalike::ClientError && !has_ending(&[".yaml", ".yml"]));
    is_log && identity.naming == Naming::Apiserver && !identity.is_previous && !identity.is_termination_log
}

pub(super) fn what_it_is(lookalike: Lookalike) -> &'static str {
    match lookalike {
        Lookalike::Empty => "it is empty; check the command that saved it",
        Lookalike::ClientError => {
            "it holds only an error from the command that should have saved it; collect it again"
        }
        Lookalike::AuditLog => "it looks like an audit log, but has no whole event",
        Lookalike::Baseline => "it is a baseline, not a log; `check` and `accept` take one after -b",
        Lookalike::Dump => {
            "it has Kubernetes objects, but none that the apiserver stored and that bootdiff compares"
        }
        Lookalike::Table => {
            "it is a table for people to read; run that `kubectl get` or `helm list` again with `-o json`"
        }
        Lookalike::BinaryJournal => "it is a binary journal; pass what `journalctl --file` prints for it",
    }
}

/// Names what `--exclude` left out, if anything.
pub(super) fn exclusion_notice(skipped: &[Skipped]) -> Option<String> {
    let excluded = skipped.iter().filter(|file| file.reason == Reason::Excluded).map(|file| &file.location);
    excluded.clone().next().map(|_| format!("--exclude leaves out {}", words::some(excluded, 3)))
}

/// The error for an argument that gave nothing but these files.
pub(super) fn nothing_found(name: &str, skipped: &[&Skipped]) -> Error {
    const LOOKED_FOR: &str = "looked for its klog records, such as `Version:`, `Adding GroupVersion` and `allocated clusterIPs`, as text or JSON";
    let cause = match skipped {
        [] => "it holds no files".to_owned(),
        [only] if only.location.to_string() == name => match only.reason {
            Reason::Unrelated => format!("it is not a kube-apiserver log: {LOOKED_FOR}"),
            _ => only.why(),
        },
        files => {
            let known = files.iter().find(|file| file.reason != Reason::Unrelated);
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
