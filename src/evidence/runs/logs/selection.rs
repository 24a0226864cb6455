//! Picks the apiserver's streams from some texts: on proof, or on an exact name.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::history::LogHistory;
use super::sequence;
use super::sequence::Duplicate;
use crate::evidence::log::messages::event::Event;
use crate::evidence::log::summary::Summary;
use crate::evidence::runs::identity::Identity;
use crate::evidence::runs::skipped::{SkipReason, Skipped};
use crate::input::{Location, Naming, Origin, ScannedFile};

/// The logs in a text, and how the user came to give it.
pub(crate) struct Given {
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
struct Contender {
    pieces: Vec<LogHistory>,
    naming: Naming,
    /// The name is a container's, and so leaves no doubt.
    is_container: bool,
    /// The stream is all of a file that was asked for.
    is_argument: bool,
    /// The name says `kube-apiserver`, and not only `apiserver` as any application's may.
    has_full_name: bool,
}

impl Contender {
    fn is_apiserver(&self) -> bool {
        let any = |test: &dyn Fn(&Summary) -> bool| self.pieces.iter().any(|piece| test(&piece.summary));
        if any(&|summary| summary.is_proven) {
            return match self.naming {
                // Operators quote the apiserver, and extension servers share its code. A node may have any name.
                Naming::Lookalike => self.is_argument || (!self.is_container && any(&shows_whole_start)),
                Naming::Apiserver | Naming::Other => true,
            };
        }
        match self.naming {
            _ if any(&|summary| summary.has(|event| event == Event::Foreign)) => false,
            Naming::Apiserver if !self.has_full_name && !self.is_argument => {
                any(&|summary| shows_requests(summary) || summary.has(|it| it.is_opening() || it.is_death()))
            }
            Naming::Apiserver => any(&|summary| summary.records > 0 || summary.has(Event::is_problem)),
            Naming::Lookalike => false,
            // What any apiserver logs, extension ones too, will do only for a file that was asked for.
            Naming::Other => self.is_argument && any(&shows_requests),
        }
    }
}

fn shows_whole_start(summary: &Summary) -> bool {
    [Event::Version, Event::Admission, Event::Serving].iter().all(|&step| summary.has(|event| event == step))
}

fn shows_requests(summary: &Summary) -> bool {
    summary.records > 0
        && summary.has(|event| event.shows_activity() && !matches!(event, Event::Serving | Event::Announced))
}

pub(crate) fn select(texts: Vec<Given>) -> Selection {
    let mut candidates = BTreeMap::<(String, Origin), Contender>::new();
    let mut skipped = BTreeMap::<Location, Skipped>::new();
    let mut unreadable = BTreeSet::new();
    for given in texts {
        let identity = Identity::from_location(&given.text.location);
        let why = Skipped::new(&given.text, &identity, given.argument, given.is_argument);
        let may_be_log = why.may_be_log();
        skipped.insert(given.text.location.clone(), why);
        if given.text.failure.is_some() {
            unreadable.insert(identity.key);
        } else if may_be_log {
            add_streams(given, &identity, &mut candidates);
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
    skipped.iter_mut().for_each(|file| file.excuse_if(|key| labels_by_key.contains_key(key)));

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

fn add_streams(given: Given, identity: &Identity, candidates: &mut BTreeMap<(String, Origin), Contender>) {
    let Given { text, argument, is_argument } = given;
    let is_argument = is_argument && text.streams.len() == 1;
    let has_section =
        text.streams.iter().any(|(origin, summary)| origin.is_apiserver() && summary.records > 0);
    for (origin, summary) in text.streams {
        // Beside a section for the apiserver, the rest can only quote it.
        let is_unlabelled = origin.cluster.is_empty() && origin.instance.is_empty();
        if origin.is_audit() || (has_section && is_unlabelled && !origin.is_apiserver()) {
            continue;
        }
        let (naming, is_container) = match origin.naming() {
            // What looks like a label there is part of a quotation.
            _ if identity.pod.is_some() || identity.naming == Naming::Lookalike => {
                (identity.naming, identity.pod.is_some())
            }
            Naming::Other if has_section || origin.is_neighbour() => (Naming::Other, false),
            Naming::Other => (identity.naming, false),
            naming => (naming, origin.names_container()),
        };
        let writer = if identity.pod.is_some() { Origin::default() } else { origin.clone() };
        let has_full_name = [&identity.key, &origin.instance, &origin.component].iter().any(|name| {
            ["kube-apiserver", "kube_apiserver", "daemon-apiserver"].iter().any(|it| name.contains(it))
        });
        let candidate = candidates.entry((identity.key.clone(), origin)).or_default();
        candidate.has_full_name = has_full_name;
        (candidate.naming, candidate.is_container, candidate.is_argument) =
            (naming, is_container, is_argument);
        candidate.pieces.push(LogHistory {
            argument,
            files: vec![text.location.clone()],
            identity: identity.clone(),
            summary,
            cluster: writer.cluster,
            instance: writer.instance,
            shares_text: false,
            is_named: naming == Naming::Apiserver,
        });
    }
}
