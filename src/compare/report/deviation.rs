//! One row of a report, as a view of its findings.

use std::mem::Discriminant;
use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use crate::evidence::Redactor;
use crate::model::{
    Cause, Change, DeviationType, Expect, Failing, Field, Finding, Key, Kind, NotChecked, ObjectChange,
    Place, Recovery, Severity, Shutdown, Topic, WallClock,
};

/// One cause, with all that it led to.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Deviation {
    /// The same for the same deviation in another run, whatever its times and counts.
    pub id: String,
    /// The way in which the run deviates.
    #[serde(rename = "type")]
    pub kind: DeviationType,
    /// How much it matters.
    pub severity: Severity,
    /// The cause in one sentence.
    pub summary: String,
    /// What the baseline has, in a few words.
    pub expected: Option<String>,
    /// What the run has, in a few words.
    pub found: Option<String>,
    /// The line that shows it; for what is missing, the last milestone before it was due.
    #[serde(flatten)]
    pub pointer: Pointer,
    /// The clock time of that line.
    pub clock: Option<WallClock>,
    /// The beginning of the message on that line, or of the first message with the same text.
    pub record: Option<Arc<str>>,
    /// The baseline's stage that it concerns.
    pub stage: Option<String>,
    /// The file in which the baseline asks for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline_file: Option<Arc<str>>,
    /// The line of that file.
    pub baseline_line: Option<usize>,
    /// What else the log shows about it.
    pub evidence: Vec<String>,
    /// The usual remedy.
    pub advice: Option<String>,
    /// The reason of the waiver that made it info.
    pub waived: Option<String>,
    /// All that it covers.
    pub items: Vec<Item>,
    /// The first `heads` findings are the cause, and the rest are its effects.
    #[serde(skip)]
    pub(crate) findings: Vec<Finding>,
    #[serde(skip)]
    pub(crate) heads: usize,
    /// Other records are on the same line, so only the clock time finds this one.
    #[serde(skip)]
    pub(crate) shares_line: bool,
    /// The summary already has `expected` and `found`.
    #[serde(skip)]
    pub(crate) summary_has_values: bool,
    /// The row is more than info, and a waiver in the baseline's file could cover its cause.
    #[serde(skip)]
    pub(crate) is_waivable: bool,
    /// More of the same log could still make it go away.
    #[serde(skip)]
    pub(crate) pending: bool,
}

impl Deviation {
    /// The findings that are the cause. There is at least one.
    pub(crate) fn heads(&self) -> &[Finding] {
        &self.findings[..self.heads]
    }

    pub(crate) fn redact(&mut self, redactor: &Redactor) {
        let mut record = self.record.as_deref().map(str::to_owned);
        let in_row = [&mut self.expected, &mut self.found, &mut self.advice, &mut record];
        let in_items =
            self.items.iter_mut().flat_map(|it| [&mut it.expected, &mut it.actual, &mut it.short_change]);
        let texts =
            in_row.into_iter().chain(in_items).flatten().chain([&mut self.summary]).chain(&mut self.evidence);
        texts.for_each(|text| redactor.hide(text));
        self.record = record.map(Arc::from);
    }

    /// Whether `diff` fails on it by default: it is an error, or a warning that the sides have different things.
    pub(crate) fn changes_inventory(&self) -> bool {
        use DeviationType::{Changed, Missing, Unexpected};
        let is_inventory = |finding: &Finding| {
            matches!(finding.deviation_type(), Missing | Unexpected | Changed)
                && finding.kind() != Some(Kind::Resource)
        };
        self.severity == Severity::Error
            || self
                .findings
                .iter()
                .any(|finding| finding.severity == Severity::Warning && is_inventory(finding))
    }

    pub(crate) fn identity(&self) -> RowIdentity<'_> {
        let blocked = self.findings[self.heads..].iter().filter(|effect| effect.lacks(Kind::is_timed));
        let changes = self.heads().iter().chain(blocked).map(|finding| {
            (&finding.key, std::mem::discriminant(&finding.change), ChangeDetail::new(&finding.change))
        });
        RowIdentity(self.severity, changes.sorted_by_key(|(key, ..)| *key).dedup().collect())
    }
}

