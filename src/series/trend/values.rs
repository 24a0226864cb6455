//! Findings about values that changed: the version, the service range, and objects' images, charts and the like.

use std::borrow::Cow;
use std::collections::BTreeMap;

use itertools::Itertools;

use super::finding::TrendType;
use super::history::History;
use super::presence::blocks;
use super::{Picture, TrendFinding};
use crate::model::{Attribute, Kind, Run};

/// A value that changes more often than this, and in a third of all runs, gets one finding for all its changes.
const MOST_CHANGES: usize = 4;
const MOST_LINES: usize = 8;

/// Something that has a value. They are ordered by how well they describe an upgrade: version, chart, image.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Property<'a> {
    kind: Kind,
    subject: &'a str,
    attribute: Option<Attribute>,
}

/// One property's change.
struct Update<'a> {
    property: Property<'a>,
    /// Several, for one that changes all the time.
    runs: Vec<usize>,
    old: &'a str,
    new: &'a str,
}

/// Each new value of a property with the first run that has it, and how many runs show the property.
#[derive(Default)]
struct Values<'a> {
    changes: Vec<(usize, Cow<'a, str>)>,
    runs: usize,
}

pub(super) fn findings(history: &History<'_>) -> Vec<TrendFinding> {
    let mut properties: BTreeMap<Property<'_>, Values<'_>> = BTreeMap::new();
    for (index, night) in history.nights.iter().enumerate() {
        for (property, value) in values(night.run) {
            let values = properties.entry(property).or_default();
            values.runs += 1;
            if values.changes.last().is_none_or(|(_, last)| *last != value) {
                values.changes.push((index, value));
            }
        }
    }
    let updates = properties.iter().flat_map(|(property, values)| updates(*property, values));
    let together = updates.into_group_map_by(|update| {
        (update.runs.clone(), history.component(update.property.kind, update.property.subject))
    });
    together.into_iter().map(|((_, component), updates)| finding(history, component, &updates)).collect()
}

fn values(run: &Run) -> impl Iterator<Item = (Property<'_>, Cow<'_, str>)> {
    let own = [Kind::Version, Kind::ServiceCidr].into_iter().filter_map(|kind| {
        let value = run.of(kind).map(|milestone| &milestone.subject).join(", ");
        (!value.is_empty()).then_some((Property { kind, subject: "", attribute: None }, Cow::Owned(value)))
    });
    own.chain(run.objects.iter().flat_map(|object| {
        object.attributes.iter().map(|(attribute, value)| {
            (
                Property { kind: object.kind, subject: &object.subject, attribute: Some(*attribute) },
                value.into(),
            )
        })
    }))
}

fn updates<'a>(property: Property<'a>, Values { changes, runs }: &'a Values<'_>) -> Vec<Update<'a>> {
    match &changes[..] {
        [(_, old), later @ ..] if later.len() > MOST_CHANGES && later.len() * 3 > *runs => {
            let runs = later.iter().map(|(run, _)| *run).collect();
            vec![Update { property, runs, old, new: &later[later.len() - 1].1 }]
        }
        _ => changes
            .iter()
            .tuple_windows()
            .map(|((_, old), (run, new))| Update { property, runs: vec![*run], old, new })
            .collect(),
    }
}

impl Update<'_> {
    /// `v1.18.2 to v1.19.1`. Of a list, only the members that differ, and of one image, only its tags.
    fn change(&self) -> String {
        let only_in = |list: &'_ str, other: &str| {
            list.split(", ").filter(|item| !other.split(", ").contains(item)).join(", ")
        };
        let (old, new) = (only_in(self.old, self.new), only_in(self.new, self.old));
        match (old.rsplit_once(':'), new.rsplit_once(':')) {
            _ if old.is_empty() || new.is_empty() => format!("{} to {}", self.old, self.new),
            (Some((was, old)), Some((is, new)))
                if was == is && self.property.attribute == Some(Attribute::Images) =>
            {
                format!("{old} to {new}")
            }
            _ => format!("{old} to {new}"),
        }
    }

    /// `chart 1.18.2 to 1.19.1`.
    fn brief(&self) -> String {
        let Property { kind, subject, attribute } = self.property;
        match (kind, attribute) {
            (Kind::Version, _) => self.change(),
            (Kind::Flag, _) => format!("{subject} {}", self.change()),
            (_, Some(Attribute::Schema)) => format!("the schema of {subject}"),
            (_, Some(attribute)) => format!("{attribute} {}", self.change()),
            (_, None) => format!("{} {}", kind.noun(), self.change()),
        }
    }

    fn line(&self) -> Option<String> {
        let Property { kind, subject, attribute } = self.property;
        Some(format!("{} {subject}: {} {}", kind.noun(), attribute?, self.change()))
    }
}

/// What changed in one component in the same runs. The first change is the most informative.
fn finding(history: &History<'_>, component: String, updates: &[Update<'_>]) -> TrendFinding {
    let (runs, change) = (&updates[0].runs, updates[0].brief());
    let when = if runs.len() == 1 { history.when(runs[0]) } else { format!("{} times", runs.len()) };
    let lines = updates.iter().filter_map(Update::line).collect_vec();
    let more = (lines.len() > MOST_LINES).then(|| format!("and {} more", lines.len() - MOST_LINES));
    let subjects = updates.iter().map(|update| update.property.subject).filter(|subject| !subject.is_empty());
    let words = [component.clone(), format!("changed {when}: {change}")];
    TrendFinding {
        brief: format!("{component} changed ({change})"),
        evidence: lines.into_iter().take(MOST_LINES).chain(more).collect(),
        milestones: subjects.unique().map(str::to_owned).collect(),
        ..TrendFinding::new(history, TrendType::Changed, runs[0], words, Picture::New(blocks(runs)))
    }
}
