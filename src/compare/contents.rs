//! The side that is compared with a baseline: what a run has, or what another baseline asks for.

use std::borrow::Cow;
use std::time::Duration;

use strum::VariantArray;

use crate::baseline::Baseline;
use crate::kubernetes::Release;
use crate::model::thresholds::STAGE_GAP;
use crate::model::{Count, Evidence, Kind, Milestone, ObjectSet, Run, Takes};

pub(super) struct Contents<'a> {
    pub name: &'a str,
    pub evidence: &'a [Evidence],
    pub version: Option<&'a str>,
    /// `None` where it is not known which are set.
    pub feature_gates: Option<&'a [String]>,
    /// In the order in which they happen.
    pub milestones: Cow<'a, [Milestone]>,
    pub objects: ObjectSet,
    /// The kinds of milestone that its sources can show.
    pub shown_kinds: Vec<Kind>,
    /// Whether a CRD group's count is evidence of how many CRDs it has.
    pub has_counts: bool,
    /// How often the apiserver is restarted gracefully.
    pub restarts: Count,
    pub end: Duration,
}

impl Contents<'_> {
    pub fn milestones_of(&self, kind: Kind) -> impl Iterator<Item = &Milestone> {
        self.milestones.iter().filter(move |milestone| milestone.kind == kind)
    }

    pub fn release(&self) -> Option<Release> {
        Release::parse(self.version?)
    }

    pub fn can_show(&self, kind: Kind) -> bool {
        self.shown_kinds.contains(&kind)
    }

    pub fn has_any(&self, sources: &[Evidence]) -> bool {
        sources.iter().any(|source| self.evidence.contains(source))
    }

    pub fn loads(&self, plugin: &str) -> bool {
        self.milestones_of(Kind::Admission).any(|chain| chain.values().iter().any(|own| own == plugin))
    }
}

impl<'a> From<&'a Run> for Contents<'a> {
    fn from(run: &'a Run) -> Self {
        Self {
            name: &run.name,
            evidence: &run.evidence,
            version: run.version.as_deref(),
            feature_gates: run.shows_a_start().then_some(&run.feature_gates),
            milestones: Cow::Borrowed(&run.milestones),
            objects: run.into(),
            shown_kinds: Kind::VARIANTS.iter().copied().filter(|&kind| run.can_show(kind)).collect(),
            has_counts: run.has_counts(),
            restarts: Count::exactly(run.graceful_restarts()),
            end: run.end,
        }
    }
}

/// A typical run of the baseline, in which each stage takes the middle of its learned range.
impl<'a> From<&'a Baseline> for Contents<'a> {
    fn from(baseline: &'a Baseline) -> Self {
        let version = baseline.kubernetes.last().map(String::as_str);
        let first =
            |kind, subject: &str, value| Milestone { value, ..Milestone::new(kind, subject, Duration::ZERO) };
        let chains = baseline
            .admission
            .chains()
            .map(|(name, plugins)| first(Kind::Admission, name, Some(plugins.clone())));
        let mut milestones = Vec::from_iter(version.map(|version| first(Kind::Version, version, None)));
        milestones.extend(chains);
        milestones.extend(baseline.service_cidrs.iter().map(|range| first(Kind::ServiceCidr, range, None)));
        let mut end = Duration::ZERO;
        for (index, stage) in baseline.stages.iter().enumerate() {
            end += stage.takes.map_or(STAGE_GAP, Takes::middle);
            milestones.extend((index == 0).then(|| Milestone::new(Kind::Serving, "kube-apiserver", end)));
            milestones.extend(stage.lists.entries().map(|entry| Milestone {
                count: entry.count.min.max(1),
                value: baseline.addresses.get(entry.subject).map(|address| vec![address.clone()]),
                ..Milestone::new(entry.kind, entry.subject, end)
            }));
        }
        Self {
            name: &baseline.name,
            evidence: baseline.evidence(),
            version,
            feature_gates: baseline.feature_gates.as_deref(),
            milestones: milestones.into(),
            objects: baseline.object_set(),
            shown_kinds: Kind::VARIANTS.iter().copied().filter(|&kind| baseline.can_show(kind)).collect(),
            has_counts: baseline.required().any(|(_, entry)| !entry.count.is_any()),
            restarts: baseline.restarts.unwrap_or(Count::exactly(0)),
            end,
        }
    }
}