/// Equal for the same deviation in two runs, whose times and counts may differ.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct RowIdentity<'a>(Severity, Vec<(&'a Key, Discriminant<Change>, ChangeDetail<'a>)>);

/// What sets a change apart from another of its type. Times and counts are left out.
#[derive(Debug, PartialEq, Eq, Hash)]
enum ChangeDetail<'a> {
    Nothing,
    NewValue(&'a str),
    Field(&'a Field, &'a Expect),
    Direction(bool),
    Problem(Option<Failing>, Cause),
    Outage(Recovery, Shutdown, Option<&'a str>),
    Object(Discriminant<ObjectChange>),
    NotChecked(&'a NotChecked),
}

impl<'a> ChangeDetail<'a> {
    fn new(change: &'a Change) -> Self {
        match change {
            Change::NeverServed(outage) | Change::Restart(outage) => Self::Outage(
                outage.recovery,
                outage.shutdown,
                outage.reasons.first().map(|reason| reason.masked_cause.as_str()),
            ),
            Change::Object(ObjectChange::Field(change)) => Self::Field(&change.field, &change.new),
            Change::Object(change) => Self::Object(std::mem::discriminant(change)),
            Change::NotChecked(not_checked) => Self::NotChecked(not_checked),
            Change::Renamed { to: new, is_generated: false } | Change::Replaced { new, .. } => {
                Self::NewValue(new)
            }
            Change::Problem(problem) => Self::Problem(problem.failing, problem.class),
            Change::Count { usual, found, .. } => Self::Direction(*found > usual.max),
            Change::Order { is_early: direction, .. } | Change::ByDefault { is_added: direction } => {
                Self::Direction(*direction)
            }
            _ => Self::Nothing,
        }
    }
}

/// One thing that a deviation covers.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Item {
    /// A milestone's or a problem's kind, `address`, `deadline`, `stage` or `process`.
    #[schemars(with = "String")]
    pub(crate) kind: Topic,
    /// The name in the baseline, or else in the run.
    pub subject: String,
    /// The attribute or the setting that differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    /// What the baseline has.
    pub expected: Option<String>,
    /// What the run has.
    pub actual: Option<String>,
    /// The line that shows it.
    #[serde(flatten)]
    pub pointer: Pointer,
    /// The way in which this item deviates.
    pub change: DeviationType,
    /// Whether it only follows from the deviation's cause.
    pub effect: bool,
    /// A shorter way to write `expected → actual`, as `v1 → v2` for an image.
    #[serde(skip)]
    pub(crate) short_change: Option<String>,
    /// The summary says all that the item would.
    #[serde(skip)]
    pub(crate) is_in_summary: bool,
    /// The row counts such items, and only `-v` lists them.
    #[serde(skip)]
    pub(crate) is_verbose_only: bool,
}

impl Item {
    /// A milestone's or a problem's kind, `address`, `deadline`, `stage` or `process`, as in the JSON.
    pub fn kind(&self) -> &'static str {
        self.kind.name()
    }
}

/// A line of a log, if there is one to point at.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Pointer {
    /// Counted from 1 in the decoded log.
    pub line: Option<u64>,
    /// Given where the run has several files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<Arc<str>>,
    #[serde(skip)]
    pub(crate) excerpt: Option<Arc<str>>,
    #[serde(skip)]
    pub(crate) at: Option<Duration>,
    /// The line is the last before something that is not there.
    #[serde(skip)]
    pub(crate) is_before: bool,
}

impl From<Option<&Place>> for Pointer {
    fn from(place: Option<&Place>) -> Self {
        let place = place.filter(|place| place.line > 0);
        place.map_or_else(Self::default, |place| Self {
            line: Some(place.line),
            file: place.file.clone(),
            excerpt: place.excerpt.clone(),
            at: place.at,
            is_before: false,
        })
    }
}
