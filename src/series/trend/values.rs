//! Findings about values that changed: the version, the service range, and objects' attributes and settings.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;

use super::finding::TrendType;
use super::history::RunHistory;
use super::presence::blocks;
use super::{Picture, TrendFinding};
use crate::kubernetes::ImageChange;
use crate::model::{Attribute, Expect, Expected, Field, FieldChange, Kind, ObjectId, ObjectSet, Run, Value};

/// A value that changes more often than this, and in a third of all runs, gets one finding for all its changes.
const MOST_CHANGES: usize = 4;
const MOST_LINES: usize = 8;

/// A change of one field. The version and the service range are treated as objects that have a value and no name.
struct Update {
    id: ObjectId,
    change: FieldChange,
    /// The run in which the field changed, or several runs for a field that changes all the time.
    runs: Vec<usize>,
}

pub(super) fn findings(history: &RunHistory<'_>) -> Vec<TrendFinding> {
    // Each object as it was last seen, with the number of runs that show it.
    let mut known = BTreeMap::<ObjectId, (Expected, usize)>::new();
    let mut updates = BTreeMap::<(ObjectId, Field), Vec<Update>>::new();
    for (index, judged) in history.runs.iter().enumerate() {
        for (id, now) in values(judged.run) {
            let (last, runs) = known.entry(id.clone()).or_insert_with(|| (now.clone(), 0));
            for change in last
                .changes(&now, Expect::eq)
                .into_iter()
                .filter(|it| !it.is_about(Attribute::Ready) && !it.is_about(Attribute::Conditions))
            {
                last.set(change.field.clone(), change.new.clone());
                let own = updates.entry((id.clone(), change.field.clone())).or_default();
                own.push(Update { id: id.clone(), change, runs: vec![index] });
            }
            Arc::make_mut(&mut last.fields).extend(Arc::unwrap_or_clone(now.fields));
            *runs += 1;
        }
    }
    let updates = updates.into_iter().flat_map(|((id, _), updates)| folded(updates, known[&id].1));
    let together = updates.into_group_map_by(|update| {
        (update.runs.clone(), history.component(update.id.kind.listed_as(), &update.id.subject()))
    });
    together.into_iter().map(|((_, component), updates)| finding(history, component, &updates)).collect()
}

fn values(run: &Run) -> impl Iterator<Item = (ObjectId, Expected)> {
    let own = [Kind::Version, Kind::ServiceCidr].into_iter().filter_map(|kind| {
        run.milestones_of(kind).next()?;
        let value = Value::set(run.milestones_of(kind).map(|milestone| &milestone.subject));
        let fields = Arc::new([(Attribute::Value.into(), value.into())].into());
        Some((ObjectId::derived(kind, "", ""), Expected { fields, ..Expected::default() }))
    });
    own.chain(ObjectSet::from(run).objects)
}

/// One field's changes, folded into one if there are too many to list. `runs` is how many runs show the object.
fn folded(mut updates: Vec<Update>, runs: usize) -> Vec<Update> {
    let count = updates.len();
    // A setting that changes in most runs is specific to each cluster, like a generated host name, and is not
    // reported.
    if updates[0].change.field.attribute().is_none() && count > 1 && count * 2 >= runs {
        updates.clear();
    } else if count > MOST_CHANGES && count * 3 > runs {
        updates[0].runs = updates.iter().flat_map(|update| update.runs.clone()).collect();
        updates[0].change.new = updates[count - 1].change.new.clone();
        updates.truncate(1);
    }
    updates
}

impl Update {
    /// `v1.18.2 to v1.19.1`. For a list this has only the members that differ, and for one image only its tags.
    fn values(&self) -> String {
        let FieldChange { old, new, .. } = &self.change;
        let [lost, gained] = old.lost_and_gained(new);
        match old.image_changes(new)[..] {
            _ if lost.is_empty() || gained.is_empty() => format!("{old} to {new}"),
            [ImageChange::Retagged(old, new)] if self.change.is_about(Attribute::Images) => {
                format!("{} to {}", old.version, new.version)
            }
            _ => format!("{} to {}", lost.join(", "), gained.join(", ")),
        }
    }

    /// `chart 1.18.2 to 1.19.1`.
    fn brief(&self) -> String {
        match (self.id.kind.listed_as(), &self.change.field) {
            (Kind::Version, _) => self.values(),
            (Kind::Flag, _) => format!("{} {}", self.id.name, self.values()),
            (kind @ Kind::ServiceCidr, _) => format!("{} {}", kind.noun(), self.values()),
            (_, Field::Attribute(Attribute::Schema)) => format!("the schema of {}", self.id.name),
            (_, Field::Attribute(attribute)) => format!("{attribute} {}", self.values()),
            (_, Field::Setting(path)) => format!("{path} of {}, {}", self.id, self.values()),
        }
    }

    fn line(&self) -> Option<String> {
        (!self.id.name.is_empty()).then(|| format!("{}: {} {}", self.id, self.change.field, self.values()))
    }
}

/// One finding for what changed in one component in the same runs. The first change is used for the headline.
fn finding(history: &RunHistory<'_>, component: String, updates: &[Update]) -> TrendFinding {
    let (runs, change) = (&updates[0].runs, updates[0].brief());
    let when = if runs.len() == 1 { history.when(runs[0]) } else { format!("{} times", runs.len()) };
    let lines = updates.iter().filter_map(Update::line).collect_vec();
    let more = (lines.len() > MOST_LINES).then(|| format!("and {} more", lines.len() - MOST_LINES));
    let subjects = updates.iter().map(|update| update.id.subject()).filter(|subject| !subject.is_empty());
    let words = [component.clone(), format!("changed {when}: {change}")];
    TrendFinding {
        brief: format!("{component} changed ({change})"),
        evidence: lines.into_iter().take(MOST_LINES).chain(more).collect(),
        milestones: subjects.unique().collect(),
        ..TrendFinding::new(history, TrendType::Changed, runs[0], words, Picture::New(blocks(runs)))
    }
}
