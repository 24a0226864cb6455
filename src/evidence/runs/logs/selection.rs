//! Decides which streams in some files are an apiserver's. A stream qualifies by a record that only
//! kube-apiserver logs, or by the name of its file, pod or container.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::history::LogHistory;
use super::sequence;
use crate::evidence::log::messages::event::Event;
use crate::evidence::log::summary::Summary;
use crate::evidence::runs::path_info::PathInfo;
use crate::evidence::runs::skipped::Skipped;
use crate::input::{Location, NamedProgram, Origin, ScannedFile};

/// A scanned file that may hold logs, with the argument that led to it.
pub(crate) struct LogFile {
    pub text: ScannedFile<Summary>,
    pub argument: usize,
    /// The argument names this very file, and not a folder or an archive.
    pub is_argument: bool,
}

#[derive(Default)]
pub(crate) struct Selection {
    pub histories: Vec<LogHistory>,
    pub skipped: Vec<Skipped>,
}

/// One origin's records in a group of files, such as a log and its rotations.
#[derive(Default)]
struct CandidateStream {
    pieces: Vec<LogHistory>,
    named_program: NamedProgram,
    /// `named_program` comes from a container's name, and so is certain.
    is_container: bool,
    /// The stream is the only one in a file that an argument names.
    is_argument: bool,
    /// The name has `kube-apiserver`, and not only `apiserver`, which any application may use.
    has_full_name: bool,
}

impl CandidateStream {
    fn is_apiserver(&self) -> bool {
        let any = |test: &dyn Fn(&Summary) -> bool| self.pieces.iter().any(|piece| test(&piece.summary));
        if any(&|summary| summary.is_surely_apiserver) {
            return match self.named_program {
                // Operators quote the apiserver, and extension servers share its code. But a pod's name may
                // only look like theirs, since it ends in its node's name.
                NamedProgram::RelatedProgram => {
                    self.is_argument || (!self.is_container && any(&shows_whole_start))
                }
                NamedProgram::Apiserver | NamedProgram::Other => true,
            };
        }
        match self.named_program {
            _ if any(&|summary| summary.has(|event| event == Event::OtherComponent)) => false,
            NamedProgram::Apiserver if !self.has_full_name && !self.is_argument => any(&|summary| {
                shows_requests(summary) || summary.has(|it| it.begins_start() || it.is_fatal())
            }),
            NamedProgram::Apiserver => any(&|summary| summary.records > 0 || summary.has(Event::is_problem)),
            NamedProgram::RelatedProgram => false,
            // Extension apiservers log the same records, so these count only in a file that an argument names.
            NamedProgram::Other => self.is_argument && any(&shows_requests),
        }
    }
}

fn shows_whole_start(summary: &Summary) -> bool {
    [Event::Version, Event::Admission, Event::Serving].iter().all(|&step| summary.has(|event| event == step))
}

fn shows_requests(summary: &Summary) -> bool {
    summary.records > 0
        && summary
            .has(|event| event.shows_activity() && !matches!(event, Event::Serving | Event::GroupVersion))
}

/// Finds the apiservers in a group of files. Each file counts as skipped until one of its streams is taken.
pub(crate) fn select(texts: Vec<LogFile>) -> Selection {
    let mut candidates = BTreeMap::<(String, Origin), CandidateStream>::new();
    let mut skipped = BTreeMap::<Location, Skipped>::new();
    let mut unreadable = BTreeSet::new();
    for given in texts {
        let path_info = PathInfo::from_location(&given.text.location);
        let why = Skipped::new(&given.text, &path_info, given.argument, given.is_argument);
        let may_be_log = why.may_be_log();
        skipped.insert(given.text.location.clone(), why);
        if given.text.failure.is_some() {
            unreadable.insert(path_info.key);
        } else if may_be_log {
            add_streams(given, &path_info, &mut candidates);
        }
    }

    let mut apiservers = BTreeMap::<(String, String), Vec<LogHistory>>::new();
    for ((key, _), candidate) in candidates.into_iter().filter(|(_, candidate)| candidate.is_apiserver()) {
        for piece in candidate.pieces {
            skipped.remove(&piece.files[0]);
            apiservers.entry((key.clone(), piece.label())).or_default().push(piece);
        }
    }
    let labels_by_key = apiservers.keys().map(|(key, _)| key.clone()).counts();
    let mut skipped = skipped.into_values().collect_vec();
    skipped.iter_mut().for_each(|file| file.ignore_if_pod_has_log(|key| labels_by_key.contains_key(key)));

    let mut histories = Vec::new();
    // If one file of a log is unreadable, the log must not be judged on its other files.
    for ((key, _), streams) in apiservers.into_iter().filter(|((key, _), _)| !unreadable.contains(key)) {
        let (arranged, duplicates) = sequence::arrange(streams);
        let shares_text = labels_by_key[&key] > 1;
        histories.extend(arranged.into_iter().map(|history| LogHistory { shares_text, ..history }));
        skipped.extend(duplicates);
    }
    Selection { histories, skipped }
}

fn add_streams(
    given: LogFile,
    path_info: &PathInfo,
    candidates: &mut BTreeMap<(String, Origin), CandidateStream>,
) {
    let LogFile { text, argument, is_argument } = given;
    let is_argument = is_argument && text.streams.len() == 1;
    let has_section =
        text.streams.iter().any(|(origin, summary)| origin.is_apiserver() && summary.records > 0);
    for (origin, summary) in text.streams {
        // If the file has a section for the apiserver, records outside any pod's section are only quotations.
        let is_unlabelled = origin.cluster.is_empty() && origin.instance.is_empty();
        if origin.is_audit() || (has_section && is_unlabelled && !origin.is_apiserver()) {
            continue;
        }
        let (named_program, is_container) = match origin.named_program() {
            // The path names the writer, so anything that looks like a label in the file is part of a
            // quotation.
            _ if path_info.pod.is_some() || path_info.named_program == NamedProgram::RelatedProgram => {
                (path_info.named_program, path_info.pod.is_some())
            }
            NamedProgram::Other if has_section || origin.is_other_component() => (NamedProgram::Other, false),
            NamedProgram::Other => (path_info.named_program, false),
            named_program => (named_program, origin.names_container()),
        };
        let writer = if path_info.pod.is_some() { Origin::default() } else { origin.clone() };
        let has_full_name = [&path_info.key, &origin.instance, &origin.component].iter().any(|name| {
            ["kube-apiserver", "kube_apiserver", "daemon-apiserver"].iter().any(|it| name.contains(it))
        });
        let candidate = candidates.entry((path_info.key.clone(), origin)).or_default();
        candidate.has_full_name = has_full_name;
        (candidate.named_program, candidate.is_container, candidate.is_argument) =
            (named_program, is_container, is_argument);
        candidate.pieces.push(LogHistory {
            argument,
            files: vec![text.location.clone()],
            path_info: path_info.clone(),
            summary,
            cluster: writer.cluster,
            instance: writer.instance,
            shares_text: false,
            is_named: named_program == NamedProgram::Apiserver,
        });
    }
}
