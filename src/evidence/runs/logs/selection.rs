//! Picks the apiserver's streams from some texts: on proof, or on an exact name.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::history::LogHistory;
use super::sequence;
use super::sequence::Duplicate;
use crate::evidence::log::messages::event::Event;
use crate::evidence::log::summary::Summary;
use crate::evidence::runs::path_info::PathInfo;
use crate::evidence::runs::skipped::{SkipReason, Skipped};
use crate::input::{Location, NamedProgram, Origin, ScannedFile};

/// The logs in a text, and how the user came to give it.
pub(crate) struct LogFile {
    pub text: ScannedFile<Summary>,
    pub argument: usize,
    /// It is the argument itself, and was not found in a folder or archive.
    pub is_argument: bool,
}

#[derive(Default)]
pub(crate) struct Selection {
    pub histories: Vec<LogHistory>,
    pub skipped: Vec<Skipped>,
}

/// Streams that belong together if they turn out to be an apiserver's.
#[derive(Default)]
struct CandidateStream {
    pieces: Vec<LogHistory>,
    named_program: NamedProgram,
    /// The name is a container's, and so leaves no doubt.
    is_container: bool,
    /// The stream is all of a file that was asked for.
    is_argument: bool,
    /// The name says `kube-apiserver`, and not only `apiserver` as any application's may.
    has_full_name: bool,
}

impl CandidateStream {
    fn is_apiserver(&self) -> bool {
        let any = |test: &dyn Fn(&Summary) -> bool| self.pieces.iter().any(|piece| test(&piece.summary));
        if any(&|summary| summary.is_surely_apiserver) {
            return match self.named_program {
                // Operators quote the apiserver, and extension servers share its code. A node may have any name.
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
            // What any apiserver logs, extension ones too, will do only for a file that was asked for.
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
    // With a part unreadable, the rest of the same log must not pass.
    for ((key, _), streams) in apiservers.into_iter().filter(|((key, _), _)| !unreadable.contains(key)) {
        let (arranged, duplicates) = sequence::arrange(streams);
        let shares_text = labels_by_key[&key] > 1;
        histories.extend(arranged.into_iter().map(|history| LogHistory { shares_text, ..history }));
        skipped.extend(duplicates.into_iter().map(|Duplicate { argument, file, original }| Skipped {
            location: file,
            reason: SkipReason::Duplicate(original.to_string()),
            argument,
        }));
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
        // Beside a section for the apiserver, the rest can only quote it.
        let is_unlabelled = origin.cluster.is_empty() && origin.instance.is_empty();
        if origin.is_audit() || (has_section && is_unlabelled && !origin.is_apiserver()) {
            continue;
        }
        let (named_program, is_container) = match origin.named_program() {
            // What looks like a label there is part of a quotation.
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
