//! The two sides of `diff` and `notes`, each some runs or a baseline, made fit for [`judge`].

use std::collections::HashMap;
use std::time::Duration;

use itertools::Itertools;

use super::case::CompareOptions;
use super::judge::judge;
use super::report::RunReport;
use crate::Error;
use crate::baseline::{self, Baseline, Entry, Expected, LearnOptions};
use crate::model::thresholds::STAGE_GAP;
use crate::model::{
    Attribute, Count, Datastore, Evidence, Health, Kind, Member, Milestone, Object, Place, Run, Scope, Start,
    Takes,
};

/// A typical run is given no more starts than this, whatever a baseline says.
const MOST_RESTARTS: u64 = 100;

pub(crate) enum Side {
    Runs { name: String, runs: Vec<Run> },
    Baseline { name: String, baseline: Box<Baseline> },
}

impl Side {
    pub fn runs(&self) -> &[Run] {
        match self {
            Self::Runs { runs, .. } => runs,
            Self::Baseline { .. } => &[],
        }
    }

    /// The side as a baseline, learned on the spot if need be. Its runs must be fit for that.
    pub fn baseline(&self, scope: Scope) -> Result<Baseline, Error> {
        match self {
            Self::Runs { name, runs } => Ok(baseline::learn(
                runs,
                &LearnOptions { name: name.clone(), scope, ..LearnOptions::default() },
            )?
            .baseline),
            Self::Baseline { name, baseline } => {
                let mut renamed = (**baseline).clone();
                renamed.name.clone_from(name);
                Ok(renamed)
            }
        }
    }
}

/// Compares two baselines, by way of a run that is typical of the new one.
pub(crate) fn between(old: &Baseline, new: &Baseline, options: CompareOptions) -> RunReport {
    let mut run = typical(new);
    let mut old = old.clone();
    old.deadlines.clear();
    old.feature_gates.take_if(|_| new.feature_gates.is_none());
    // What the new side may or may not have is no loss.
    for stage in &mut old.stages {
        stage.lists.retain(|entry| !new.allows(entry.kind, entry.subject));
    }
    old.objects.retain(|object| !new.allows(object.kind, object.subject));
    for (_, chain) in old.admission.chains_mut() {
        chain.retain(|plugin| !new.allows(Kind::Admission, plugin));
    }
    // Nor is a count that both sides allow.
    let [old_counts, new_counts] = [&old, new].map(|side| {
        side.required()
            .map(|(_, entry)| ((entry.kind, entry.subject), entry.count))
            .collect::<HashMap<_, _>>()
    });
    for group in run.milestones.iter_mut().filter(|milestone| milestone.kind == Kind::Crd) {
        let key = (Kind::Crd, group.subject.as_str());
        if let Some((old, new)) = old_counts.get(&key).zip(new_counts.get(&key)) {
            group.count = old.min.clamp(new.min, new.max);
        }
    }
    judge(Some(&old), &run, CompareOptions { scope: options.scope.max(new.scope), ..options })
}

/// A run with all that a baseline requires, each stage taking the middle of its time.
pub(super) fn typical(baseline: &Baseline) -> Run {
    let milestone = |kind, subject: &str, at, value| Milestone { value, ..Milestone::new(kind, subject, at) };
    let mut milestones = baseline
        .kubernetes
        .last()
        .iter()
        .map(|version| milestone(Kind::Version, version, Duration::ZERO, None))
        .collect_vec();
    milestones.extend(
        baseline
            .admission
            .chains()
            .map(|(name, plugins)| milestone(Kind::Admission, name, Duration::ZERO, Some(plugins.clone()))),
    );
    milestones.extend(
        baseline.service_cidrs.iter().map(|range| milestone(Kind::ServiceCidr, range, Duration::ZERO, None)),
    );
    let (mut end, mut served) = (Duration::ZERO, None);
    for stage in &baseline.stages {
        end += stage.takes.map_or(STAGE_GAP, Takes::middle);
        if served.is_none() {
            served = Some(end);
            milestones.push(milestone(Kind::Serving, "kube-apiserver", end, None));
        }
        for Entry { kind, subject, count: Count { min, .. } } in stage.lists.entries() {
            let address = baseline.addresses.get(subject).map(|address| vec![address.clone()]);
            milestones.push(Milestone { count: min.max(1), ..milestone(kind, subject, end, address) });
        }
    }
    let has_log = baseline.was_taught_by(&[Evidence::Log]);
    let start = Start { place: Some(Place::default()), served, ..Start::default() };
    let restarts = baseline.restarts.map_or(0, |planned| planned.min.min(MOST_RESTARTS)) as usize;
    let mut starts = vec![Start { stopped: served, ..start.clone() }; restarts];
    starts.push(start);
    Run {
        name: baseline.name.clone(),
        version: baseline.kubernetes.last().cloned(),
        starts: starts.len(),
        feature_gates: baseline.feature_gates.clone().unwrap_or_default(),
        from_start: has_log || baseline.can_show(Kind::Service),
        end,
        milestones,
        members: Vec::from_iter(has_log.then(|| Member { name: baseline.name.clone(), starts })),
        datastore: Datastore::Fresh,
        evidence: baseline.evidence().to_vec(),
        objects: typical_objects(baseline),
        sight: baseline.sight(),
        ..Run::default()
    }
}

fn typical_objects(baseline: &Baseline) -> Vec<Object> {
    let object = |Expected { kind, subject, attributes, .. }| {
        let mut object = Object::new(kind, subject.to_owned(), Place::default());
        object.attributes.clone_from(&attributes.0);
        object.attributes.remove(&Attribute::Ready);
        object.attributes.extend(attributes.count().map(|count| (Attribute::Count, count.min.to_string())));
        object.workload = attributes.workload_type();
        object.health = attributes.must_be_ready().then_some(Health::Ready);
        object
    };
    baseline.objects.iter().sorted_by_key(|object| (object.kind, object.subject)).map(object).collect()
}
