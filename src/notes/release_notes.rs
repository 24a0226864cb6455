//! Release notes, as data.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::access::Access;
use super::components::{self, ComponentChange, VersionStep};
use super::difference::{Difference, Effect};
use super::sides::{ComparedSides, baselines_if_fit, compared};
use crate::compare::{CompareOptions, Deviation};
use crate::error::Error;
use crate::kubernetes::Release;
use crate::model::{
    Attribute, Change, DeviationType, Finding, InfoReason, Kind, ObjectChange, Scope, seconds,
};
use crate::series::{Side, bring_up};

/// What changed between two sides, for those who depend on the platform.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub(crate) struct ReleaseNotes {
    /// The version of this format.
    pub schema: u32,
    pub title: String,
    /// The changes that a user of the cluster must act on. Each is also in one of the lists below.
    pub breaking: Vec<Difference>,
    /// Present if the Kubernetes version changed.
    pub upgrade: Option<Upgrade>,
    /// The changes that widen or narrow access, and the settings of new objects that widen it.
    pub security: Vec<Difference>,
    pub added: Vec<Difference>,
    pub changed: Vec<Difference>,
    pub removed: Vec<Difference>,
    /// Every component of either side, with its versions.
    pub components: Vec<ComponentChange>,
    /// Present if the time of the bring-up changed significantly.
    pub bring_up: Option<BringUp>,
    /// What the sides could not show.
    pub notes: Vec<String>,
    /// Why the notes may be wrong.
    pub warnings: Vec<String>,
    /// The sources, kinds and attributes that both sides could show. The changelog records them.
    #[serde(skip)]
    pub compared: BTreeSet<String>,
    /// The new side stopped early, so what it lacks may only be late.
    #[serde(skip)]
    pub is_cut_short: bool,
    /// How each component's version changed, by the component's name.
    #[serde(skip)]
    steps: HashMap<String, VersionStep>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct NotesOptions {
    pub compare: CompareOptions,
    /// The notes are to go into a changelog.
    pub is_recorded: bool,
    /// Compares a side that is broken or may be incomplete, and lists what it lacks as removed.
    pub force: bool,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub(crate) struct Upgrade {
    pub from: String,
    pub to: String,
    pub is_downgrade: bool,
    /// The changes that come from the new Kubernetes release's defaults.
    pub changes: Vec<Difference>,
}

#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
pub(crate) struct BringUp {
    #[serde(serialize_with = "seconds")]
    #[schemars(with = "f64")]
    pub from: Duration,
    #[serde(serialize_with = "seconds")]
    #[schemars(with = "f64")]
    pub to: Duration,
}

impl ReleaseNotes {
    /// Refuses a side that is broken or incomplete, since what it lacks would be listed as a change.
    pub fn new(title: &str, old: &Side, new: &Side, notes_options: NotesOptions) -> Result<Self, Error> {
        let NotesOptions { compare: options, force, .. } = notes_options;
        let (baselines, report) = baselines_if_fit(old, new, notes_options)?;
        let is_stop = |row: &&Deviation| matches!(row.heads()[0].change, Change::StoppedEarly { .. });
        let stop = report.deviations.iter().find(is_stop);

        let sides = ComparedSides::new(old, new, &baselines);
        let mut notes = Self { schema: 1, title: title.to_owned(), ..Self::default() };
        let mut differences = Vec::new();
        for row in report.deviations.iter().filter(|row| force || !is_stop(row)) {
            let own =
                reported_findings(row).filter_map(|finding| Difference::new(finding, &sides)).collect_vec();
            match &row.heads()[0] {
                head @ Finding { change: Change::Replaced { old, new }, .. }
                    if head.kind() == Some(Kind::Version) =>
                {
                    let is_downgrade = Release::parse(new) < Release::parse(old);
                    notes.upgrade =
                        Some(Upgrade { from: old.clone(), to: new.clone(), is_downgrade, changes: own });
                }
                _ => differences.extend(own),
            }
        }
        notes.components = components::changes(&sides, &differences);
        notes.steps = notes.components.iter().map(|it| (it.name.clone(), it.change)).collect();
        notes.sort_into_lists(differences, &sides);

        if options.scope == Scope::Full && stop.is_none() {
            notes.bring_up = bring_up(sides.before, old, new, options).map(|(from, to)| BringUp { from, to });
        }
        notes.notes = not_compared(&sides, &report.deviations, options.scope);
        notes.compared = compared(baselines.each_ref(), options.scope);
        if let Some(Deviation { summary, .. }) = stop.filter(|_| !force) {
            notes.is_cut_short = true;
            notes
                .notes
                .insert(0, format!("what was due after the new side stopped was not compared: {summary}"));
            notes.warnings.push(
                "the new side stopped early, so these notes are incomplete; if its last add-ons were removed on purpose, pass --force"
                    .to_owned(),
            );
        }
        Ok(notes)
    }

    fn sort_into_lists(&mut self, differences: Vec<Difference>, sides: &ComparedSides<'_>) {
        let by_default = self.upgrade.iter().flat_map(|upgrade| &upgrade.changes);
        self.breaking.extend(by_default.filter(|it| it.is_api() && it.effect == Effect::Removed).cloned());
        for difference in differences {
            let step = self.component_step(&difference);
            if difference.is_breaking() || step == Some(VersionStep::Removed) {
                self.breaking.push(difference.clone());
            }
            // A new component's own policies and webhooks narrow no access that anyone had.
            let is_security_change = match step {
                Some(VersionStep::Added) => difference.access == Some(Access::Wider),
                Some(VersionStep::Removed) => false,
                _ => difference.access.is_some(),
            };
            self.security.extend(is_security_change.then(|| difference.clone()));
            self.security.extend(difference.settings_that_widen_access(sides));
            match difference.effect {
                Effect::Added => self.added.push(difference),
                Effect::Removed => self.removed.push(difference),
                _ => self.changed.push(difference),
            }
        }
    }

    /// How the version of the difference's component changed.
    pub fn component_step(&self, difference: &Difference) -> Option<VersionStep> {
        self.steps.get(&difference.addon).copied()
    }

    pub fn has_changes(&self) -> bool {
        self.upgrade.is_some()
            || [&self.added, &self.changed, &self.removed].iter().any(|list| !list.is_empty())
    }
}

/// The findings of a row that get an entry of their own in the notes.
fn reported_findings(row: &Deviation) -> impl Iterator<Item = &Finding> {
    let head = &row.heads()[0];
    row.findings.iter().filter(move |finding| match (finding.object_change(), head.kind()) {
        _ if finding.info_reason == Some(InfoReason::Placeholder) => false,
        // The old side's sources could not show this object, so it may not be new.
        (Some(ObjectChange::Unexpected), _) if finding.info_reason.is_some() => false,
        // A flag is left out if the row is about its effect, such as an admission plugin.
        (Some(_), cause) if finding.kind() == Some(Kind::Flag) => cause == Some(Kind::Flag),
        // A Kubernetes upgrade implies the changes to its own images and settings.
        (Some(ObjectChange::Field(change)), Some(Kind::Version)) => change.is_about(Attribute::Kubelet),
        _ => true,
    })
}

/// What was not compared, and why.
fn not_compared(sides: &ComparedSides<'_>, rows: &[Deviation], scope: Scope) -> Vec<String> {
    let both = [sides.before, sides.after];
    let mut notes = Vec::new();
    // What an upgrade does to the built-in APIs is known without the log.
    for (kind, what) in [(Kind::Crd, "CRDs"), (Kind::Service, "services")] {
        let silent = both.iter().filter_map(|side| {
            side.release().filter(|&release| !kind.is_logged_by(release) && !side.can_show(kind))
        });
        notes.extend(
            silent.take(1).map(|release| {
                format!("Kubernetes {release} does not log {what}, so they were not compared")
            }),
        );
    }
    if scope == Scope::Restart {
        notes.push("a restart does not show services, so they were not compared".to_owned());
    }
    let shows_images =
        both.iter().all(|side| side.objects.values().any(|it| it.get(Attribute::Images).is_some()));
    let unseen = rows.iter().filter(|row| row.kind == DeviationType::Unseen);
    notes.extend(unseen.map(|row| row.summary.clone()));
    if !shows_images {
        notes.push("images and CRD schemas are not visible without object dumps".to_owned());
    } else if !sides.objects.iter().all(|side| side.coverage.has_settings()) {
        notes.push("settings were not compared, since a side has none".to_owned());
    }
    notes.extend(
        [sides.old, sides.new]
            .iter()
            .flat_map(|side| side.runs())
            .flat_map(|run| run.notes.iter().cloned())
            .unique(),
    );
    notes
}
